"""Tunes many kernels at once: compiles on all cores, and times on the GPU one thing at a time."""

from __future__ import annotations

import functools
import importlib
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rewarp._command import RewarpError
from rewarp.triton import _stock, _tuned
from rewarp.triton._rules import RuleSet, digest
from rewarp.triton._tune import build, report
from rewarp.triton._tune.build import Binary, Built
from rewarp.triton._tune.launches import Kernel, Launch
from rewarp.triton._tune.search import Candidate, Search, Trial
from rewarp.triton._tune.workers import Failed, Workers
from rewarp.triton._tuned import Entry

SECONDS_TO_MEASURE = 30
GPU_MODULE = "rewarp.triton._tune.gpu"


def _on_gpu(function: str, *arguments: Any) -> Any:
    """Only the worker imports PyTorch."""
    return getattr(importlib.import_module(GPU_MODULE), function)(*arguments)


class Gpu:
    def __init__(self) -> None:
        from triton.backends.compiler import GPUTarget

        self._worker = Workers(1, functools.partial(_on_gpu, "capability"), preload=GPU_MODULE)
        try:
            self.target = GPUTarget("cuda", self._worker.call(SECONDS_TO_MEASURE, _on_gpu, "capability"), 32)
        except Failed as error:
            raise RewarpError(f"cannot time kernels: {error}") from error

    def measure(self, launch: Launch, binaries: list[Binary], rounds: int) -> list[Trial]:
        return list(self._worker.call(SECONDS_TO_MEASURE, _on_gpu, "measure", launch, binaries, rounds))

    def close(self) -> None:
        self._worker.close()


@dataclass
class Settings:
    out: Path
    rules: RuleSet
    vary_warps: bool
    jobs: int
    compile_seconds: float
    minutes: float


class Session:
    def __init__(self, settings: Settings, gpu: Gpu) -> None:
        self._settings, self._gpu = settings, gpu
        self._entries = {entry.identity: entry for entry in _tuned.read(settings.out)} if settings.out.exists() else {}
        self._compilers = Workers(settings.jobs, build.prepare)
        self._builds = ThreadPoolExecutor(settings.jobs)
        self._deadline = time.monotonic() + 60 * settings.minutes
        self.finished: list[Entry] = []
        self.found_miscompile = False

    def tune(self, kernels: Sequence[Kernel]) -> None:
        """The file is written after each kernel, so an interruption loses little."""
        # With a few kernels under way, compiling one overlaps with timing another.
        searching = ThreadPoolExecutor(self._settings.jobs)
        with ExitStack() as cleanup:
            folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
            # Last first: stopping the workers lets the threads that wait for them end.
            cleanup.callback(self._builds.shutdown, cancel_futures=True)
            cleanup.callback(searching.shutdown, cancel_futures=True)
            cleanup.callback(self._gpu.close)
            cleanup.callback(self._compilers.close)

            searches = [self._search(kernel, folder / kernel.key) for kernel in kernels if not self._is_tuned(kernel)]
            runnable = []
            for search, failure in zip(searches, searching.map(_time_stock, searches), strict=True):
                if failure:
                    report.note(f"{search.kernel.name} is not tuned: {failure}")
                else:
                    runnable.append(search)
                    report.progress(f"timed {len(runnable)} of {len(searches)} kernels as they are", lasting=False)
            runnable.sort(key=lambda search: -search.stock_us)
            futures = [searching.submit(self._run, search) for search in runnable]
            for count, future in enumerate(as_completed(futures), 1):
                if done := future.result():
                    self._keep(done)
                    gain = done.tuned_us / done.stock_us
                    report.progress(f"[{count}/{len(futures)}] {done.kernel.name}: {gain:.3f}, {done.winner}")
            self._write()

    def _identity(self, kernel: Kernel) -> tuple[str, str, str]:
        return kernel.key, _tuned.gpu_name(self._gpu.target), _stock.find().version

    def _search_digest(self, kernel: Kernel) -> str:
        rules, grids = self._settings.rules, sorted(launch["grid"] for launch in kernel.launches)
        return digest(rules.text_digest, rules.options, rules.replace, rules.after, self._settings.vary_warps, grids)[
            :8
        ]

    def _is_tuned(self, kernel: Kernel) -> bool:
        entry = self._entries.get(self._identity(kernel))
        if entry is None or entry.search != self._search_digest(kernel):
            return False
        self.finished.append(entry)
        return True

    def _search(self, kernel: Kernel, claims: Path) -> Search:
        claims.mkdir()

        def build_one(candidate: Candidate) -> Built | None:
            options = {**kernel.options, "num_warps": candidate.num_warps or kernel.options["num_warps"]}
            arguments = kernel.ttir, options, self._rules_of(candidate), self._gpu.target, claims
            try:
                return self._compilers.call(self._settings.compile_seconds, build.build, *arguments)
            except Failed:
                return None

        return Search(kernel, lambda candidates: self._builds.map(build_one, candidates), self._gpu.measure)

    def _rules_of(self, candidate: Candidate) -> RuleSet | None:
        return None if candidate.options is None else self._settings.rules.with_options(dict(candidate.options))

    def _run(self, search: Search) -> Search | None:
        if time.monotonic() > self._deadline:
            return None
        rules = self._settings.rules
        tries = {name: values for name, values in rules.tries.items() if name not in rules.options}
        search.run(tries, self._settings.vary_warps)
        return search

    def _keep(self, search: Search) -> None:
        for miscompile in search.miscompiles:
            self.found_miscompile = True
            report.miscompile(search.kernel, miscompile, self._settings.out)
        if search.failures:
            failed = "; ".join(sorted(map(str, search.failures)))
            report.note(f"{search.kernel.name} does not compile or run in time with: {failed}")
        rules = self._rules_of(search.winner)
        key, gpu, triton = identity = self._identity(search.kernel)
        self._entries[identity] = Entry(
            name=search.kernel.name,
            key=key,
            gpu=gpu,
            triton=triton,
            rules=rules.names if rules else [],
            rules_text=rules.text_digest if rules else "",
            replace=rules.replace if rules else None,
            after=rules.after if rules else None,
            options=rules.options if rules else {},
            num_warps=search.winner.num_warps,
            search=self._search_digest(search.kernel),
            stock_us=round(search.stock_us, 2),
            tuned_us=round(search.tuned_us, 2),
        )
        self.finished.append(self._entries[identity])
        self._write()

    def _write(self) -> None:
        _tuned.write(self._settings.out, self._entries.values())


def _time_stock(search: Search) -> str | None:
    try:
        search.time_stock()
    except Failed as error:
        return str(error)
    return None
