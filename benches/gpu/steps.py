"""Times a training step of whole models: stock, tuned, with Inductor's coordinate descent, and with both.

Needs an NVIDIA GPU and `transformers`. Exits with 1 if the losses of a model disagree.
"""

from __future__ import annotations

import argparse
import math
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import FIRST_EXCEPTION, ProcessPoolExecutor, wait
from pathlib import Path
from typing import Any, NamedTuple

import rewarp.triton
from rewarp.triton._tune import record

# Further layers repeat the same kernels.
LAYERS, BATCH, TOKENS, VOCABULARY = 2, 16, 512, 8192
MODELS = ["bert", "gpt2", "llama"]
ROUNDS, STEPS_IN_A_ROUND = 7, 10
LOSS_TOLERANCE = 1e-3


class Run(NamedTuple):
    model: str
    descends: bool
    is_tuned: bool = False

    def folder(self, work: Path) -> Path:
        return work / f"{self.model}-{'descent' if self.descends else 'stock'}"


class Outcome(NamedTuple):
    loss: float
    seconds_to_first_step: float
    step_ms: float


def build(name: str) -> Any:
    import transformers as hf

    shared = {"vocab_size": VOCABULARY, "num_hidden_layers": LAYERS, "use_cache": False}
    if name == "bert":
        return hf.BertForMaskedLM(hf.BertConfig(**shared))
    if name == "gpt2":
        # Eager attention leaves the softmax to Triton.
        return hf.GPT2LMHeadModel(hf.GPT2Config(**shared, attn_implementation="eager"))
    return hf.LlamaForCausalLM(hf.LlamaConfig(**shared, hidden_size=1024, intermediate_size=2816))


def train(run: Run, work: Path, gpu: Any, all_ready: Any) -> Outcome:
    """Without `all_ready`, it records one step for `tune`. Whoever times anything holds `gpu`."""
    folder = run.folder(work)
    folder.mkdir(exist_ok=True)
    os.environ.update(TORCHINDUCTOR_CACHE_DIR=str(folder / "cache"), TORCHINDUCTOR_COMPILE_THREADS="1")
    if all_ready is None:
        record.start(str(folder))
    import torch
    from torch._inductor import config
    from torch._inductor.runtime.triton_heuristics import CachingAutotuner

    def bench_alone(*arguments: Any, **keywords: Any) -> Any:
        with gpu:
            return bench(*arguments, **keywords)

    bench, CachingAutotuner.bench = CachingAutotuner.bench, bench_alone
    config.coordinate_descent_tuning = run.descends
    if run.is_tuned:
        rewarp.triton.install(tuned=folder / "tuned.json", strict=True)
    torch.manual_seed(0)
    model = build(run.model).cuda().train()
    tokens = torch.randint(VOCABULARY, (BATCH, TOKENS), device="cuda")
    forward = torch.compile(lambda: model(input_ids=tokens, labels=tokens).loss)

    def step() -> Any:
        model.zero_grad()
        with torch.autocast("cuda", torch.bfloat16):
            loss = forward()
        loss.backward()
        return loss

    began = time.monotonic()
    step()
    seconds, times = time.monotonic() - began, []
    if all_ready is None:
        return Outcome(math.nan, seconds, math.nan)
    torch.manual_seed(1)
    loss = step().item()
    for _ in range(ROUNDS):
        all_ready.wait()
        with gpu:
            step()
            torch.cuda.synchronize()
            began = time.perf_counter()
            for _ in range(STEPS_IN_A_ROUND):
                step()
            torch.cuda.synchronize()
            times.append(1e3 * (time.perf_counter() - began) / STEPS_IN_A_ROUND)
    return Outcome(loss, seconds, statistics.median(times))


def train_all(runs: list[Run], work: Path, is_timed: bool) -> dict[Run, Outcome]:
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(len(runs), context) as pool:
        gpu, all_ready = manager.Lock(), manager.Barrier(len(runs)) if is_timed else None
        futures = {run: pool.submit(train, run, work, gpu, all_ready) for run in runs}
        wait(futures.values(), return_when=FIRST_EXCEPTION)
        if all_ready:
            all_ready.abort()  # After a failure, the others would wait for ever.
        return {run: future.result() for run, future in futures.items()}


def seconds_to_tune(folder: Path) -> float:
    command = [sys.executable, str(Path(__file__).with_name("tune_records.py")), f"--out={folder}/tuned.json"]
    began = time.monotonic()
    subprocess.run([*command, *map(str, folder.glob("*.jsonl"))], check=False)
    return time.monotonic() - began


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=MODELS, default=MODELS)
    models = parser.parse_args().only
    bases = [Run(model, descends) for model in models for descends in (False, True)]
    with tempfile.TemporaryDirectory() as work:
        first = train_all(bases, Path(work), is_timed=False)
        print({run: round(outcome.seconds_to_first_step) for run, outcome in first.items()}, flush=True)
        tuning = {run: seconds_to_tune(run.folder(Path(work))) for run in bases}
        runs = [base._replace(is_tuned=is_tuned) for base in bases for is_tuned in (False, True)]
        timed = train_all(runs, Path(work), is_timed=True)
    print("| Model | Descent | `tune` | Step, ms | Seconds to tune | Loss |\n|---|---|---|--:|--:|--:|")
    for run, outcome in timed.items():
        base = run._replace(is_tuned=False)
        descent = first[base].seconds_to_first_step - first[Run(run.model, False)].seconds_to_first_step
        figures = f"{outcome.step_ms:.3f} | {descent + tuning[base] * run.is_tuned:.0f} | {outcome.loss:.5f}"
        print(f"| {run.model} | {run.descends} | {run.is_tuned} | {figures} |")
    losses = [(outcome.loss, timed[Run(run.model, False)].loss) for run, outcome in timed.items()]
    return 0 if all(math.isclose(*pair, rel_tol=LOSS_TOLERANCE) for pair in losses) else 1


if __name__ == "__main__":
    sys.exit(main())
