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
        environment = os.environ | ENVIRONMENT | {"MLIR_ENABLE_DUMP": args.kernel, "MLIR_DUMP_PATH": str(dump)}
        program = [sys.executable, *["-m"] * args.m, args.program, *args.arguments]
        # A wrong kernel may well be why it fails.
        if status := subprocess.run(program, env=environment, check=False).returncode:
            print(f"rewarp: {args.program} ended with status {status}", file=sys.stderr)
        if not dump.exists() or not dump.stat().st_size:
            print(f"rewarp: {args.program} compiled no such kernel", file=sys.stderr)
            return TROUBLE
        return subprocess.run([executable(), "equiv", "--passes", dump], check=False).returncode
