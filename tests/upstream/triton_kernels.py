"""Kernels that Triton miscompiles. Each takes the buffers `x` and `out`, and two integers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import triton.language as tl
from triton import __version__, jit

ALL = ("3.6", "3.7", "3.8", "3.9")
RELEASE = ".".join(__version__.split(".")[:2])


class Fault(NamedTuple):
    kernel: Any
    """A function, or the name of a file of TTIR."""
    culprit: str
    releases: tuple[str, ...]
    dtype: str
    integers: tuple[int, int]
    expected: Callable[[np.ndarray], Any]
    """The start of `out`, given `x`. Before the launch, `out` is all zeros."""
    elements: int = 4096
    values: tuple[int, int] = (1, 1000)
    warps: int = 4
    needs_gpu: bool = False


@jit
def sum_of_maxima(x, out, n, _):
    """Each thread adds up its own maxima, as if the sum were a maximum too."""
    rows, columns = tl.arange(0, 4), tl.arange(0, 256)
    total = tl.zeros((4,), tl.float32)
    for step in range(n):
        total += tl.max(tl.load(x + (step * 4 + rows[:, None]) * 256 + columns[None, :]), 1)
    tl.store(out + rows, total)


@jit
def sum_minus_total(x, out, n, _):
    """The same, for an update that does not associate."""
    rows, columns = tl.arange(0, 4), tl.arange(0, 256)
    total = tl.zeros((4,), tl.float32)
    for step in range(n):
        total -= tl.sum(tl.load(x + (step * 4 + rows[:, None]) * 256 + columns[None, :]), 1)
    tl.store(out + rows, total)


@jit
def recurrence(x, out, n, _):
    """A trip's load is started before the store of the trip before, which wrote the same place."""
    places = tl.arange(0, 128)
    for _step in tl.range(n, num_stages=3):
        tl.store(out + places, tl.load(out + places) + tl.load(x + places))


@jit
def far_step(x, out, n, step):
    """The pipeliner's counter runs ahead and overflows, so it loads for a trip that never comes."""
    places = tl.arange(0, 128)
    for start in tl.range(1, n, step, num_stages=3):
        tl.store(out + places, tl.load(x + (start - 1) + places))


@jit
def unrolled_empty_range(x, out, first, last):
    """An unrolled loop whose end lies before its start has trips."""
    for _step in tl.range(first, last, 2, loop_unroll_factor=3):
        tl.store(out, tl.load(out) + 1)


@jit
def flattened_load(x, out, n, offset):
    """A load is moved before a flattened nest, though the outer loop may have no trips."""
    for row in tl.range(n, flatten=True):
        for _column in range(tl.load(x + offset)):
            tl.store(out + row, 1)


@jit
def flattened_far_bounds(x, out, first, last):
    """The difference of an empty loop's bounds overflows, so the flattened nest has trips."""
    for _row in tl.range(first, last, flatten=True):
        for column in range(4):
            tl.store(out + column, 1)


@jit
def store_in_else(x, out, n, flag):
    """For a trip that never comes, the pipeliner makes a condition false, and so runs the other branch."""
    places = tl.arange(0, 128)
    for step in tl.range(n, num_stages=3):
        if flag != 0:
            row = tl.load(x + step) % 8
        else:
            tl.store(out, 1)
            row = 0
        tl.store(out + 128 + places, tl.load(x + row * 128 + places))


@jit
def stored_factor(x, out, n, _):
    """A factor that is also stored gets a single buffer, which is refilled while the tensor cores still read it."""
    rows = tl.arange(0, 128)[:, None]
    square, wide = rows * 128 + tl.arange(0, 128)[None, :], rows * 256 + tl.arange(0, 256)[None, :]
    total = tl.zeros((128, 256), tl.float32)
    for step in tl.range(n, num_stages=2):
        a, b = tl.load(x + step * 2**14 + square), tl.load(x + 2**18 + step * 2**15 + wide)
        tl.store(out + 2**18 + step * 2**14 + square, a)
        total = tl.dot(a, b, total)
    tl.store(out + wide, total.to(tl.float16))


def sum_of_products(x: np.ndarray) -> np.ndarray:
    return (x[: 2**17].reshape(8, 128, 128).astype("float32") @ x[2**18 :].reshape(8, 128, 256)).sum(0).ravel()


FAULTS = [
    Fault(
        sum_of_maxima,
        "optimize_thread_locality",
        ALL,
        "float32",
        (3, 0),
        lambda x: x[:3072].reshape(3, 4, 256).max(2).sum(0),
    ),
    Fault(
        sum_minus_total,
        "optimize_thread_locality",
        ALL,
        "float32",
        (3, 0),
        lambda x: -x[:3072].reshape(3, 4, 256).sum((0, 2)),
    ),
    Fault(recurrence, "pipeline", ALL, "int32", (4, 0), lambda x: 4 * x[:128]),
    Fault(far_step, "pipeline", ALL, "int32", (1, 2**31 - 1), lambda _: [0]),
    Fault(store_in_else, "pipeline", ALL, "int32", (4, 1), lambda _: [0]),
    Fault(stored_factor, "pipeline", ALL, "float16", (8, 0), sum_of_products, 2**19, (-1, 2), warps=8, needs_gpu=True),
    Fault(unrolled_empty_range, "loop_unroll", ALL, "int32", (10, 4), lambda _: [0]),
    Fault(flattened_load, "fuse_nested_loops", ALL, "int32", (0, 2**30), lambda _: [0]),
    Fault(flattened_far_bounds, "fuse_nested_loops", ALL, "int32", (2**31 - 1, 2**31), lambda _: [0]),
    Fault("unsigned-loop.ttir", "triton_licm", ALL, "int32", (2**31 - 1, 2**31), lambda x: x[:1]),
]
