"""Times stock Triton against rules, kernel by kernel. Needs an NVIDIA GPU.

Exits with 1 if results disagree, a kernel falls back or is over 5% slower beyond its noise, or the geometric mean is
not below stock's.
"""

from __future__ import annotations

import argparse
import dataclasses
import json
import math
import multiprocessing
import os
import statistics
import sys
from concurrent.futures import Future, ProcessPoolExecutor
from pathlib import Path
from typing import Any

import handwritten
import models
import rewarp.triton
import torch
import triton
from measure import Pair, Result, pair_up

WORKLOADS = [*models.MODELS, "handwritten"]
WORST_RATIO = 1.05
STEP_TOLERANCE = 0.02

# The outcome of each model's whole training step, without rules and with them.
Steps = dict[str, tuple[Future[list[float]], Future[list[float]]]]

# Each workload has a process of its own, so that all compile at once. These are that process's.
pairs: list[Pair] = []


def prepare(workload: str, rules: list[str], dump: Path | None, gpu: Any) -> list[float]:
    outcome, kernels = models.train_step(workload, gpu) if workload in models.MODELS else ([], handwritten.kernels())
    pairs.extend(pair_up(kernels, rules))
    if dump is not None:
        for pair in pairs:
            pair.save(dump)
    return outcome


def measure() -> list[Result]:
    return [pair.measure() for pair in pairs]


def step_with_rules(model: str, rules: list[str], gpu: Any) -> list[float]:
    rewarp.triton.install(rules, strict=True)
    return models.train_step(model, gpu)[0]


def run(workloads: list[str], rules: list[str], dump: Path | None) -> tuple[list[Result], Steps]:
    context = multiprocessing.get_context("spawn")
    gpu = context.Manager().Lock()
    processes = {name: ProcessPoolExecutor(1, context) for name in workloads}
    stock = {name: process.submit(prepare, name, rules, dump, gpu) for name, process in processes.items()}
    with ProcessPoolExecutor(len(models.MODELS), context) as pool:
        ours = {name: pool.submit(step_with_rules, name, rules, gpu) for name in workloads if name in models.MODELS}
    for future in stock.values():
        future.result()
    results = [result for process in processes.values() for result in process.submit(measure).result()]
    return results, {name: (stock[name], future) for name, future in ours.items()}


def steps_agree(steps: Steps) -> bool:
    agree = True
    for name, (stock, ours) in steps.items():
        for what, a, b in zip(("loss", "gradient norm"), stock.result(), ours.result(), strict=True):
            print(f"{name} {what}: {a:.6g} stock, {b:.6g} with rules")
            agree &= math.isclose(a, b, rel_tol=STEP_TOLERANCE)
    return agree


def ratio(result: Result) -> float:
    return result.rewarp_us / result.stock_us


def summarize(name: str, results: list[Result]) -> None:
    if results:
        ratios = sorted(map(ratio, results))
        total = sum(result.rewarp_us for result in results) / sum(result.stock_us for result in results)
        print(
            f"{name:12} {len(results):7} {sum(result.changed for result in results):7}"
            f" {statistics.geometric_mean(ratios):8.4f} {total:6.4f} {ratios[0]:6.3f} {ratios[-1]:6.3f}"
        )


def report(results: list[Result], workloads: list[str]) -> bool:
    print("\nKernels whose machine code changed\n stock us rewarp us  ratio  noise")
    for r in sorted((result for result in results if result.changed), key=ratio):
        print(f"{r.stock_us:9.2f} {r.rewarp_us:9.2f} {ratio(r):6.3f} {r.noise:6.1%} {r.name[:60]}")
    print(f"\n{torch.cuda.get_device_name()}, torch {torch.__version__}, Triton {triton.__version__}")
    print("             kernels changed  geomean    sum   best  worst")
    for name in workloads:
        summarize(name, [result for result in results if result.name.startswith(f"{name}.")])
    summarize("changed", [result for result in results if result.changed])
    summarize("unchanged", [result for result in results if not result.changed])
    summarize("all", results)
    slower = [result.name for result in results if ratio(result) > WORST_RATIO + result.noise]
    wrong = [result.name for result in results if result.error > 1]
    fell_back = [result.name for result in results if result.fell_back]
    for fault, names in (("over 5% slower", slower), ("different results", wrong), ("fell back", fell_back)):
        print(f"{fault}: {', '.join(name[:60] for name in names) or 'none'}")
    return not (slower or wrong or fell_back) and statistics.geometric_mean(map(ratio, results)) < 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=WORKLOADS, default=WORKLOADS)
    parser.add_argument("--rules", nargs="+", default=["triton/fast"])
    parser.add_argument("--dump", type=Path, metavar="DIR", help="save each kernel's IR, and results.json")
    args = parser.parse_args()
    os.environ["TRITON_DISABLE_LINE_INFO"] = "1"  # So that equal code gives equal binaries.
    results, steps = run(args.only, args.rules, args.dump)
    if args.dump:
        (args.dump / "results.json").write_text(json.dumps([dataclasses.asdict(r) for r in results], indent=1))
    return 0 if report(results, args.only) & steps_agree(steps) else 1


if __name__ == "__main__":
    sys.exit(main())
