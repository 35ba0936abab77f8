"""`.pdll` files under rewarp and under LLVM: the corpus, its invalid files, and generated rule sets.

usage: differential.py [--all] [--from SEED]
"""

from __future__ import annotations

import argparse
import difflib
import itertools
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from programs import Program
from rule_sets import RuleSet

REWARP = os.environ["REWARP"]
SHARED = Path(os.environ["SHARED"])
# From Debian's libmlir-22-dev.
TD_FOLDER = Path(shutil.which("mlir-pdll") or sys.exit("mlir-pdll is not on PATH")).resolve().parent.parent / "include"
SAMPLE, ALL = 25, 200


def run(*command: str | Path, text: str | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


def normal(ir: str) -> str:
    """As MLIR prints it, which drops the names."""
    done = run(
        "mlir-opt", "--allow-unregistered-dialect", "--mlir-print-op-generic", "--mlir-print-local-scope", text=ir
    )
    return done.stdout.strip() + done.stderr


def difference(rules: Path, input_: Path, expected: str) -> str:
    ours = run(REWARP, "opt", input_, "--rules", rules, "--generic")
    if ours.returncode:
        return ours.stderr
    lines = expected.strip().splitlines(), normal(ours.stdout).splitlines()
    return "\n".join(difflib.unified_diff(*lines, "LLVM", "rewarp", lineterm="", n=1))


def corpus() -> list[str]:
    cases = sorted(path.parent for path in (SHARED / "corpus/pdll").glob("*/rules.pdll"))
    expected = {case: normal((case / "expected.mlir").read_text()) for case in cases}
    found = {case: difference(case / "rules.pdll", case / "input.mlir", expected[case]) for case in cases}
    faults = [f"{case.name}:\n{text}" for case, text in found.items() if text]
    print(f"corpus: {len(cases) - len(faults)} of {len(cases)} cases match")
    return faults if cases else ["the corpus is empty"]


def invalid() -> list[str]:
    texts = {path: path.read_text() for path in sorted((SHARED / "corpus/pdll/invalid").glob("*.pdll"))}
    files = {path: text for path, text in texts.items() if "superset" not in text}
    faults = []
    for path, text in files.items():
        done = run(REWARP, "check", path)
        line = re.findall(r"Line (\d+)", text)[0]
        if done.returncode != 1 or re.findall(r"Error: .*\n.*\.pdll:(\d+):", done.stderr)[:1] != [line]:
            faults.append(f"{path.name} is not rejected at line {line}:\n{done.stderr}")
    print(f"invalid: {len(files) - len(faults)} of {len(files)} files are rejected at their line")
    return faults


def generated(first_seed: int, wanted: int, folder: Path) -> list[str]:
    """Only LLVM decides which sets count: those that it runs to valid IR, and that change more than dead ops."""
    rules, input_ = folder / "rules.pdll", folder / "input.mlir"
    skipped: Counter[str] = Counter()
    faults, compared = [], 0
    for seed in itertools.count(first_seed):
        if compared == wanted or skipped.total() > 20 + wanted:
            break
        random = Random(seed)
        program = Program(random)
        rules.write_text(RuleSet(random, program).text())
        input_.write_text(program.text())
        theirs = run(SHARED / "tools/pdll_oracle.sh", rules, input_, "-I", TD_FOLDER)
        if theirs.returncode:
            skipped["LLVM rejects the rules" if theirs.returncode == 1 else "LLVM fails on the result"] += 1
        elif not fires(program, theirs.stdout):
            skipped["nothing shows that a rule fired"] += 1
        else:
            compared += 1
            if text := difference(rules, input_, theirs.stdout):
                faults.append(f"seed {seed}:\n{rules.read_text()}\n{input_.read_text()}\n{text}")
    print(f"generated: {compared - len(faults)} of {compared} rule sets that fire agree; left out: {dict(skipped)}")
    return faults + ["too few rule sets count"] * (compared < wanted)


def fires(program: Program, output: str) -> bool:
    """The driver on its own neither builds an op nor erases an undeclared one."""
    before = Counter(op.name for op in program.ops())
    after = Counter(re.findall(r'"((?:ex|new|arith|math|tensor)\.[a-z_.]+)"\(', output))
    return bool(after - before) or any(name.startswith("ex.") for name in before - after)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--all", action="store_true")
    parser.add_argument("--from", dest="first_seed", type=int, default=0)
    options = parser.parse_args()
    if not (TD_FOLDER / "mlir/Dialect/Arith/IR/ArithOps.td").exists():
        sys.exit(f"MLIR's .td files are not in {TD_FOLDER}: install libmlir-22-dev")
    with tempfile.TemporaryDirectory() as folder:
        faults = corpus() + invalid() + generated(options.first_seed, ALL if options.all else SAMPLE, Path(folder))
    sys.exit("\n\n".join(faults) or None)


if __name__ == "__main__":
    main()
