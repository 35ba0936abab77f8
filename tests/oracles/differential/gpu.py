"""Runs one block of a compiled kernel on an NVIDIA GPU, through the driver alone."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

MAX_DYNAMIC_SHARED_SIZE_BYTES = 8


def call(name: str, *arguments: Any) -> None:
    if status := getattr(ctypes.CDLL("libcuda.so.1"), name)(*arguments):
        raise RuntimeError(f"{name} gives CUDA error {status}")


@functools.cache
def device_memory(size: int) -> ctypes.c_uint64:
    context, address = ctypes.c_void_p(), ctypes.c_uint64()
    call("cuInit", 0)
    call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    call("cuCtxSetCurrent", context)
    call("cuMemAlloc_v2", ctypes.byref(address), ctypes.c_size_t(size))
    return address


def launch(
    cubin: bytes,
    warps: int,
    shared: int,
    offsets: list[int],
    scalars: Sequence[int],
    memory: np.ndarray,
    name: str = "kernel",
) -> np.ndarray:
    """The memory after the run. The kernel takes a pointer to each offset, and then the scalars."""
    base, host, size = device_memory(memory.nbytes), ctypes.c_void_p(memory.ctypes.data), ctypes.c_size_t(memory.nbytes)
    module, function = ctypes.c_void_p(), ctypes.c_void_p()
    call("cuModuleLoadData", ctypes.byref(module), cubin)
    call("cuModuleGetFunction", ctypes.byref(function), module, name.encode())
    call("cuFuncSetAttribute", function, MAX_DYNAMIC_SHARED_SIZE_BYTES, shared)
    call("cuMemcpyHtoD_v2", base, host, size)
    # Triton adds two pointers to scratch memory.
    values = [ctypes.c_uint64(value) for value in (*(base.value + offset for offset in offsets), *scalars, 0, 0)]
    addresses = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
    call("cuLaunchKernel", function, 1, 1, 1, 32 * warps, 1, 1, shared, None, addresses, None)
    call("cuMemcpyDtoH_v2", host, base, size)
    call("cuModuleUnload", module)
    return memory
