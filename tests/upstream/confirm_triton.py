"""Runs the kernels that the installed Triton miscompiles: each must be right without its culprit pass, and wrong with it."""

from __future__ import annotations

import argparse
import contextlib
import os
import sys
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import triton
from triton._C.libtriton import passes
from triton.backends.compiler import GPUTarget
from triton_kernels import FAULTS, RELEASE, Fault

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "oracles/differential"))
import gpu
import isolation
from ptx_simulator import simulate

POINTERS = {"int32": "*i32", "float16": "*fp16", "float32": "*fp32"}


def compiled(fault: Fault, arch: int, skips_culprit: bool) -> Any:
    if isinstance(fault.kernel, str):
        source = str(HERE / "triton" / fault.kernel)
    else:
        signature = dict(zip(fault.kernel.arg_names, [POINTERS[fault.dtype]] * 2 + ["i32"] * 2, strict=True))
        source = triton.compiler.ASTSource(
            fault.kernel, signature, {}, {(at,): [["tt.divisibility", 16]] for at in (0, 1)}
        )
    adder = f"add_{fault.culprit}"
    group = next(group for group in (passes.ttir, passes.ttgpuir, passes.common) if hasattr(group, adder))
    with mock.patch.object(group, adder) if skips_culprit else contextlib.nullcontext():
        return triton.compile(source, GPUTarget("cuda", arch, 32), {"num_warps": fault.warps})


def is_right(fault: Fault, on_gpu: bool, skips_culprit: bool) -> bool:
    kernel = compiled(fault, 90 if on_gpu else 80, skips_culprit)
    x = np.random.default_rng(0).integers(*fault.values, fault.elements).astype(fault.dtype)
    memory, warps = np.concatenate([x, np.zeros_like(x)]).view(np.uint8), kernel.metadata.num_warps
    try:
        if on_gpu:
            launch = kernel.asm["cubin"], warps, kernel.metadata.shared, [0, x.nbytes], fault.integers, memory
            with contextlib.closing(isolation.Isolated()) as device:
                memory = device(gpu.launch, *launch, kernel.name)
        else:
            simulate(kernel.asm["ptx"], warps, [0, x.nbytes, *fault.integers], memory)
    except (IndexError, isolation.Fault):
        return False  # It went out of bounds.
    expected = fault.expected(x)
    return np.array_equal(memory.view(fault.dtype)[fault.elements :][: len(expected)], expected)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", action="store_true", help="run on a Hopper GPU, rather than simulate the PTX")
    on_gpu, surprises = parser.parse_args().gpu, 0
    os.environ.update(TRITON_ALWAYS_COMPILE="1", TRITON_DEFAULT_FP_FUSION="1")
    for fault in FAULTS:
        if fault.needs_gpu and not on_gpu:
            continue
        name = fault.kernel if isinstance(fault.kernel, str) else fault.kernel.fn.__name__
        without, stock = (is_right(fault, on_gpu, skips_culprit) for skips_culprit in (True, False))
        words = ["wrong", "right"]
        print(f"Triton {RELEASE}, {name}: {words[stock]}; without {fault.culprit}, {words[without]}", flush=True)
        surprises += not without or stock == (RELEASE in fault.releases)
    return int(surprises > 0)


if __name__ == "__main__":
    sys.exit(main())
