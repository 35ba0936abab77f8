"""Compares `rewarp cost` on the corpus's finished kernels with the counts in their assembly."""

from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

SHARED = Path(os.environ["SHARED"])
sys.path.append(str(SHARED / "tools"))
import triton_oracle as oracle  # type: ignore[import-not-found]

# The share of kernels that must be within a tenth of Triton's count.
LEAST = {"shared_bytes": 0.95, "global_accesses": 0.75}


def counts(path: str) -> dict[str, int]:
    arguments = argparse.Namespace(lower=True, target=None, num_warps=4, num_stages=2)
    return dict(json.loads(oracle.cmd_stats(Path(path), arguments)))


def main(folder: str, every: str) -> int:
    paths = [str(path) for path in sorted((SHARED / "corpus/triton" / folder).glob("*.final.ttgir"))][:: int(every)]
    priced = subprocess.run([os.environ["REWARP"], "cost", "--json", *paths], stdout=subprocess.PIPE, check=True)
    kernels = list(zip(map(counts, paths), json.loads(priced.stdout)["kernels"], strict=True))
    good = True
    for key, least in LEAST.items():
        equal = statistics.mean(theirs[key] == ours[key] for theirs, ours in kernels)
        near = statistics.mean(abs(theirs[key] - ours[key]) <= theirs[key] / 10 for theirs, ours in kernels)
        print(f"{folder}, {len(paths)} kernels: {key} equal in {equal:.0%}, within a tenth in {near:.0%}")
        good &= near >= least
    return int(not good)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
