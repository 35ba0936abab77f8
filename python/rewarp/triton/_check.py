"""`python -m rewarp.triton check`."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from rewarp._command import executable
from rewarp.triton import _flags

TROUBLE = 2
# Each kernel is compiled afresh, in the one process that writes the dump.
ENVIRONMENT = {
    "TRITON_ALWAYS_COMPILE": "1",
    "TORCHINDUCTOR_COMPILE_THREADS": "1",
    "TORCHINDUCTOR_FORCE_DISABLE_CACHES": "1",
}


def _run_quietly(program: list[str], environment: dict[str, str]) -> int:
    """Leaves out the modules that the pipeliner prints to standard error, wherever the dump goes."""
    with subprocess.Popen(program, env=environment, stderr=subprocess.PIPE) as process:
        is_dump = False
        for line in process.stderr or ():
            is_dump |= line.startswith(b"// -----// ")
            if not is_dump and line.strip():
                sys.stderr.buffer.write(line)
                sys.stderr.flush()
            is_dump &= not line.startswith(b"}")
    return process.returncode


def _has_passes(dump: Path) -> bool:
    """The pipeliner writes its own steps there, whichever kernel is asked for."""
    with dump.open("rb") as lines:
        return any(line.startswith(b"// -----// IR Dump") for line in lines)


def main(arguments: Sequence[str]) -> int:
    description = "Runs a program, and checks each of Triton's passes on each kernel that it compiles."
    parser = argparse.ArgumentParser("python -m rewarp.triton check", description=description)
    parser.add_argument("--kernel", metavar="NAME", default="1", help="check only the kernel of this name")
    parser.add_argument("--dump", type=Path, metavar="FILE", help="keep the dump, whose lines the report names")
    args = _flags.parse_with_program(parser, arguments)
    with tempfile.TemporaryDirectory() as folder:
        dump = (args.dump or Path(folder, "passes.dump")).absolute()
        if dump.exists():
            parser.error(f"{args.dump} exists already")
        if not dump.parent.is_dir():
            parser.error(f"there is no folder {dump.parent}")
        environment = os.environ | ENVIRONMENT | {"MLIR_ENABLE_DUMP": args.kernel, "MLIR_DUMP_PATH": str(dump)}
        program = [sys.executable, *["-m"] * args.m, args.program, *args.arguments]
        # A wrong kernel may well be why it fails.
        if status := _run_quietly(program, environment):
            print(f"rewarp: {args.program} ended with status {status}", file=sys.stderr)
        if not dump.exists() or not _has_passes(dump):
            print(f"rewarp: {args.program} compiled no such kernel", file=sys.stderr)
            return TROUBLE
        verdict = subprocess.run([executable(), "equiv", "--passes", dump], check=False).returncode
        return verdict or (TROUBLE if status else 0)
