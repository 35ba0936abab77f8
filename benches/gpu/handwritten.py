"""Matmul, attention and layer norm, as people write them in Triton. Sizes are multiples of the blocks."""

from __future__ import annotations

from typing import Any

import torch
import triton
import triton.language as tl
from measure import Kernel, Launch


@triton.jit
def matmul(a, b, c, n, k, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    rows, columns = tl.program_id(0) * BM + tl.arange(0, BM), tl.program_id(1) * BN + tl.arange(0, BN)
    inner = tl.arange(0, BK)
    left, right = a + rows[:, None] * k + inner[None, :], b + inner[:, None] * n + columns[None, :]
    total = tl.zeros((BM, BN), tl.float32)
    for _ in range(0, k, BK):
        total = tl.dot(tl.load(left).to(b.dtype.element_ty), tl.load(right), total)
        left, right = left + BK, right + BK * n
    tl.store(c + rows[:, None] * n + columns[None, :], total)


@triton.jit
def attention(q, k, v, out, log_sums, n, CAUSAL: tl.constexpr, D: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr):
    head, rows, features = tl.program_id(1) * n, tl.program_id(0) * BM + tl.arange(0, BM), tl.arange(0, D)
    tile = (head + rows)[:, None] * D + features[None, :]
    queries = tl.load(q + tile)
    peak, weight = tl.full((BM,), -float("inf"), tl.float32), tl.zeros((BM,), tl.float32)
    total = tl.zeros((BM, D), tl.float32)
    for start in range(0, (tl.program_id(0) + 1) * BM if CAUSAL else n, BN):
        columns = start + tl.arange(0, BN)
        block = (head + columns)[:, None] * D + features[None, :]
        scores = tl.dot(queries, tl.load(k + block).T) * (1.442695 / D**0.5)
        if CAUSAL:
            scores = tl.where(rows[:, None] >= columns[None, :], scores, -float("inf"))
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        shares, decay = tl.exp2(scores - new_peak[:, None]), tl.exp2(peak - new_peak)
        total = tl.dot(shares.to(v.dtype.element_ty), tl.load(v + block), total * decay[:, None])
        peak, weight = new_peak, weight * decay + tl.sum(shares, 1)
    tl.store(out + tile, total / weight[:, None])
    tl.store(log_sums + head + rows, peak + tl.log2(weight))


@triton.jit
def layer_norm(x, gain, bias, out, means, scales, N: tl.constexpr, ROWS: tl.constexpr):
    rows, columns = tl.program_id(0) * ROWS + tl.arange(0, ROWS), tl.arange(0, N)
    tile = rows[:, None] * N + columns[None, :]
    values = tl.load(x + tile).to(tl.float32)
    mean = tl.sum(values, 1) / N
    centred = values - mean[:, None]
    scale = tl.rsqrt(tl.sum(centred * centred, 1) / N + 1e-5)
    tl.store(out + tile, centred * scale[:, None] * tl.load(gain + columns)[None, :] + tl.load(bias + columns)[None, :])
    tl.store(means + rows, mean)
    tl.store(scales + rows, scale)


@triton.jit
def layer_norm_backward(x, dy, gain, means, scales, dx, dgain_parts, N: tl.constexpr, ROWS: tl.constexpr):
    rows, columns = tl.program_id(0) * ROWS + tl.arange(0, ROWS), tl.arange(0, N)
    tile = rows[:, None] * N + columns[None, :]
    scale, upstream = tl.load(scales + rows)[:, None], tl.load(dy + tile).to(tl.float32)
    normal = (tl.load(x + tile) - tl.load(means + rows)[:, None]) * scale
    weighted = upstream * tl.load(gain + columns)[None, :]
    drift = normal * tl.sum(normal * weighted, 1)[:, None] + tl.sum(weighted, 1)[:, None]
    tl.store(dx + tile, (weighted - drift / N) * scale)
    tl.store(dgain_parts + tl.program_id(0) * N + columns, tl.sum(upstream * normal, 0))


def kernel(name: str, function: Any, grid: tuple[int, int], arguments: list[Any], **options: int) -> Kernel:
    def compile_it() -> Launch:
        launch: Launch = function.warmup(*arguments, grid=grid, **options)[(*grid, 1)]
        return launch

    return Kernel(f"handwritten.{name}", arguments, compile_it)


def random(*shape: int, dtype: Any = torch.float16) -> Any:
    return torch.randn(shape, device="cuda").to(dtype)


def kernels() -> list[Kernel]:
    torch.manual_seed(0)
    found, n, f32 = [], 4096, torch.float32
    for name, dtype, bn, warps in (("f16", torch.float16, 256, 8), ("f8_by_f16", torch.float8_e5m2, 128, 4)):
        arguments = [random(n, n, dtype=dtype), random(n, n), random(n, n), n, n, 128, bn, 64]
        found.append(kernel(f"matmul_{name}", matmul, (n // 128, n // bn), arguments, num_warps=warps, num_stages=3))
    for name, causal, d, warps in (("d64", False, 64, 4), ("d128_causal", True, 128, 8)):
        arguments = [*(random(32, n, d) for _ in range(4)), random(32, n, dtype=f32), n, causal, d, 128, 64]
        found.append(kernel(f"attention_{name}", attention, (n // 128, 32), arguments, num_warps=warps, num_stages=3))
    for width, rows in ((1024, 4), (4096, 1)):
        x, y, dx = (random(n, width) for _ in range(3))
        gain, statistics, grid = random(width), [random(n, dtype=f32), random(n, dtype=f32)], (n // rows, 1)
        found.append(kernel(f"layer_norm_{width}", layer_norm, grid, [x, gain, gain, y, *statistics, width, rows]))
        arguments = [x, y, gain, *statistics, dx, random(n // rows, width, dtype=f32), width, rows]
        found.append(kernel(f"layer_norm_backward_{width}", layer_norm_backward, grid, arguments))
    return found
