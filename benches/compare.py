#!/usr/bin/env python3
"""Runs rewarp and its peers in turn, checks rewarp's output, and prints times and ratios.

It needs LLVM 22's mlir-opt and mlir-pdll and GNU time on PATH, Triton 3.9 in this Python or in $PY39,
and the corpus and tools in $SHARED (default ../shared). $REWARP is the binary (default target/release/rewarp).
"""

from __future__ import annotations

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from kernels import STEPS, kernel
from shapes import shape_job

ROOT = Path(__file__).resolve().parents[1]
SHARED = Path(os.environ.get("SHARED", ROOT.parent / "shared"))
REWARP = os.environ.get("REWARP", ROOT / "target/release/rewarp")
PYTHON = os.environ.get("PY39", sys.executable)
TRITON = [PYTHON, SHARED / "tools/triton_oracle.py"]
KERNELS = sorted(SHARED.glob("corpus/triton/3.9/cuda-90/*.coalesced.ttgir"))
MLIR = ["mlir-opt", "--mlir-disable-threading", "--test-pdl-bytecode-pass"]
LAYOUTS = [REWARP, "opt", "--rules", "triton/layouts"]

Command = Sequence[str | Path]


class Row(NamedTuple):
    work: str
    figures: str
    value: float
    bound: float
    unit: str
    at_least: bool = False


class Bench:
    def __init__(self, folder: Path, repeat: int) -> None:
        self.folder, self.repeat = folder, repeat

    def once(self, command: Command, wall: bool = False) -> float:
        start = time.perf_counter()
        with open(self.folder / "stdout", "w") as out:
            process = subprocess.Popen(command, stdout=out)
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"failed: {' '.join(map(str, command))}")
        return 1e3 * (time.perf_counter() - start if wall else usage.ru_utime + usage.ru_stime)

    def times(self, *commands: Command, wall: bool = False) -> list[float]:
        """The median time of each command in ms, of several rounds in which they take turns."""
        rounds = [[self.once(command, wall) for command in commands] for _ in range(self.repeat)]
        return medians(rounds)

    def megabytes(self, command: Command) -> float:
        # A child of this process would start from this one's peak.
        self.once(["time", "-f", "%M", "-o", self.folder / "peak", *command], wall=False)
        return int((self.folder / "peak").read_text()) / 1024

    def identities(self, ops: int, rules: int, shape: str = "funcs") -> tuple[Path, Command]:
        """A folder of arithmetic to simplify, and our command for it, whose output has been checked."""
        case = self.folder / f"{shape}-{ops}-{rules}"
        command = [REWARP, "opt", case / "input.mlir", "--rules", case / "rules.pdll"]
        if not case.exists():
            sizes = ["-n", str(ops), "-k", str(rules), "--shape", shape]
            output([sys.executable, SHARED / "tools/make_bench.py", case, "--generic", *sizes])
            if renamed(output(command)) != renamed(output([REWARP, "opt", case / "expected.mlir"])):
                sys.exit(f"wrong result for {case.name}")
        return case, command


def medians(rounds: Sequence[Sequence[float]]) -> list[float]:
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def output(command: Command) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def renamed(text: str) -> list[str]:
    """Each function, with its values numbered in the order in which they appear."""

    def number(function: str) -> str:
        numbers: dict[str, int] = {}
        return re.sub(r"%\w+", lambda name: f"%{numbers.setdefault(name[0], len(numbers))}", function)

    return [number(function) for function in text.split("func.func")]


