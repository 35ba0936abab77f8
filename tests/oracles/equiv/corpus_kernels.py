"""Runs `equiv` on the corpus's kernels: against Triton's own pass, and against mutants."""

from __future__ import annotations

import argparse
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from harness import DIFFERENT, SAME, SHARED, UNDECIDED, equiv, equiv_files

CORPUS = SHARED / "corpus"
SWAPS = {
    "addi": "subi",
    "subi": "addi",
    "muli": "addi",
    "divsi": "remsi",
    "remsi": "divsi",
    "andi": "ori",
    "ori": "andi",
    "xori": "andi",
    "addf": "subf",
    "subf": "addf",
    "mulf": "addf",
    "divf": "mulf",
    "maxnumf": "minnumf",
    "minsi": "maxsi",
    "maxsi": "minsi",
    "shli": "shrui",
    "shrui": "shli",
    "shrsi": "shli",
    "exp": "exp2",
    "exp2": "exp",
    "log": "log2",
    "log2": "log",
    "rsqrt": "sqrt",
    "slt": "sge",
    "sge": "slt",
    "sgt": "sle",
    "sle": "sgt",
    "eq": "ne",
    "ne": "eq",
    "olt": "oge",
    "ogt": "ole",
    "oeq": "une",
    "une": "oeq",
}
VALUE = r"%[\w#.-]+"


def mutations(line: str) -> list[str]:
    """Each well-typed way to change this line's one op."""
    changed = [
        re.sub(r"(?<=arith\.)\w+|(?<=math\.)\w+", lambda m: SWAPS.get(m[0], m[0]), line, count=1),
        re.sub(r"(?<=arith\.cmp[if] )\w+", lambda m: SWAPS.get(m[0], m[0]), line),
        re.sub(rf"(arith\.(?:sub[if]|divf|divsi|remsi|select {VALUE},) )({VALUE}), ({VALUE})", r"\1\3, \2", line),
        re.sub(r"(arith\.constant (?:dense<)?)(-?\d+)(?=>? :)", lambda m: f"{m[1]}{int(m[2]) + 1}", line),
        re.sub(r"(arith\.constant (?:dense<)?)(-?\d\.[\de+E-]+)", lambda m: f"{m[1]}{float(m[2]) + 1:e}", line),
        re.sub(rf"(tt\.load {VALUE})(, {VALUE})+|(tt\.store {VALUE}, {VALUE}), {VALUE}", r"\1\3", line),
        re.sub(r"get_program_id ([xyz])", lambda m: f"get_program_id {'y' if m[1] == 'x' else 'x'}", line),
    ]
    return [mutant for mutant in changed if mutant != line]


def lines_that_reach_a_store(lines: list[str]) -> list[int]:
    """All but those that feed only asserts and assumptions. Names are not scoped, which errs on keeping."""
    kept = {at for at, line in enumerate(lines) if not re.search(r"tt\.assert|llvm\.intr\.assume", line)}
    while True:
        used = {name for at in kept for name in re.findall(r"%[\w.-]+", re.sub(r"^\s*%\S+ = ", "", lines[at]))}
        dead = {
            at
            for at in kept
            if (m := re.match(r"\s*(%[\w.-]+) = (?:arith|math|tt\.(?:splat|broadcast|expand)|ttg\.convert)", lines[at]))
            and m[1] not in used
        }
        if not dead:
            return sorted(kept)
        kept -= dead


def after_triton(kernels: list[Path]) -> Iterator[tuple[Path, str]]:
    for folder, group in groupby(kernels, lambda path: path.parent):
        paths, python = list(group), os.environ["PY36" if folder.parent.name == "3.6" else "PY39"]
        with tempfile.TemporaryDirectory() as out:
            command = [python, SHARED / "tools/triton_oracle.py", "run", "--passes", "remove_layout_conversions"]
            subprocess.run([*command, "--out", out, *paths], check=True)
            yield from ((path, Path(out, path.name).read_text()) for path in paths)


def cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def against_triton(kernels: list[Path]) -> bool:
    verdicts, seconds = Counter[int](), []
    for path, optimized in after_triton(kernels):
        start = cpu_seconds()
        status, report = equiv(path.read_text(), optimized)
        seconds.append(cpu_seconds() - start)
        verdicts[status] += 1
        if status != SAME or "not seen" in report:
            print(f"{path.relative_to(CORPUS)}: {report}")
    print(
        f"against remove_layout_conversions: {verdicts[SAME]} of {len(kernels)} same, {verdicts[UNDECIDED]} undecided,"
        f" {verdicts[DIFFERENT]} different; median {statistics.median(seconds):.2f} s of CPU, longest {max(seconds):.2f} s"
    )
    return verdicts[SAME] >= 0.9 * len(kernels) and verdicts[SAME] + verdicts[UNDECIDED] == len(kernels)


def against_mutants(kernels: list[Path], each: int) -> bool:
    caught = total = 0
    for path in kernels:
        lines = path.read_text().splitlines()
        candidates = [(at, mutant) for at in lines_that_reach_a_store(lines) for mutant in mutations(lines[at])]
        for at, mutant in random.Random(path.name).sample(candidates, min(each, len(candidates))):
            status, report = equiv("\n".join(lines), "\n".join([*lines[:at], mutant, *lines[at + 1 :]]))
            caught, total = caught + (status == DIFFERENT), total + 1
            if status != DIFFERENT:
                print(f"{path.name}:{at + 1}: {mutant.strip().split(' : ')[0]} -> {report.splitlines()[0]}")
    print(f"mutants: {caught} of {total} different ({100 * caught / total:.1f}%)")
    return caught >= 0.9 * total


def intel_reductions(stride: int) -> bool:
    folder = CORPUS / "intel"
    pairs = [(a, a.with_name(a.name.replace("before", "after")), SAME) for a in sorted(folder.glob("*.before.ttgir"))][
        ::stride
    ]
    pairs.append(
        (folder / "rowmax_16x16x32_w1_fp16.before.ttgir", folder / "folded_convert.miscompiled.ttgir", DIFFERENT)
    )
    verdicts = [(b, wanted, *equiv_files(a, b)) for a, b, wanted in pairs]
    missed = [f"{b.name}: {report}" for b, wanted, status, report in verdicts if status != wanted]
    print(*missed, f"Intel: {len(pairs) - len(missed)} of {len(pairs)} verdicts are right", sep="\n")
    return not missed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="every kernel rather than a sample")
    parser.add_argument("--only", choices=["triton", "mutants", "intel"])
    args = parser.parse_args()
    kernels = sorted(CORPUS.glob("triton/*/*/*.coalesced.ttgir"))
    distinct = [path for path in kernels if path.parts[-3:-1] == ("3.9", "cuda-90")]
    checks = {
        "triton": lambda: against_triton(kernels if args.all else kernels[::12]),
        "mutants": lambda: against_mutants(distinct, 10) if args.all else against_mutants(distinct[::2], 2),
        "intel": lambda: intel_reductions(1 if args.all else 4),
    }
    passed = [check() for name, check in checks.items() if args.only in (None, name)]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
