"""Kernels for static scores on AMD's targets. Those named `held_out_*` had no say in any weight or rule.

EQ=0 python $SHARED/tools/try_kernels.py benches/amd_kernels.py
"""

import triton
import triton.language as tl

C = tl.constexpr


@triton.jit
def tile(base, stride, ROWS: C, COLUMNS: C):
    return base + tl.arange(0, ROWS)[:, None] * stride + tl.arange(0, COLUMNS)[None, :]


@triton.jit
def layer_norm(x, weight, bias, out, means, R: C, N: C):
    rows = tl.load(tile(x, N, R, N)).to(tl.float32)
    mean = tl.sum(rows, 1) / N
    centred = rows - mean[:, None]
    scaled = centred * tl.rsqrt(tl.sum(centred * centred, 1) / N + 1e-5)[:, None]
    columns = tl.arange(0, N)[None, :]
    tl.store(tile(out, N, R, N), (scaled * tl.load(weight + columns) + tl.load(bias + columns)).to(tl.bfloat16))
    tl.store(means + tl.arange(0, R), mean)


@triton.jit
def bias_gradient(dy, out, n, R: C, N: C):
    total = tl.zeros([R, N], tl.float32)
    for row in range(0, n, R):
        total += tl.load(tile(dy + row * N, N, R, N)).to(tl.float32)
    tl.store(out + tl.arange(0, N), tl.sum(total, 0))


@triton.jit
def quantize_rows(x, out, scales, R: C, N: C):
    rows = tl.load(tile(x, N, R, N)).to(tl.float32)
    scale = tl.max(tl.abs(rows), 1) / 127
    tl.store(scales + tl.arange(0, R), scale)
    tl.store(tile(out, N, R, N), (rows / scale[:, None]).to(tl.int8))


@triton.jit
def add_transposed(x, y, out, R: C, N: C):
    total = tl.load(tile(x, N, R, N)).to(tl.float32) + tl.trans(tl.load(tile(y, R, N, R)))
    tl.store(tile(out, N, R, N), total.to(tl.float16))


@triton.jit
def embed(ids, table, positions, out, R: C, N: C):
    rows = tl.load(table + tl.load(ids + tl.arange(0, R))[:, None] * N + tl.arange(0, N)[None, :])
    tl.store(tile(out, N, R, N), (rows + tl.load(tile(positions, N, R, N))).to(tl.bfloat16))


@triton.jit
def cross_entropy(logits, labels, losses, n, R: C, N: C):
    top, total = tl.full([R], -1e30, tl.float32), tl.zeros([R], tl.float32)
    for start in range(0, n, N):
        part = tl.load(tile(logits + start, n, R, N)).to(tl.float32)
        new = tl.maximum(top, tl.max(part, 1))
        total, top = total * tl.exp(top - new) + tl.sum(tl.exp(part - new[:, None]), 1), new
    rows = tl.arange(0, R)
    tl.store(losses + rows, top + tl.log(total) - tl.load(logits + rows * n + tl.load(labels + rows)))


