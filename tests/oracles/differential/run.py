"""Compiles random kernels with the installed Triton and rewarp's rules, and compares what they compute with NumPy.

A kernel that is wrong, fails to compile or needs too much shared memory is compiled again as stock. If stock has no
such fault, that is a finding, and the exit status is 1.
"""

from __future__ import annotations

import argparse
import collections
import multiprocessing
import os
import pickle
import re
import runpy
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import gpu
import rewarp.triton
import triton
from ptx_simulator import Unsupported, simulate
from random_kernels import SIGNATURE, TRIPS, Kernel, random_kernel
from reference import Memory, expected_buffers
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, make_backend
from triton.runtime.cache import triton_key

COMPILE_SECONDS = 120
SHARED_LIMITS = {"cuda:80": 166912, "cuda:90": 232448, "cuda:100": 232448, "hip:gfx950": 163840, "hip:gfx1250": 327680}
SMALLEST_SHARED_LIMIT = 65536
MEMORY = Memory()


class Fault(Exception):
    """What went wrong with one side."""


class Compiled(NamedTuple):
    code: Any
    warps: int
    shared: int


def gpu_target(name: str) -> GPUTarget:
    vendor, arch = name.split(":")
    return GPUTarget(vendor, int(arch) if vendor == "cuda" else arch, 64 if arch.startswith("gfx9") else 32)


def isolated(action: Callable[[], Compiled]) -> Compiled:
    """In a child process, since a failed assertion in Triton ends the one that it runs in."""
    with tempfile.TemporaryFile() as result, tempfile.TemporaryFile("w+", errors="replace") as errors:
        if (child := os.fork()) == 0:
            os.dup2(errors.fileno(), sys.stderr.fileno())
            signal.alarm(COMPILE_SECONDS)
            try:
                pickle.dump(action(), result)
                result.flush()
            except Exception as error:  # noqa: BLE001
                print("error:", *str(error).strip().splitlines()[-3:], file=sys.stderr, flush=True)
                os._exit(1)
            os._exit(0)
        status = os.waitpid(child, 0)[1]
        result.seek(0), errors.seek(0)
        if status == 0:
            return pickle.load(result)
        cause = re.search(r"(error|ERROR|Assertion).{0,300}", errors.read())
        raise Fault(f"does not compile: {cause[0] if cause else f'status {status}'}")


def compile_kernel(kernel: Kernel, target: str, args: argparse.Namespace, folder: Path) -> Compiled:
    """Goes through Triton's stages as far as the mode needs."""
    path = folder / "kernel.py"
    path.write_text(f"import triton.language as tl\nfrom triton import jit\n\n{kernel.source}")
    aligned = {(index,): [["tt.divisibility", 16]] for index, kind in enumerate(SIGNATURE.values()) if kind[0] == "*"}
    source = ASTSource(runpy.run_path(str(path))["kernel"], SIGNATURE, {}, aligned)
    backend = make_backend(gpu_target(target))
    options = backend.parse_options({"num_warps": kernel.warps, "num_stages": kernel.stages, "num_ctas": args.ctas})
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


class Device:
    """Launches from a process of its own, which is replaced when a fault has spoilt its CUDA context."""

    pool: ProcessPoolExecutor | None = None

    @classmethod
    def launch(cls, compiled: Compiled) -> Any:
        cls.pool = cls.pool or ProcessPoolExecutor(1, multiprocessing.get_context("fork"))
        try:
            return cls.pool.submit(gpu.launch, *compiled, MEMORY.offsets, TRIPS, MEMORY.initial).result()
        except RuntimeError as error:
            cls.stop()
            raise Fault(str(error)) from error

    @classmethod
    def stop(cls) -> None:
        if cls.pool:
            cls.pool.shutdown()
        cls.pool = None


