"""Ten Triton kernels, and the launches on which the interpreter is compared with Triton's own."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import triton
import triton.language as tl


@triton.jit  # type: ignore[untyped-decorator]
def masked_axpy(x: tl.tensor, y: tl.tensor, out: tl.tensor, n: tl.tensor) -> None:
    at = tl.program_id(0) * 64 + tl.arange(0, 64)
    inside = at < n
    tl.store(out + at, tl.load(x + at, inside) * 1.5 + tl.load(y + at, inside).to(tl.float32), inside)


@triton.jit  # type: ignore[untyped-decorator]
def softmax(x: tl.tensor, out: tl.tensor, n: tl.tensor) -> None:
    row, at = tl.program_id(0) * n, tl.arange(0, 64)
    values = tl.load(x + row + at, at < n, -float("inf"))
    weights = tl.exp(values - tl.max(values, 0))
    tl.store(out + row + at, weights / tl.sum(weights, 0), at < n)


@triton.jit  # type: ignore[untyped-decorator]
def layer_norm(x: tl.tensor, gain: tl.tensor, out: tl.tensor) -> None:
    at = (tl.program_id(0) * 4 + tl.arange(0, 4))[:, None] * 32 + tl.arange(0, 32)[None, :]
    values = tl.load(x + at)
    centred = values - tl.sum(values, 1)[:, None] / 32
    scale = 1 / tl.sqrt(tl.sum(centred * centred, 1) / 32 + 1e-5)
    tl.store(out + at, centred * scale[:, None] * tl.load(gain + tl.arange(0, 32))[None, :])


@triton.jit  # type: ignore[untyped-decorator]
def matmul(a: tl.tensor, b: tl.tensor, out: tl.tensor, depth: tl.tensor) -> None:
    rows, columns, at = (
        tl.program_id(0) * 16 + tl.arange(0, 16),
        tl.program_id(1) * 16 + tl.arange(0, 16),
        tl.arange(0, 16),
    )
    total = tl.zeros((16, 16), tl.float32)
    for start in range(0, depth, 16):
        inner = start + at
        left = tl.load(a + rows[:, None] * depth + inner[None, :], inner[None, :] < depth, 0.0)
        right = tl.load(b + columns[:, None] * depth + inner[None, :], inner[None, :] < depth, 0.0)
        total = tl.dot(left, tl.trans(right), total)
    tl.store(out + rows[:, None] * 32 + columns[None, :], total)


@triton.jit  # type: ignore[untyped-decorator]
def argmax(x: tl.tensor, out: tl.tensor) -> None:
    values = tl.load(x + tl.arange(0, 8)[:, None] * 32 + tl.arange(0, 32)[None, :])
    tl.store(out + tl.arange(0, 8), tl.argmax(values, 1))
    tl.store(out + 8 + tl.arange(0, 32), tl.argmin(values, 0))


@triton.jit  # type: ignore[untyped-decorator]
def scans(x: tl.tensor, out: tl.tensor) -> None:
    at = tl.arange(0, 8)[:, None] * 16 + tl.arange(0, 16)[None, :]
    tl.store(out + at, tl.cumsum(tl.load(x + at), 1) - tl.cumsum(tl.load(x + at), 0, reverse=True))


@triton.jit  # type: ignore[untyped-decorator]
def atomics(x: tl.tensor, sums: tl.tensor, tops: tl.tensor, counts: tl.tensor) -> None:
    values = tl.load(x + tl.program_id(0) * 64 + tl.arange(0, 64))
    tl.atomic_add(sums + (values & 7), values, values != 3)
    tl.atomic_max(tops + (values & 3), values)
    tl.atomic_add(counts + tl.arange(0, 16), tl.histogram(values & 15, 16))


@triton.jit  # type: ignore[untyped-decorator]
def shuffles(x: tl.tensor, picks: tl.tensor, out: tl.tensor) -> None:
    at = tl.arange(0, 64)
    even, odd = tl.split(tl.reshape(tl.load(x + at), (4, 8, 2)))
    mixed = tl.reshape(tl.permute(tl.join(odd, even), (2, 0, 1)), (64,))
    tl.store(out + at, tl.gather(mixed, tl.load(picks + at) & 63, 0))


@triton.jit  # type: ignore[untyped-decorator]
def integer_mix(x: tl.tensor, out: tl.tensor) -> None:
    at = tl.arange(0, 64)
    values = tl.load(x + at) * 73856093
    rounds = 0
    while rounds < tl.program_id(0) + 2:
        high = tl.umulhi(values.to(tl.uint32), 0x9E3779B9).to(tl.int32)
        values = tl.where(values % 3 == 0, values // 7, (values << 3) ^ (high >> 5))
        rounds += 1
    tl.store(out + tl.program_id(0) * 64 + at, values + values.to(tl.int8).to(tl.int32))


@triton.jit  # type: ignore[untyped-decorator]
def descriptors(x: tl.tensor, out: tl.tensor, rows: tl.tensor) -> None:
    source = tl.make_tensor_descriptor(x, [rows, 24], [24, 1], [8, 16])
    target = tl.make_tensor_descriptor(out, [rows, 24], [24, 1], [8, 16])
    tile = source.load([tl.program_id(0) * 8, tl.program_id(1) * 16])
    target.store([tl.program_id(0) * 8, tl.program_id(1) * 16], tl.clamp(tile, -1, 1) + tl.sum(tile, 1)[:, None])


class Launch(NamedTuple):
    kernel: Any
    grid: tuple[int, int]
    arguments: list[Any]


def launches() -> dict[str, Launch]:
    rng = np.random.default_rng(0)

    def floats(count: int, dtype: Any = np.float32) -> Any:
        return rng.normal(size=count).astype(dtype)

    def integers(count: int) -> Any:
        return rng.integers(-40, 40, count, dtype=np.int32)

    return {
        "masked_axpy": Launch(masked_axpy, (3, 1), [floats(150), floats(150, np.float16), floats(192), 150]),
        "softmax": Launch(softmax, (4, 1), [floats(200), floats(200), 50]),
        "layer_norm": Launch(layer_norm, (2, 1), [floats(256), floats(32), floats(256)]),
        "matmul": Launch(matmul, (2, 2), [floats(1280, np.float16), floats(1280, np.float16), floats(1024), 40]),
        "argmax": Launch(argmax, (1, 1), [integers(256).astype(np.float32), integers(40)]),
        "scans": Launch(scans, (1, 1), [floats(128), floats(128)]),
        "atomics": Launch(atomics, (3, 1), [integers(192), integers(8), integers(4), integers(16)]),
        "shuffles": Launch(shuffles, (1, 1), [floats(64), integers(64), floats(64)]),
        "integer_mix": Launch(integer_mix, (3, 1), [integers(64), integers(192)]),
        "descriptors": Launch(descriptors, (2, 2), [floats(384), floats(384), 13]),
    }
