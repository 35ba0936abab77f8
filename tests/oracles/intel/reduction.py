"""Compares `intel/reduction` with Intel's pass, on its corpus and on random DPAS layouts.

    reduction.py EVERY COUNT
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

SHARED = Path(os.environ["SHARED"])
sys.path.append(str(SHARED / "tools"))
import xpu_oracle as oracle  # type: ignore[import-not-found]

COMPARED = ("block_writes", "shuffles", "barriers")


def rewarp(*arguments: str, text: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run([os.environ["REWARP"], *arguments], input=text, capture_output=True, text=True, check=False)


def rewrite(text: str, *flags: str) -> str:
    done = rewarp("opt", *flags, text=text)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def is_same(before: str, after: str) -> bool:
    with tempfile.NamedTemporaryFile("w", suffix=".ttgir") as file:
        file.write(before)
        file.flush()
        return rewarp("equiv", file.name, "-", text=after).returncode == 0


def are_whole(text: str) -> list[bool]:
    """For each reduction in order, whether it has rank 2, as one that was not split has."""
    return [shape.count("x") == 2 for shape in re.findall(r"^\s*\}\) : \(tensor<((?:\d+x)+)", text, re.MULTILINE)]


def faults(before: str, theirs: str | None) -> list[str]:
    ours = rewrite(before, "--rules", "intel/reduction", "--set", "guard=false")
    counts = oracle.counts(oracle.lower(ours))
    results = {
        "the result": ours,
        "the result after triton/layouts": rewrite(ours, "--rules", "triton/layouts"),
        "the result after canonicalize": oracle.transform(ours, ["canonicalize"]),
    }
    found = [f"{name} is not the same" for name, text in results.items() if not is_same(before, oracle.transform(text))]
    if theirs is None:
        return found + ["it was not rewritten"] * any(are_whole(ours))
    if are_whole(ours) != are_whole(theirs):
        found.append("other reductions were rewritten than by Intel's pass")
    stock = oracle.counts(oracle.lower(theirs))
    return found + [f"{key}: {counts[key]}, against Intel's {stock[key]}" for key in COMPARED if counts[key] > stock[key]]


def random_module(rng: Random) -> str:
    warps, cluster = [rng.choice([1, 2, 4]) for _ in range(2)], [rng.choice([2, 4, 8, 16]), rng.choice([1, 2, 4])]
    rows, columns = 8 * cluster[0] * warps[0], 16 * cluster[1] * warps[1] * rng.choice([1, 2])
    element, combine = rng.choice([("f32", "addf"), ("f32", "maxnumf"), ("f16", "minimumf"), ("i32", "xori"), ("i32", "addi")])
    source, result = f"tensor<{rows}x{columns}x{element}, #mma>", f"tensor<{rows}x{element}, #ttg.slice<{{dim = 1, parent = #mma}}>>"
    return f"""#mma = #ttig.dpas<{{repeatCount = 8, systolicDepth = 8, executionSize = 16, opsPerChan = 2,
      threadsPerWarp = 16, warpsPerCTA = {warps}, repCluster = {cluster}}}>
    module attributes {{ttig.min_sg_size = 16 : i32, ttig.support_dpas, "ttg.num-ctas" = 1 : i32,
      "ttg.num-warps" = {warps[0] * warps[1]} : i32, ttg.target = "xpu", "ttg.threads-per-warp" = 16 : i32}} {{
      tt.func private @f(%x: {source}) -> {result} {{
        %y = "tt.reduce"(%x) <{{axis = 1 : i32}}> ({{
        ^bb0(%a: {element}, %b: {element}):
          %c = arith.{combine} %a, %b : {element}
          tt.reduce.return %c : {element}
        }}) : ({source}) -> {result}
        tt.return %y : {result}
      }}
    }}"""


def main(every: str, count: str) -> int:
    cases: dict[str, tuple[str, str | None]] = {
        path.name: (path.read_text(), Path(str(path).replace(".before.", ".after.")).read_text())
        for path in sorted((SHARED / "corpus/intel").glob("*.before.ttgir"))[:: int(every)]
    }
    cases |= {f"seed {seed}": (random_module(Random(seed)), None) for seed in range(int(count))}
    failed = 0
    for name, case in cases.items():
        found = faults(*case)
        failed += bool(found)
        print(f"{name}: {'; '.join(found) or 'ok'}", flush=True)
    print(f"intel/reduction: {len(cases) - failed} of {len(cases)} modules agree")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
