"""Compares `rewarp layout` with rows of ground truth, and fails below the promised agreement.

    agreement.py bases|conversions|classes|random-classes|times FILE...
"""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

Row = dict[str, Any]
LEVELS = ("register", "lane", "warp", "block")
# The share of each target's rows that must agree. The instruction counts are reported only.
# A target with fewer rows is only judged together with the others.
ENOUGH_ROWS = 20
LEAST = {"kind": 0.98, "shared_bytes": 0.9, "barriers": 0.9, "shuffles": 0, "shared_stores": 0, "shared_loads": 0}


def ask(*arguments: str) -> Row:
    command = [os.environ["REWARP"], "layout", "--json", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return dict(json.loads(done.stdout)) if done.returncode == 0 else defaultdict(lambda: done.stderr)


def convert(row: Row) -> Row:
    return ask(row["src"], "--to", row["dst"], "--target", row["target"])


def bases(rows: list[Row]) -> bool:
    wrong = 0
    for row in rows:
        ours = ask(row["type"])
        if any(ours[level] != row.get(level, []) for level in LEVELS):
            wrong += 1
            print(f"{row}\n  but we say {[ours[level] for level in LEVELS]}")
    print(f"bases: {len(rows) - wrong} of {len(rows)} equal")
    return wrong == 0


def agree(pairs: list[tuple[Row, Row]], least: dict[str, float]) -> bool:
    """Prints, for each target, the share of rows in which Triton's value and ours are equal."""
    good = True
    for target in sorted({row["target"] for row, _ in pairs}):
        own = [(row, ours) for row, ours in pairs if row["target"] == target]
        shares = {key: statistics.mean(row[key] == ours[key] for row, ours in own) for key in least}
        print(f"{target}, {len(own)} rows: " + ", ".join(f"{key} {share:.1%}" for key, share in shares.items()))
        good &= len(own) < ENOUGH_ROWS or all(shares[key] >= least[key] for key in least)
    return good and all(statistics.mean(row[key] == ours[key] for row, ours in pairs) >= least[key] for key in least)


def ranks(values: list[float]) -> list[float]:
    ordered = sorted(values)
    return [ordered.index(value) + ordered.count(value) / 2 for value in values]


def times(rows: list[Row]) -> bool:
    measured, ours = [row["ns"] for row in rows], [convert(row)["ns"] for row in rows]
    spearman = statistics.correlation(ranks(measured), ranks(ours))
    error = statistics.median(abs(a - b) / max(a, 10) for a, b in zip(measured, ours, strict=False))
    print(f"times, {len(rows)} rows: Spearman {spearman:.3f}, median error {error:.1%}")
    return spearman >= 0.9 and error <= 0.2


def check(what: str, rows: list[Row]) -> bool:
    if what in ("bases", "times"):
        return bases(rows) if what == "bases" else times(rows)
    least = {"conversions": LEAST, "classes": {"kind": 1.0}, "random-classes": {"kind": 0.95}}[what]
    return agree([(row, convert(row)) for row in rows], least)


if __name__ == "__main__":
    lines = [line for name in sys.argv[2:] for line in Path(name).read_text().splitlines()]
    sys.exit(not (lines and check(sys.argv[1], [json.loads(line) for line in lines])))
