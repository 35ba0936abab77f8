"""Scores the packs' weights, and `rewarp cost`, on workloads that had no say in them.

    left_out.py TIMES.jsonl VARIANT...

TIMES.jsonl comes from the corpus's replay.py, run with KEEP_IR naming stock and every variant. Each workload is scored
under the VARIANT that is fastest on all the others. $REWARP is the command.
"""

from __future__ import annotations

import itertools
import json
import lzma
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Row = dict[str, Any]
NOTICEABLE = 1.05


def workload(row: Row) -> str:
    return str(row["name"].split(".")[0])


def ratio(row: Row, variant: str) -> float:
    return float(row["sides"][variant]["us"] / row["sides"]["stock"]["us"])


def score_left_out(rows: list[Row], variants: list[str]) -> None:
    def best_without(name: str) -> str:
        others = [row for row in rows if workload(row) != name]
        return min(variants, key=lambda variant: statistics.geometric_mean(ratio(row, variant) for row in others))

    chosen = {name: best_without(name) for name in set(map(workload, rows))}
    ratios = [ratio(row, chosen[workload(row)]) for row in rows]
    weights = [row["sides"]["stock"]["us"] * row["launches"] for row in rows]
    print(
        f"{len(rows)} kernels: geometric mean {statistics.geometric_mean(ratios):.4f},"
        f" sum {statistics.fmean(ratios, weights):.3f}, {sum(own > NOTICEABLE for own in ratios)} over 5% slower,"
        f" worst {max(ratios):.2f}"
    )


def score_cost(rows: list[Row], kept: dict[str, dict[str, str]]) -> None:
    """Of two versions of a kernel whose times differ noticeably, is the faster one priced lower?"""
    pairs = []
    for row in rows:
        times = {texts[row["name"]]: row["sides"][variant]["us"] for variant, texts in kept.items()}
        pairs += [(a, b) for a, b in itertools.permutations(times, 2) if times[b] > NOTICEABLE * times[a]]
    with tempfile.TemporaryDirectory() as folder:
        paths = {text: Path(folder, f"{index}.ttgir") for index, text in enumerate(set(itertools.chain(*pairs)))}
        for text, path in paths.items():
            path.write_text(text)
        answer = subprocess.check_output([os.environ["REWARP"], "cost", "--json", "--triton-version=3.6", folder])
    ns = {Path(kernel["file"]): kernel["ns"] for kernel in json.loads(answer)["kernels"]}
    print(f"cost picks the faster in {sum(ns[paths[a]] < ns[paths[b]] for a, b in pairs)} of {len(pairs)} pairs")


if __name__ == "__main__":
    timed = [row for row in map(json.loads, Path(sys.argv[1]).read_text().splitlines()) if "sides" in row]
    score_left_out(timed, sys.argv[2:])
    score_cost(timed, json.loads(lzma.decompress(Path(sys.argv[1] + ".ir.xz").read_bytes())))
