"""Compiles a folder of kernels with Triton's remove-layout-conversions and with `triton/layouts`.

usage: layout_scores.py VERSION/TARGET, under the Python that has that Triton.

Prints each kernel's static counts, and fails if the totals miss their goals. $SHARED is the folder
with the corpus and its scorer, and $REWARP the command.
"""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path


def meets_goals(folder: str, totals: dict[str, int]) -> bool:
    if folder == "3.9/cuda-90":
        fewer_barriers = totals["barriers"] <= 0.92 * totals["barriers_stock"]
        return totals["better"] >= 10 and totals["worse"] <= 2 and fewer_barriers
    return totals["better"] >= max(3, 2 * totals["worse"])


def main() -> int:
    folder, shared = sys.argv[1], Path(os.environ["SHARED"])
    command = shlex.join([os.environ["REWARP"], "opt", "--rules", "triton/layouts"])
    scorer = [sys.executable, shared / "tools/score_layouts.py", shared / "corpus/triton" / folder]
    done = subprocess.run([*scorer, "--command", command], stdout=subprocess.PIPE, text=True, check=False)
    print(done.stdout, end="")
    return done.returncode or int(not meets_goals(folder, json.loads(done.stdout.splitlines()[-1])))


if __name__ == "__main__":
    raise SystemExit(main())