@triton.jit
def rotate_pairs(x, cosines, sines, out, R: C, N: C):
    even, odd = tl.split(tl.reshape(tl.load(tile(x, N, R, N)).to(tl.float32), (R, N // 2, 2)))
    cos, sin = tl.load(tile(cosines, N // 2, R, N // 2)), tl.load(tile(sines, N // 2, R, N // 2))
    turned = tl.join(even * cos - odd * sin, even * sin + odd * cos)
    tl.store(tile(out, N, R, N), tl.reshape(turned, (R, N)).to(tl.float16))


@triton.jit
def decay(gates, x, out, R: C, N: C):
    weights = tl.exp(tl.cumsum(tl.load(tile(gates, N, R, N)), 0))
    tl.store(tile(out, N, R, N), (weights * tl.load(tile(x, N, R, N))).to(tl.bfloat16))


@triton.jit
def matrix_vector(matrix, vector, out, n, R: C, N: C):
    total = tl.zeros([R], tl.float32)
    for start in range(0, n, N):
        total += tl.sum(tl.load(tile(matrix + start, n, R, N)) * tl.load(vector + start + tl.arange(0, N))[None, :], 1)
    tl.store(out + tl.arange(0, R), total)


@triton.jit
def gated_matmul(x, up, gate, out, n, R: C, N: C):
    a, b = tl.zeros([R, N], tl.float32), tl.zeros([R, N], tl.float32)
    for k in range(0, n, 32):
        rows = tl.load(tile(x + k, n, R, 32))
        a = tl.dot(rows, tl.load(tile(up + k * N, N, 32, N)), a)
        b = tl.dot(rows, tl.load(tile(gate + k * N, N, 32, N)), b)
    tl.store(tile(out, N, R, N), (a * b * tl.sigmoid(b)).to(tl.float16))


@triton.jit
def int8_weights(x, w, scales, residual, out, n, R: C, N: C):
    total = tl.zeros([R, N], tl.float32)
    for k in range(0, n, 64):
        total = tl.dot(tl.load(tile(x + k, n, R, 64)), tl.load(tile(w + k * N, N, 64, N)).to(tl.float16), total)
    total = total * tl.load(scales + tl.arange(0, N))[None, :] + tl.load(tile(residual, N, R, N))
    tl.store(tile(out, N, R, N), total.to(tl.float16))


@triton.jit
def nearest(points, centres, norms, out, R: C, N: C):
    products = tl.dot(tl.load(tile(points, 64, R, 64)), tl.trans(tl.load(tile(centres, 64, N, 64))))
    tl.store(out + tl.arange(0, R), tl.argmin(tl.load(norms + tl.arange(0, N))[None, :] - 2 * products, 1))


@triton.jit
def held_out_softmax_backward(dy, y, out, R: C, N: C):
    gradient, p = tl.load(tile(dy, N, R, N)), tl.load(tile(y, N, R, N)).to(tl.float32)
    tl.store(tile(out, N, R, N), (p * (gradient - tl.sum(gradient * p, 1)[:, None])).to(tl.bfloat16))


@triton.jit
def held_out_residual_norm(x, residual, weight, out, scales, R: C, N: C):
    rows = tl.load(tile(x, N, R, N)).to(tl.float32) + tl.load(tile(residual, N, R, N))
    scale = tl.rsqrt(tl.sum(rows * rows, 1) / N + 1e-6)
    tl.store(scales + tl.arange(0, R), scale)
    tl.store(tile(out, N, R, N), (rows * scale[:, None] * tl.load(weight + tl.arange(0, N))[None, :]).to(tl.float16))


@triton.jit
def held_out_channel_moments(x, means, squares, n, R: C, N: C):
    total, squared = tl.zeros([N], tl.float32), tl.zeros([N], tl.float32)
    for row in range(0, n, R):
        part = tl.load(tile(x + row * N, N, R, N)).to(tl.float32)
        total, squared = total + tl.sum(part, 0), squared + tl.sum(part * part, 0)
    tl.store(means + tl.arange(0, N), total / n)
    tl.store(squares + tl.arange(0, N), squared / n)


@triton.jit
def held_out_masked_dropout(x, keep, bias, out, R: C, N: C):
    shifted = tl.load(tile(x, N, R, N)) + tl.load(bias + tl.arange(0, R))[:, None]
    tl.store(tile(out, N, R, N), tl.where(tl.load(tile(keep, N, R, N)) != 0, shifted * 1.1, 0).to(tl.float16))


@triton.jit
def held_out_channels_last(x, scale, out, R: C, N: C):
    scaled = tl.load(tile(x, N, R, N)) * tl.load(scale + tl.arange(0, R))[:, None]
    tl.store(out + tl.arange(0, R)[:, None] + tl.arange(0, N)[None, :] * R, scaled.to(tl.bfloat16))


@triton.jit
def held_out_route(logits, experts, weights, R: C, N: C):
    rows = tl.load(tile(logits, N, R, N)).to(tl.float32)
    top, where = tl.max(rows, 1, return_indices=True)
    tl.store(experts + tl.arange(0, R), where.to(tl.int64))
    tl.store(weights + tl.arange(0, R), 1 / tl.sum(tl.exp(rows - top[:, None]), 1))


@triton.jit
def held_out_low_rank(x, down, up, base, out, R: C, N: C):
    narrow = tl.dot(tl.load(tile(x, 64, R, 64)), tl.load(tile(down, 32, 64, 32))).to(tl.float16)
    total = tl.dot(narrow, tl.load(tile(up, N, 32, N))) + tl.load(tile(base, N, R, N))
    tl.store(tile(out, N, R, N), total.to(tl.float16))


@triton.jit
def held_out_score_totals(q, k, bias, out, n, R: C, N: C):
    rows, total = tl.load(tile(q, 32, R, 32)), tl.zeros([R], tl.float32)
    for start in range(0, n, N):
        scores = tl.dot(rows, tl.trans(tl.load(tile(k + start * 32, 32, N, 32))))
        total += tl.sum(tl.exp(scores + tl.load(bias + start + tl.arange(0, N))[None, :]), 1)
    tl.store(out + tl.arange(0, R), tl.log(total))


KERNELS = [
    (held_out_softmax_backward, "*fp32 *bf16 *bf16"),
    (held_out_residual_norm, "*fp16 *fp32 *fp32 *fp16 *fp32"),
    (held_out_channel_moments, "*fp16 *fp32 *fp32 i32:16"),
    (held_out_masked_dropout, "*fp32 *i8 *fp32 *fp16"),
    (held_out_channels_last, "*fp32 *fp32 *bf16"),
    (held_out_route, "*bf16 *i64 *fp32"),
    (held_out_low_rank, "*fp16 *fp16 *fp16 *fp32 *fp16"),
    (held_out_score_totals, "*bf16 *bf16 *fp32 *fp32 i32:16"),
    (layer_norm, "*bf16 *fp32 *fp32 *bf16 *fp32"),
    (bias_gradient, "*bf16 *fp32 i32:16"),
    (quantize_rows, "*fp16 *i8 *fp32"),
    (add_transposed, "*fp16 *fp32 *fp16"),
    (embed, "*i64 *fp32 *bf16 *bf16"),
    (cross_entropy, "*bf16 *i32 *fp32 i32:16"),
    (rotate_pairs, "*fp16 *fp32 *fp32 *fp16"),
    (decay, "*fp32 *bf16 *bf16"),
    (matrix_vector, "*fp16 *fp32 *fp32 i32:16"),
    (gated_matmul, "*fp16 *fp16 *fp16 *fp16 i32:16"),
    (int8_weights, "*fp16 *i8 *fp32 *fp16 *fp16 i32:16"),
    (nearest, "*fp16 *fp16 *fp32 *i32"),
]
SETTINGS = [("hip:gfx942", 32, 128, 4), ("hip:gfx950", 64, 256, 8), ("hip:gfx1201", 16, 256, 4)]
CASES = [
    (kernel.__name__, kernel, types, {"R": rows, "N": columns}, target, warps)
    for kernel, types in KERNELS
    for target, rows, columns, warps in SETTINGS
]
