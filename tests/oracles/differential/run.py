"""Compiles random kernels with the installed Triton and rewarp's rules, and compares what they compute with NumPy.

A kernel that is wrong, fails to compile or needs too much shared memory is compiled again as stock. If stock has no
such fault, that is a finding, and the exit status is 1.
"""

from __future__ import annotations

import argparse
import collections
import functools
import os
import runpy
import shutil
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import gpu
import rewarp.triton
import triton
from isolation import FORK, Fault, Isolated
from ptx_simulator import Unsupported, simulate
from random_kernels import SIGNATURE, TRIPS, Kernel, random_kernel
from reference import Memory, expected_buffers
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, make_backend

SHARED_LIMITS = {"cuda:80": 166912, "cuda:90": 232448, "cuda:100": 232448, "hip:gfx950": 163840, "hip:gfx1250": 327680}
SMALLEST_SHARED_LIMIT = 65536
MEMORY = Memory()


class Compiled(NamedTuple):
    code: Any
    warps: int
    shared: int


def gpu_target(name: str) -> GPUTarget:
    vendor, arch = name.split(":")
    return GPUTarget(vendor, int(arch) if vendor == "cuda" else arch, 64 if arch.startswith("gfx9") else 32)


@functools.cache
def install(rules: tuple[str, ...]) -> None:
    rewarp.triton.install(rules, strict=True)


def compile_kernel(kernel: Kernel, target: str, args: argparse.Namespace, folder: Path) -> Compiled:
    """Goes through Triton's stages as far as the mode needs."""
    if args.mode == "lower":
        # Triton's own lowering is over by then, and LLVM's optimizer would take as long again.
        triton._C.libtriton.llvm.optimize_module = lambda *_, **__: None
    if folder.name == "rules":
        install(tuple(args.rules or ["triton/fast"]))
    path = folder / "kernel.py"
    path.write_text(f"import triton.language as tl\nfrom triton import jit\n\n{kernel.source}")
    aligned = {(index,): [["tt.divisibility", 16]] for index, kind in enumerate(SIGNATURE.values()) if kind[0] == "*"}
    source = ASTSource(runpy.run_path(str(path))["kernel"], SIGNATURE, {}, aligned)
    backend = make_backend(gpu_target(target))
    launch = {"num_warps": kernel.warps, "num_stages": kernel.stages, "num_ctas": args.ctas}
    # Outside debug mode the checks for overflow are dead code, which only takes time to build.
    options = backend.parse_options(launch | {"sanitize_overflow": False})
    context, stages, metadata = triton._C.libtriton.ir.context(), {}, dict(vars(options))
    triton._C.libtriton.ir.load_dialects(context)
    backend.load_dialects(context)
    backend.add_stages(stages, options, source.language)
    codegen = backend.get_codegen_implementation(options)
    code = source.make_ir(backend.target, options, codegen, backend.get_module_map(), context)
    for name, stage in stages.items():
        code = stage(code, metadata)
        if name == "ttgir":
            (folder / "final.ttgir").write_text(code.str_nodebug())
        if name == {"lower": "llir", "simulate": "ptx", "gpu": "cubin"}[args.mode]:
            break
    return Compiled(code, metadata["num_warps"], metadata["shared"])


class Checker:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args, self.stock, self.rules, self.device = args, Isolated(), Isolated(), Isolated()

    def check_side(self, seed: int, kernel: Kernel, folder: Path) -> None:
        """Raises `Fault`."""
        args, target = self.args, self.args.target[seed % len(self.args.target)]
        folder.mkdir()
        compiler = self.stock if folder.name == "stock" else self.rules
        compiled = compiler(compile_kernel, kernel, target, args, folder)
        if compiled.shared > SHARED_LIMITS.get(target, SMALLEST_SHARED_LIMIT):
            raise Fault(f"needs {compiled.shared} bytes of shared memory")
        if args.mode == "lower":
            return
        if args.mode == "gpu":
            final = self.device(gpu.launch, *compiled, MEMORY.offsets, [TRIPS], MEMORY.initial)
        else:
            final = MEMORY.initial.copy()
            try:
                simulate(compiled.code, compiled.warps, [*MEMORY.offsets, TRIPS], final, backwards=seed % 4 > 1)
            except IndexError as error:
                raise Fault("accesses memory out of bounds") from error
        if wrong := MEMORY.count_wrong(final, expected_buffers(kernel.source)):
            raise Fault(f"gives {wrong} wrong results")

    def check(self, seed: int) -> tuple[str, str]:
        """The verdict, and its cause."""
        kernel, faults = random_kernel(seed, self.args.mode != "simulate", self.args.steps, self.args.elements), []
        with tempfile.TemporaryDirectory() as folder:
            for side in ("rules", "stock"):
                try:
                    self.check_side(seed, kernel, Path(folder, side))
                    break
                except Fault as fault:
                    faults.append(f"{side} {fault}")
                except Unsupported as instruction:
                    return ("finding", faults[0]) if faults else ("not simulated", str(instruction))
            if faults and self.args.keep:
                shutil.copytree(folder, self.args.keep / str(seed), dirs_exist_ok=True)
        return ("fine", "finding", "stock shares the fault")[len(faults)], "; ".join(faults)


def check_all(seeds: range, args: argparse.Namespace, deadline: float) -> collections.Counter[str]:
    checker, verdicts = Checker(args), collections.Counter[str]()
    for seed in seeds:
        if time.monotonic() > deadline:
            break
        verdict, cause = checker.check(seed)
        verdicts[verdict] += 1
        if verdict != "fine":
            print(f"seed {seed}: {verdict}: {cause}", flush=True)
    for process in (checker.stock, checker.rules, checker.device):
        process.close()
    return verdicts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "mode",
        choices=["gpu", "simulate", "lower"],
        help="run on an NVIDIA GPU; simulate the PTX of integer kernels; or only compile to LLVM IR",
    )
    parser.add_argument("target", nargs="+", help="such as cuda:90 or hip:gfx942; several take turns")
    parser.add_argument("--rules", action="append", help="each runs where it says; the default is triton/fast")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--steps", type=int, default=7, help="the most ops that a kernel is built of")
    parser.add_argument("--elements", type=int, default=2048, help="the size of the largest tensors")
    parser.add_argument("--ctas", type=int, default=1, help="blocks in a cluster, for `lower`")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=float("inf"), help="start no kernel after this time")
    parser.add_argument("--keep", type=Path, help="a folder for each faulty kernel's source and IR")
    args = parser.parse_args()
    # A kernel is too small for the compiler's threads to pay.
    os.environ.update(TRITON_DISABLE_LINE_INFO="1", TRITON_DEFAULT_FP_FUSION="1", MLIR_DISABLE_MULTITHREADING="1")
    deadline, end = time.monotonic() + args.seconds, args.first + args.count
    with ProcessPoolExecutor(args.jobs, FORK) as pool:
        shares = [range(args.first + job, end, args.jobs) for job in range(args.jobs)]
        jobs = [pool.submit(check_all, seeds, args, deadline) for seeds in shares]
        verdicts = sum((job.result() for job in jobs), collections.Counter())
    print(f"Triton {triton.__version__}, {args.mode} {' '.join(args.target)}: {dict(verdicts)}")
    # A run in which most kernels fail on both sides has tested little.
    return int(verdicts["finding"] > 0 or verdicts["fine"] < 0.7 * verdicts.total())


if __name__ == "__main__":
    raise SystemExit(main())