def against_mlir(bench: Bench, ops: int) -> Iterator[Row]:
    case, ours = bench.identities(ops, 100)
    bundle = case / "bundle.mlir"
    bundle.write_text(output([SHARED / "tools/pdll_oracle.sh", "--bundle", case / "rules.pdll", case / "input.mlir"]))
    theirs = [*MLIR, bundle]
    us, peer = bench.times(ours, theirs)
    yield Row(f"{ops:,} ops, 100 rules", f"{us:.0f} ms; mlir-opt {peer:.0f} ms", peer / us, 8, "times faster", True)
    us, peer = bench.megabytes(ours), bench.megabytes(theirs)
    yield Row(f"{ops:,} ops, memory", f"{us:.0f} MB; mlir-opt {peer:.0f} MB", us / peer, 0.5, "of its memory")


def many_rules(bench: Bench) -> Iterator[Row]:
    few, many = bench.times(*(bench.identities(100_000, rules)[1] for rules in (10, 1000)))
    yield Row("1,000 rules against 10", f"{many:.0f} ms; {few:.0f} ms", many / few, 1.25, "times the time")


def many_ops(bench: Bench) -> Iterator[Row]:
    for shape in ("funcs", "single", "chain"):
        small, large = bench.times(*(bench.identities(ops, 100, shape)[1] for ops in (100_000, 1_000_000)))
        yield Row(
            f"1M ops against 100k, {shape}", f"{large:.0f} ms; {small:.0f} ms", large / small, 12, "times the time"
        )


def against_triton(bench: Bench) -> Iterator[Row]:
    output([*LAYOUTS, "--out-dir", bench.folder / "layouts", *KERNELS])
    output([*TRITON, "verify", *(bench.folder / "layouts").iterdir()])
    script = [
        "env",
        f"PYTHONPATH={SHARED / 'tools'}",
        "TRITON_DEFAULT_FP_FUSION=1",
        PYTHON,
        ROOT / "benches/triton_pass.py",
    ]
    paths = [*KERNELS, bench.folder / "sort.ttgir"]
    output([*script, "--sort", paths[-1]])
    our_rounds, their_rounds = [], []
    for _ in range(bench.repeat):
        our_rounds.append([bench.once([*LAYOUTS, path]) for path in paths])
        their_rounds.append([float(word) for word in output([*script, *paths]).split()])
    (*ours, our_sort), (*theirs, their_sort) = medians(our_rounds), medians(their_rounds)
    us, peer = sum(ours), sum(theirs)
    yield Row(
        f"layouts, {len(KERNELS)} kernels", f"{us:.0f} ms; Triton {peer:.0f} ms", peer / us, 3, "times faster", True
    )
    ratios = {path.name: us / peer for path, us, peer in zip(KERNELS, ours, theirs, strict=True)}
    worst = max(ratios, key=ratios.__getitem__)
    figures = f"{sum(ratio > 1 for ratio in ratios.values())} are slower; {worst}"
    yield Row("layouts, the worst kernel", figures, ratios[worst], 1, "times the time")
    figures = f"{our_sort:.0f} ms; Triton {their_sort:.0f} ms"
    yield Row("layouts, a sort of 4,096", figures, our_sort / their_sort, 1, "times the time")


def large_kernels(bench: Bench) -> Iterator[Row]:
    for shape in STEPS:
        paths = {steps: bench.folder / f"{shape}-{steps}.ttgir" for steps in (200, 2000)}
        for steps, path in paths.items():
            path.write_text(kernel(shape, steps))
            if output([*LAYOUTS, path]).count("convert_layout") > steps // 4:
                sys.exit(f"conversions are left in {path.name}")
        small, large = bench.times(*([*LAYOUTS, path] for path in paths.values()))
        yield Row(
            f"layouts, 10 times the {shape}", f"{large:.0f} ms; {small:.0f} ms", large / small, 15, "times the time"
        )


