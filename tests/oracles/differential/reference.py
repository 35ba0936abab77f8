"""What a random kernel has to compute: its own source, run with NumPy in place of `triton.language`."""

from __future__ import annotations

import functools
from types import SimpleNamespace
from typing import Any

import numpy as np
from random_kernels import EXACT_UP_TO, INPUTS, LOADED_BOUND, OUTPUTS, SLOT, SLOTS, TRIPS

Buffers = dict[str, np.ndarray]
E2M1 = np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6, -0.0, -0.5, -1, -1.5, -2, -3, -4, -6])


class Array(np.ndarray):
    """Every float is a `float64` here, since the kernels' floats are exact."""

    def to(self, dtype: Any) -> Array:
        return self.astype(dtype)


def array(values: Any) -> Array:
    values = np.asarray(values)
    return values.astype(np.float64 if values.dtype.kind == "f" else np.int32).view(Array)


class Pointers:
    def __init__(self, buffer: np.ndarray, offsets: Any = 0) -> None:
        self.buffer, self.offsets = buffer, offsets

    def __add__(self, offsets: Any) -> Pointers:
        return Pointers(self.buffer, self.offsets + offsets)


def load(pointers: Pointers, mask: Any = True, other: int = 0) -> Array:
    return array(np.where(mask, pointers.buffer[pointers.offsets], other))


def store(pointers: Pointers, values: Array, mask: Any = ...) -> None:
    pointers.buffer[pointers.offsets[mask]] = values[mask]


def atomic_add(pointers: Pointers, values: Array, mask: Any = ...) -> None:
    pointers.buffer[pointers.offsets[mask]] += values[mask]


def cumsum(x: Array, axis: int, reverse: bool = False) -> Array:
    return array(np.flip(np.flip(x, axis).cumsum(axis), axis) if reverse else x.cumsum(axis))


def upcast(rows: Array, scales: Array | None, kind: str) -> Array:
    """An operand of a scaled dot, with the summed dimension last."""
    if kind == "e2m1":
        rows = E2M1[np.stack([rows & 15, rows >> 4], -1)].reshape(len(rows), -1)
    return array(rows if scales is None else rows * 2.0 ** (scales.repeat(32, 1).astype(int) - 127))


def dot_scaled(a: Array, a_scales: Array, a_kind: str, b: Array, b_scales: Array, b_kind: str, total: Array) -> Array:
    return total + upcast(a, a_scales, a_kind) @ upcast(b.T, b_scales, b_kind).T


def reduce(operands: tuple[Array, ...], axis: int, combine: Any) -> Any:
    slices = zip(*(np.moveaxis(x, axis, 0) for x in operands))
    return functools.reduce(lambda so_far, new: combine(*so_far, *new), slices)


LANGUAGE = SimpleNamespace(
    **dict.fromkeys([*EXACT_UP_TO, "float8e4nv"], np.float64),
    int8=np.int8,
    uint8=np.uint8,
    int32=np.int32,
    range=lambda trips, num_stages: range(trips),
    arange=lambda start, end: array(np.arange(start, end)),
    load=load,
    store=store,
    atomic_add=atomic_add,
    where=lambda *operands: array(np.where(*operands)),
    maximum=np.maximum,
    map_elementwise=lambda function, x, pack: function(x, x),
    sum=lambda x, axis=None, keep_dims=False: array(x.sum(axis, keepdims=keep_dims)),
    max=lambda x, axis=None, keep_dims=False: array(x.max(axis, keepdims=keep_dims)),
    argmax=lambda x, axis: array(x.argmax(axis)),
    reduce=reduce,
    cumsum=cumsum,
    flip=np.flip,
    sort=np.sort,
    histogram=lambda x, bins, mask=...: array(np.bincount(x[mask], minlength=bins)),
    trans=np.transpose,
    permute=np.transpose,
    reshape=lambda x, shape, can_reorder=False: x.reshape(shape),
    expand_dims=np.expand_dims,
    join=lambda x, y: array(np.stack([x, y], -1)),
    split=lambda x: (x[..., 0], x[..., 1]),
    gather=np.take_along_axis,
    dot=lambda a, b: array(a) @ array(b),
    dot_scaled=dot_scaled,
)


def initial_buffers() -> Buffers:
    """By argument. A `bfloat16` buffer is held as `float32`."""
    draw = np.random.default_rng(0).integers
    buffers = {}
    for dtype in INPUTS:
        if dtype in EXACT_UP_TO:
            values = draw(-LOADED_BOUND, LOADED_BOUND + 1, 2 * SLOT).astype(dtype.replace("bfloat16", "float32"))
        else:
            values = draw(np.iinfo(dtype).min, np.iinfo(dtype).max, 2 * SLOT, dtype)
        buffers[f"in_{dtype}"] = values
    return buffers | {f"out_{dtype}": np.zeros(SLOTS * SLOT, dtype) for dtype in OUTPUTS}


def expected_buffers(source: str) -> Buffers:
    buffers, scope = initial_buffers(), {"tl": LANGUAGE, "jit": lambda function: function}
    exec(source, scope)  # noqa: S102
    with np.errstate(over="ignore"):
        scope["kernel"](*map(Pointers, buffers.values()), TRIPS)
    return buffers


class Memory:
    """The buffers side by side, as a device holds them."""

    def __init__(self) -> None:
        self._buffers = initial_buffers()
        self._buffers["in_bfloat16"] = (self._buffers["in_bfloat16"].view(np.uint32) >> 16).astype(np.uint16)
        parts = [buffer.view(np.uint8) for buffer in self._buffers.values()]
        self.offsets = [sum(map(len, parts[:count])) for count in range(len(parts))]
        self.initial = np.concatenate(parts)

    def count_wrong(self, final: np.ndarray, expected: Buffers) -> int:
        return sum(
            int((final[offset : offset + buffer.nbytes].view(buffer.dtype) != expected[name]).sum())
            for (name, buffer), offset in zip(self._buffers.items(), self.offsets)
            if name.startswith("out_")
        )
