"""Runs binaries on a recorded launch, in the worker that has the GPU."""

from __future__ import annotations

import base64
import ctypes
import functools
import math
import zlib
from contextlib import ExitStack
from typing import Any

import torch

from rewarp.triton._tune.agreement import Buffers, Reference
from rewarp.triton._tune.build import Binary
from rewarp.triton._tune.launches import Launch
from rewarp.triton._tune.search import Trial

# Launches take turns on copies of their buffers that together exceed the L2 cache.
ROTATED_BYTES, MOST_COPIES = 128 << 20, 16
GRAPH_MICROSECONDS = 400
STATIC_SHARED_BYTES = 48 * 1024
MAX_DYNAMIC_SHARED_SIZE_BYTES = 8  # Of CUfunction_attribute.
_FLOATS = {"fp32": ctypes.c_float, "fp64": ctypes.c_double}


def capability() -> int:
    if torch.version.hip or not torch.cuda.is_available():
        raise RuntimeError("PyTorch finds no NVIDIA GPU")
    major, minor = torch.cuda.get_device_capability()
    return int(major * 10 + minor)


def measure(launch: Launch, binaries: list[Binary], rounds: int) -> list[Trial]:
    """Compares each binary's outputs with those of the first, and times those that agree, by turns."""
    torch.manual_seed(0)
    inputs = [filled(buffer, "cuda") for buffer in launch["buffers"]]
    torch.cuda.synchronize()  # Gives this thread the context that the driver's calls use.
    with ExitStack() as loaded:
        stock, *others = kernels = [_Kernel(binary, launch, loaded) for binary in binaries]
        reference = Reference(inputs, stock)
        disagreements = [None, *map(reference.disagreement, others)]
        del reference

        size = max(1, sum(buffer.nbytes for buffer in inputs))
        copies = [inputs] + [[x.clone() for x in inputs] for _ in range(min(ROTATED_BYTES // size, MOST_COPIES - 1))]
        count = len(copies) * math.ceil(GRAPH_MICROSECONDS / max(1, _microseconds(_graph(stock, copies, len(copies)))))
        graphs = {n: _graph(kernel, copies, count) for n, kernel in enumerate(kernels) if not disagreements[n]}
        times: list[list[float]] = [[] for _ in kernels]
        for turn in range(rounds):
            # Back and forth, so that a drift in the clocks favours none.
            for n in sorted(graphs, reverse=turn % 2 == 1):
                times[n].append(_microseconds(graphs[n]) / count)
        graphs.clear()
        torch.cuda.synchronize()
    return [Trial(*parts) for parts in zip(times, disagreements, strict=True)]


def filled(buffer: Launch, device: str) -> Any:
    dtype = getattr(torch, buffer["dtype"])
    count = buffer["bytes"] // dtype.itemsize
    if count == 0:
        return torch.empty(0, dtype=dtype, device=device)
    if "file" in buffer:
        content = torch.from_file(buffer["file"], size=buffer["bytes"], dtype=torch.uint8)
    elif "data" in buffer:
        content = torch.frombuffer(bytearray(zlib.decompress(base64.b64decode(buffer["data"]))), dtype=torch.uint8)
    else:
        low, high = sorted(buffer.get("range", (0, 0)))
        if dtype.is_floating_point:
            return torch.empty(count, device=device).uniform_(low, high).to(dtype)
        # A negative index is a marker, and the numbers near it would be out of bounds.
        low = max(low, 0 if high > 0 else -(2**62))
        return torch.randint(low, min(high, 2**62) + 1, (count,), device=device).to(dtype)
    return content[: count * dtype.itemsize].to(device).view(dtype)


@functools.cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


def _driver(function: str, *arguments: Any) -> None:
    if status := getattr(_library(), function)(*arguments):
        raise RuntimeError(f"{function} gives CUDA error {status}")


class _Kernel:
    """Goes straight to CUDA's driver, as Triton's launcher would be compiled anew for each signature."""

    def __init__(self, binary: Binary, launch: Launch, loaded: ExitStack) -> None:
        self._binary, self._launch = binary, launch
        module, self._function = ctypes.c_void_p(), ctypes.c_void_p()
        _driver("cuModuleLoadData", ctypes.byref(module), binary.code)
        loaded.callback(_driver, "cuModuleUnload", module)
        _driver("cuModuleGetFunction", ctypes.byref(self._function), module, binary.name.encode())
        if binary.shared_bytes > STATIC_SHARED_BYTES:
            _driver("cuFuncSetAttribute", self._function, MAX_DYNAMIC_SHARED_SIZE_BYTES, binary.shared_bytes)
        size = max(1, binary.scratch_bytes * math.prod(launch["grid"]))
        self._scratch = torch.empty(size, dtype=torch.uint8, device="cuda")

    def __call__(self, buffers: Buffers) -> None:
        def parameter(argument: Launch) -> Any:
            if "buffer" in argument:
                return ctypes.c_void_p(buffers[argument["buffer"]].data_ptr() + argument["offset"])
            # The driver reads as many of an integer's low bytes as the kernel takes.
            return _FLOATS.get(argument["type"], ctypes.c_int64)(argument["value"])

        # Triton adds two pointers: to scratch memory, and to a profiler's.
        values = [
            *map(parameter, self._launch["arguments"]),
            ctypes.c_void_p(self._scratch.data_ptr()),
            ctypes.c_void_p(),
        ]
        pointers = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
        stream = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)
        sizes = *self._launch["grid"], 32 * self._binary.warps, 1, 1, self._binary.shared_bytes
        _driver("cuLaunchKernel", self._function, *sizes, stream, pointers, None)


def _graph(kernel: _Kernel, copies: list[Buffers], count: int) -> Any:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.stream(torch.cuda.Stream()):
        graph.capture_begin()
        for turn in range(count):
            kernel(copies[turn % len(copies)])
        graph.capture_end()
    return graph


def _microseconds(graph: Any) -> float:
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    graph.replay()  # Keeps the GPU busy while the timed replay is queued.
    start.record()
    graph.replay()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) * 1000
