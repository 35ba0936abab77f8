"""Triton functions of any size that are full of layout conversions."""

from __future__ import annotations

HEAD = """\
#a = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#b = #ttg.blocked<{sizePerThread = [4, 1], threadsPerWarp = [8, 4], warpsPerCTA = [1, 4], order = [0, 1]}>
#c = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
!a = tensor<32x32xf32, #a>
!b = tensor<32x32xf32, #b>
!c = tensor<32x32xf32, #c>
!pa = tensor<32x32x!tt.ptr<f32>, #a>
!pb = tensor<32x32x!tt.ptr<f32>, #b>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90",
                   "ttg.threads-per-warp" = 32 : i32} {
tt.func @kernel(%pa: !pa, %pb: !pb) {
%x0 = tt.load %pa : !pa
"""
STEPS = {
    "chain": """\
%in{i} = ttg.convert_layout %x{i} : !a -> !c
%out{i} = math.exp %in{i} : !c
%y{i} = ttg.convert_layout %out{i} : !c -> !a
""",
    "diamonds": """\
%b{i} = ttg.convert_layout %x{i} : !a -> !b
%c{i} = ttg.convert_layout %x{i} : !a -> !c
%left{i} = math.exp %b{i} : !b
%right{i} = math.sin %c{i} : !c
%l{i} = ttg.convert_layout %left{i} : !b -> !a
%r{i} = ttg.convert_layout %right{i} : !c -> !a
%y{i} = arith.addf %l{i}, %r{i} : !a
""",
}
PLAIN = "%x{next} = arith.mulf %y{i}, %y{i} : !a\n"
# A load in the other layout, and a store, so that not every conversion can go.
ACCESSES = """\
%loaded{i} = tt.load %pb : !pb
%other{i} = ttg.convert_layout %loaded{i} : !b -> !a
%x{next} = arith.mulf %y{i}, %other{i} : !a
tt.store %pa, %x{next} : !pa
"""


def kernel(shape: str, steps: int) -> str:
    body = "".join((STEPS[shape] + (PLAIN if i % 16 else ACCESSES)).format(i=i, next=i + 1) for i in range(steps))
    return f"{HEAD}{body}tt.store %pa, %x{steps} : !pa\ntt.return\n}}\n}}\n"
