"""Compiles a folder of kernels with Triton's remove-layout-conversions and with `triton/layouts`.

usage: layout_scores.py VERSION/TARGET, under the Python that has that Triton.

Prints each kernel's static counts, and fails if the totals fall short of the table in docs/packs/triton.md.
$SHARED is the folder with the corpus and its scorer, and $REWARP the command.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs/packs/triton.md"
# How far a run may fall short of the page: a kernel near a threshold may move, and barriers by this share.
KERNELS_SLACK, BARRIERS_SLACK = 1, 0.02


def shortfalls(folder: str, totals: dict[str, int]) -> list[str]:
    version, target = folder.split("/")
    start = re.escape(f"| {version}, `{target.replace('-', ':')}` |")
    row = re.search(start + r" \d+ \| (\d+) \| (\d+) \| \d+ → (\d+) \|", PAGE.read_text(encoding="utf-8"))
    if row is None:
        return [f"{PAGE.name} has no row for {folder}"]
    better, worse, barriers = map(int, row.groups())
    met = {
        "better": (better, totals["better"] >= better - KERNELS_SLACK),
        "worse": (worse, totals["worse"] <= worse + KERNELS_SLACK),
        "barriers": (barriers, totals["barriers"] <= barriers * (1 + BARRIERS_SLACK)),
    }
    return [f"{name}: {totals[name]}, where {PAGE.name} says {stated}" for name, (stated, ok) in met.items() if not ok]


def main() -> int:
    folder, shared = sys.argv[1], Path(os.environ["SHARED"])
    command = shlex.join([os.environ["REWARP"], "opt", "--rules", "triton/layouts"])
    scorer = [sys.executable, shared / "tools/score_layouts.py", shared / "corpus/triton" / folder]
    done = subprocess.run([*scorer, "--command", command], stdout=subprocess.PIPE, text=True, check=False)
    print(done.stdout, end="")
    if done.returncode:
        return done.returncode
    missed = shortfalls(folder, json.loads(done.stdout.splitlines()[-1]))
    for line in missed:
        print(line, file=sys.stderr)
    return int(bool(missed))


if __name__ == "__main__":
    raise SystemExit(main())
