"""What the checks of `rewarp equiv` share: running it, and writing numbers as MLIR."""

from __future__ import annotations

import os
import struct
import subprocess
import tempfile
from pathlib import Path

SAME, DIFFERENT, UNDECIDED = 0, 1, 3
SHARED = Path(os.environ["SHARED"])


def equiv_files(a: Path, b: Path) -> tuple[int, str]:
    """The exit status and the report."""
    done = subprocess.run([os.environ["REWARP"], "equiv", a, b], capture_output=True, text=True, check=False)
    return done.returncode, (done.stdout + done.stderr).strip()


def equiv(a: str, b: str) -> tuple[int, str]:
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "a.mlir"), Path(folder, "b.mlir")
        for path, text in zip(paths, (a, b)):
            path.write_text(text)
        return equiv_files(*paths)


def disagreement(program: str, answers: str) -> str | None:
    """`answers` holds another implementation's results as constants.

    As the first file, they leave the interpreter no room: poison or undefined behaviour differs.
    """
    status, report = equiv(answers, program)
    return None if status == SAME else report


def float_literal(value: float, type_: str) -> str:
    """Hexadecimal, so that every bit and NaN can be written."""
    if type_ == "bf16":
        return "0x" + struct.pack(">f", value)[:2].hex()
    return "0x" + struct.pack({"f16": ">e", "f32": ">f", "f64": ">d"}[type_], value).hex()
