"""Runs one kernel as Triton compiles it and as it does with rules: compares the results, and times both."""

from __future__ import annotations

import math
import shutil
import statistics
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import rewarp.triton
import torch
import triton

Launch = Callable[..., object]

# Launches take turns on copies of their buffers that together exceed the L2 cache.
ROTATED_BYTES, MOST_COPIES = 128 << 20, 32
GRAPH_MICROSECONDS, ROUNDS = 1000, 21
TOLERANCE = {torch.float32: 1e-4, torch.float16: 1e-3, torch.bfloat16: 1e-2}


@dataclass
class Kernel:
    name: str
    arguments: Sequence[Any]
    compile: Callable[[], Launch]


@dataclass
class Result:
    name: str
    stock_us: float
    rewarp_us: float
    noise: float
    """How far two timings of one binary were apart, as a share."""
    changed: bool
    fell_back: bool
    error: float
    """The largest relative error of a buffer, in units of its type's tolerance."""


def copy_of(arguments: Sequence[Any]) -> list[Any]:
    """Tensors that share memory still do."""
    storages: dict[int, Any] = {}

    def copy(tensor: Any) -> Any:
        storage = tensor.untyped_storage()
        if storage.data_ptr() not in storages:
            storages[storage.data_ptr()] = storage.clone()
        return tensor.new_empty(0).set_(
            storages[storage.data_ptr()], tensor.storage_offset(), tensor.shape, tensor.stride()
        )

    return [copy(argument) if torch.is_tensor(argument) else argument for argument in arguments]


def relative_error(before: Any, stock: Any, ours: Any) -> float:
    if not stock.is_floating_point():
        return 0.0 if torch.equal(stock, ours) else math.inf
    tolerance = TOLERANCE.get(stock.dtype, 1e-2)
    before, stock, ours = before.double(), stock.double(), ours.double()
    differs = (stock != ours) & ~(stock.isnan() & ours.isnan())
    if not differs.any():
        return 0.0
    written = differs | ((stock != before) & stock.isfinite())
    error = float((stock - ours)[differs].norm() / stock[written].norm()) / tolerance
    return math.inf if math.isnan(error) else error


def record(launch: Launch, copies: list[list[Any]], count: int) -> Any:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.stream(torch.cuda.Stream()):
        graph.capture_begin()
        for turn in range(count):
            launch(*copies[turn % len(copies)])
        graph.capture_end()
    return graph


def microseconds(graph: Any) -> float:
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    graph.replay()  # Keeps the GPU busy while the timed replay is queued.
    start.record()
    graph.replay()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) * 1000


@dataclass
class Binary:
    launch: Launch
    files: dict[str, Path]
    """What Triton made of the kernel, by suffix."""


def compile_all(kernels: list[Kernel]) -> list[Binary | None]:
    """`None` stands for a kernel that the rules cannot handle."""
    thread = threading.local()

    def compile_one(kernel: Kernel) -> Binary | None:
        try:
            launch = kernel.compile()
        except rewarp.RewarpError as error:
            print(error)
            return None
        return Binary(launch, {Path(name).suffix: Path(path) for name, path in thread.files.items()})

    # Synchronizing gives a thread the CUDA context.
    with triton.knobs.compilation.scope(), ThreadPoolExecutor(6, initializer=torch.cuda.synchronize) as pool:
        triton.knobs.compilation.listener = lambda metadata_group, **_: setattr(thread, "files", metadata_group)
        return list(pool.map(compile_one, kernels))


def pair_up(kernels: list[Kernel], rules: list[str]) -> list[Pair]:
    stock = compile_all(kernels)
    with rewarp.triton.install(rules, strict=True):
        ours = compile_all(kernels)
    return [Pair(kernel, a, b or a, b is None) for kernel, a, b in zip(kernels, stock, ours, strict=True) if a]


@dataclass
class Pair:
    """A kernel compiled both ways, with the same block sizes and options."""

    kernel: Kernel
    stock: Binary
    ours: Binary
    fell_back: bool

    def save(self, dump: Path) -> None:
        folder = dump / self.kernel.name[:200]
        folder.mkdir(parents=True, exist_ok=True)
        for side, binary in (("stock", self.stock), ("rewarp", self.ours)):
            for suffix in (".ttir", ".ttgir", ".json"):
                shutil.copy(binary.files[suffix], folder / f"{side}{suffix}")

    def measure(self) -> Result:
        arguments = self.kernel.arguments
        stock, ours = copy_of(arguments), copy_of(arguments)
        self.stock.launch(*stock)
        self.ours.launch(*ours)
        buffers = [triple for triple in zip(arguments, stock, ours, strict=True) if torch.is_tensor(triple[0])]
        error = max(relative_error(*triple) for triple in buffers)

        size = sum(triple[0].nbytes for triple in buffers)
        copies = [stock] + [copy_of(arguments) for _ in range(min(ROTATED_BYTES // size, MOST_COPIES - 1))]
        lap = microseconds(record(self.stock.launch, copies, len(copies)))
        count = len(copies) * math.ceil(GRAPH_MICROSECONDS / lap)
        graphs = [record(side.launch, copies, count) for side in (self.stock, self.ours, self.ours, self.stock)]
        rounds = [[microseconds(graph) / count for graph in graphs] for _ in range(ROUNDS)]
        a, b, b_again, a_again = (statistics.median(times) for times in zip(*rounds, strict=True))
        noise = max(abs(a_again / a - 1), abs(b_again / b - 1))
        changed = self.stock.files[".cubin"].read_bytes() != self.ours.files[".cubin"].read_bytes()
        return Result(self.kernel.name, (a + a_again) / 2, (b + b_again) / 2, noise, changed, self.fell_back, error)