def check_side(seed: int, kernel: Kernel, args: argparse.Namespace, folder: Path) -> None:
    """Raises `Fault`."""
    target = args.target[seed % len(args.target)]
    folder.mkdir()
    compiled = isolated(lambda: compile_kernel(kernel, target, args, folder))
    if compiled.shared > SHARED_LIMITS.get(target, SMALLEST_SHARED_LIMIT):
        raise Fault(f"needs {compiled.shared} bytes of shared memory")
    if args.mode == "lower":
        return
    if args.mode == "gpu":
        final = Device.launch(compiled)
    else:
        final = MEMORY.initial.copy()
        try:
            simulate(compiled.code, compiled.warps, [*MEMORY.offsets, TRIPS], final, backwards=seed % 4 > 1)
        except IndexError as error:
            raise Fault("accesses memory out of bounds") from error
    if wrong := MEMORY.count_wrong(final, expected_buffers(kernel.source)):
        raise Fault(f"gives {wrong} wrong results")


def check(seed: int, args: argparse.Namespace) -> tuple[str, str]:
    """The verdict, and its cause."""
    kernel, faults = random_kernel(seed, args.mode != "simulate", args.steps), []
    with tempfile.TemporaryDirectory() as folder:
        for side in ("rules", "stock"):
            try:
                if side == "stock":
                    rewarp.triton.uninstall()
                check_side(seed, kernel, args, Path(folder, side))
                break
            except Fault as fault:
                faults.append(f"{side} {fault}")
            except Unsupported as instruction:
                if not faults:
                    return "not simulated", str(instruction)
            finally:
                if side == "stock":
                    install(args)
        if len(faults) == 1 and args.keep:
            args.keep.mkdir(parents=True, exist_ok=True)
            os.rename(folder, args.keep / str(seed))
    return ("fine", "finding", "stock shares the fault")[len(faults)], "; ".join(faults)


def install(args: argparse.Namespace) -> None:
    rewarp.triton.install(args.rules or ["triton/layouts"], replace="remove_layout_conversions", strict=True)


def work(seeds: range, args: argparse.Namespace, deadline: float) -> collections.Counter[str]:
    verdicts: collections.Counter[str] = collections.Counter()
    install(args)
    for seed in seeds:
        if time.monotonic() > deadline:
            break
        verdict, cause = check(seed, args)
        verdicts[verdict] += 1
        if verdict != "fine":
            print(f"seed {seed}: {verdict}: {cause}", flush=True)
    Device.stop()
    return verdicts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "mode",
        choices=["gpu", "simulate", "lower"],
        help="run on an NVIDIA GPU; simulate the PTX of integer kernels; or only compile to LLVM IR",
    )
    parser.add_argument("target", nargs="+", help="such as cuda:90 or hip:gfx942; several take turns")
    parser.add_argument("--rules", action="append", help="to run in place of remove_layout_conversions")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--steps", type=int, default=7, help="the most ops that a kernel is built of")
    parser.add_argument("--ctas", type=int, default=1, help="blocks in a cluster, for `lower`")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=float("inf"), help="start no kernel after this time")
    parser.add_argument("--keep", type=Path, help="a folder for each finding's source and IR")
    args = parser.parse_args()
    os.environ["TRITON_DISABLE_LINE_INFO"] = "1"
    triton_key()  # It hashes all of Triton, so the children had better inherit it.
    deadline, end = time.monotonic() + args.seconds, args.first + args.count
    with ProcessPoolExecutor(args.jobs, multiprocessing.get_context("fork")) as pool:
        jobs = [pool.submit(work, range(args.first + job, end, args.jobs), args, deadline) for job in range(args.jobs)]
        verdicts = sum((job.result() for job in jobs), collections.Counter())
    print(f"Triton {triton.__version__}, {args.mode} {' '.join(args.target)}: {dict(verdicts)}")
    # A run in which most kernels fail on both sides has tested little.
    return int(verdicts["finding"] > 0 or verdicts["fine"] < 0.7 * verdicts.total())


if __name__ == "__main__":
    raise SystemExit(main())
