"""`python -m rewarp.triton tune`."""

from __future__ import annotations

import argparse
import contextlib
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from rewarp._command import RewarpError
from rewarp.triton import _flags
from rewarp.triton._rules import RuleSet
from rewarp.triton._setup import matches
from rewarp.triton._tune import launches, report
from rewarp.triton._tune.session import Gpu, Session, Settings

DEFAULT_RULES = "triton/fast"
FINDING, TROUBLE, INTERRUPTED = 1, 2, 130


def _positive(text: str) -> float:
    if not float(text) > 0:
        raise argparse.ArgumentTypeError(f"expected a positive number, not {text}")
    return float(text)


def parser_for(program: str, description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(program, description=description)
    parser.add_argument("--out", required=True, type=Path, metavar="FILE", help="the tuned file to write or add to")
    _flags.add_rules(parser)
    parser.add_argument("--fixed-warps", action="store_true", help="keep each kernel's number of warps")
    parser.add_argument("--jobs", type=_positive, default=os.cpu_count() or 1, metavar="N", help="compile N at once")
    parser.add_argument("--compile-seconds", type=_positive, default=20, metavar="S", help="drop slower candidates")
    parser.add_argument("--minutes", type=_positive, default=math.inf, metavar="M", help="then start no more kernels")
    return parser


def tune(args: argparse.Namespace, records: Callable[[], Sequence[Path]]) -> int:
    """Gives the exit status. `records` is called once all that can be checked beforehand has been."""
    os.environ.pop(_flags.VARIABLE, None)  # Candidates are compared with stock.
    try:
        if not args.out.absolute().parent.is_dir():
            raise RewarpError(f"cannot write {args.out}: there is no such folder")
        rules = RuleSet(args.rules or DEFAULT_RULES, dict(args.set), args.replace, args.after)
        jobs = math.ceil(args.jobs)
        settings = Settings(args.out.absolute(), rules, not args.fixed_warps, jobs, args.compile_seconds, args.minutes)
        with contextlib.closing(Gpu()) as gpu:
            session = Session(settings, gpu)
            kernels = [kernel for kernel in launches.read(records(), gpu.target) if matches(kernel.name, args.kernel)]
            try:
                session.tune(kernels)
            finally:
                report.progress("", lasting=False)
                print(report.table(session.finished))
    except (RewarpError, ValueError, OSError) as error:
        report.note(str(error))
        return TROUBLE
    except KeyboardInterrupt:
        report.note("interrupted; the same command goes on with the kernels that are left")
        return INTERRUPTED
    return FINDING if session.found_miscompile else 0


def main(arguments: Sequence[str]) -> int:
    parser = parser_for("python -m rewarp.triton tune", "Runs a program, and picks its kernels' rules by measurement.")
    args = _flags.parse_with_program(parser, arguments)
    with tempfile.TemporaryDirectory(prefix="rewarp-launches-") as folder:

        def record() -> list[Path]:
            # In a process of its own, which gives back the GPU's memory as it ends.
            program = [*["-m"] * args.m, "--", args.program, *args.arguments]
            command = [sys.executable, "-m", "rewarp.triton", f"--record={folder}", *program]
            if status := subprocess.run(command, check=False).returncode:
                raise RewarpError(f"{args.program} ended with status {status}, so nothing was tuned")
            return sorted(Path(folder).glob("*.jsonl"))

        return tune(args, record)
