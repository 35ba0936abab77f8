"""Compiles the kernels on which a pass of the installed Triton fails, or visibly loses a part. Nothing is run."""

from __future__ import annotations

import contextlib
import os
import re
import signal
import sys
from pathlib import Path
from typing import Any, NamedTuple

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton_kernels import ALL, RELEASE

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "oracles/differential"))
import isolation

H100, MI350 = GPUTarget("cuda", 90, 32), GPUTarget("hip", "gfx950", 64)
CPU_SECONDS = 15


class Failure(NamedTuple):
    kernel: Any
    """A function, or the name of a file of TTIR."""
    target: GPUTarget
    releases: tuple[str, ...]
    symptom: str
    """Matches the error, or else the final TTGIR."""


@triton.jit
def swapped_product(x, out):
    """remove_layout_conversions gives a compare-and-swap the layout of a dot."""
    places = tl.arange(0, 64)[:, None] * 64 + tl.arange(0, 64)[None, :]
    factor = tl.load(x + places).to(tl.float16)
    product = tl.dot(factor, factor)
    tl.store(x + places, tl.atomic_cas(out + places, product, tl.zeros_like(product)))


@triton.jit
def decayed_total(x, out):
    """optimize_thread_locality takes a loop's total to go straight into the sum."""
    rows, columns = tl.arange(0, 4), tl.arange(0, 256)
    total = tl.zeros((4,), tl.float32)
    for step in range(tl.program_id(0)):
        total = total * 0.5 + tl.sum(tl.load(x + (step * 4 + rows[:, None]) * 256 + columns[None, :]), 1)
    tl.store(out + rows, total)


@triton.jit
def loaded_pointers(x, out):
    """canonicalize_pointers splits the pointers that a loop starts from, and not those that it yields."""
    places, table = tl.arange(0, 128), out.to(tl.pointer_type(tl.int64))
    pointers = x + places
    for step in range(tl.program_id(0)):
        pointers = tl.load(table + places + step).to(tl.pointer_type(tl.float32))
    tl.store(out + places, tl.load(pointers))


@triton.jit
def scaled_bf16(x, out):
    """accelerate_matmul ignores the scale of a 16-bit operand."""
    rows = tl.arange(0, 32)[:, None]
    places = rows * 32 + tl.arange(0, 32)[None, :]
    factor, scale = tl.load(x + places), tl.load(x.to(tl.pointer_type(tl.uint8)) + rows)
    tl.store(out + places, tl.dot_scaled(factor.to(tl.uint8), None, "e4m3", factor.to(tl.bfloat16), scale, "bf16"))


@triton.jit
def polled(x, out):
    """convert_to_buffer_ops makes an ordinary load of a volatile one."""
    places = tl.arange(0, 128)
    tl.store(out + places, tl.load(x + places, volatile=True))


def lacks(word: str) -> str:
    return rf"(?s)\A(?!.*{word}).*tt\.return"


FAILURES = [
    Failure(swapped_product, H100, ("3.8", "3.9"), "Assertion `operandEnc'"),
    Failure(decayed_total, H100, ALL, "Assertion `isa<BlockArgument>"),
    Failure("table-constant.ttir", H100, ALL, "terminated abruptly"),
    Failure(loaded_pointers, MI350, ALL, "different number of region iter_args and yielded values"),
    Failure(scaled_bf16, MI350, ALL, lacks("ptr<i8>")),
    Failure(polled, MI350, ALL, lacks("isVolatile")),
]


def final_ttgir(index: int, target: GPUTarget) -> str:
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    kernel = FAILURES[index].kernel
    if isinstance(kernel, str):
        return triton.compile(str(HERE / "triton" / kernel), target).asm["ttgir"]
    promises = {(at,): [["tt.divisibility", 16], ["tt.pointer_range", 32]] for at in (0, 1)}
    source = triton.compiler.ASTSource(kernel, {"x": "*fp32", "out": "*fp32"}, {}, promises)
    return triton.compile(source, target).asm["ttgir"]


def shows_fault(index: int, target: GPUTarget) -> bool:
    with contextlib.closing(isolation.Isolated()) as isolated:
        try:
            outcome = isolated(final_ttgir, index, target)
        except isolation.Fault as fault:
            outcome = str(fault)
    return re.search(FAILURES[index].symptom, outcome) is not None


def main() -> int:
    os.environ.update(TRITON_ALWAYS_COMPILE="1", TRITON_DEFAULT_FP_FUSION="1")
    surprises = 0
    for index, (kernel, target, releases, _) in enumerate(FAILURES):
        # What AMD's passes lose, NVIDIA's must keep.
        shows = shows_fault(index, target) and (target == H100 or not shows_fault(index, H100))
        name = kernel if isinstance(kernel, str) else kernel.fn.__name__
        print(f"Triton {RELEASE}, {name}: {'shows' if shows else 'does not show'} its fault", flush=True)
        surprises += shows != (RELEASE in releases)
    return int(surprises > 0)


if __name__ == "__main__":
    sys.exit(main())