def shapes(bench: Bench) -> Iterator[Row]:
    """The worst growth among the corpus's shapes of input."""
    make = [sys.executable, SHARED / "tools/make_shapes.py"]
    aligned = re.search(r"```rw aligned.rw\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    (bench.folder / "aligned.rw").write_text(aligned[1] if aligned else "")
    times, memory = {}, {}
    for shape in output(make).split():
        arguments, size = shape_job(shape)
        commands = []
        for count in (size, 10 * size):
            path = bench.folder / f"{shape}-{count}.{'rw' if shape.startswith('rw_') else 'mlir'}"
            path.write_text(output([*make, shape, str(count)]))
            # Two shapes are files full of mistakes.
            status = int(shape in ("rw_typos", "rw_syntax"))
            script = f'cd "$0"; "$@" 2> stderr; [ $? = {status} ]'
            commands.append(["sh", "-c", script, bench.folder, Path(REWARP).absolute(), *arguments.split(), path])
        small, large = bench.times(*commands)
        times[shape] = large / small
        memory[shape] = bench.megabytes(commands[1]) / bench.megabytes(commands[0])
    for growth, unit in ((times, "times the time"), (memory, "times the memory")):
        worst = max(growth, key=growth.__getitem__)
        yield Row(f"10 times the size, the worst of {len(growth)} shapes", worst, growth[worst], 15, unit)


def start_up(bench: Bench) -> Iterator[Row]:
    ours, theirs = (
        [REWARP, "opt", "--rules", "triton/fast", os.devnull],
        ["mlir-opt", "--mlir-disable-threading", os.devnull],
    )
    us, peer = bench.times(ours, theirs)
    yield Row("start-up", f"{us:.1f} ms; mlir-opt {peer:.0f} ms", us, 5, "ms")
    us, peer = bench.megabytes(ours), bench.megabytes(theirs)
    yield Row("start-up, memory", f"{us:.1f} MB; mlir-opt {peer:.0f} MB", us, 15, "MB")


def many_files(bench: Bench) -> Iterator[Row]:
    def command(threads: int, copies: int) -> Command:
        return ["env", f"RAYON_NUM_THREADS={threads}", *LAYOUTS, *KERNELS * copies]

    if output(command(1, 1)) != output(command(2, 1)):
        sys.exit("the result depends on the number of threads")
    one, two = bench.times(command(1, 10), command(2, 10), wall=True)
    count = 10 * len(KERNELS)
    yield Row(
        f"{count} files on 2 cores, wall time",
        f"{two:.0f} ms; on 1, {one:.0f} ms",
        one / two,
        1.7,
        "times faster",
        True,
    )
    few, many = bench.megabytes(command(2, 4)), bench.megabytes(command(2, 40))
    yield Row("10 times the files, memory", f"{many:.0f} MB; {few:.0f} MB", many / few, 1.25, "times the memory")


BENCHMARKS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    "100k": lambda bench: against_mlir(bench, 100_000),
    "1m": lambda bench: against_mlir(bench, 1_000_000),
    "rules": many_rules,
    "ops": many_ops,
    "layouts": against_triton,
    "kernels": large_kernels,
    "shapes": shapes,
    "start": start_up,
    "files": many_files,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"some of {', '.join(BENCHMARKS)} (default: all)")
    parser.add_argument("--repeat", type=int, default=5, help="take the median of this many runs (5)")
    args = parser.parse_args()
    if unknown := set(args.names) - set(BENCHMARKS):
        parser.error(f"no such benchmark: {', '.join(sorted(unknown))}")
    if missing := [
        tool for tool in (REWARP, "mlir-opt", "time", SHARED / "tools/pdll_oracle.sh") if not shutil.which(tool)
    ]:
        parser.error(f"cannot find {', '.join(map(str, missing))}")
    print("| Work | Measured | Result | Goal |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), args.repeat)
        for row in (row for name in args.names or BENCHMARKS for row in BENCHMARKS[name](bench)):
            met = row.value >= row.bound if row.at_least else row.value <= row.bound
            goal = f"at {'least' if row.at_least else 'most'} {row.bound}{'' if met else ': missed'}"
            print(f"| {row.work} | {row.figures} | {row.value:.2f} {row.unit} | {goal} |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
