"""Finds the fastest candidate for one kernel.

The first round changes one thing at a time. The second combines what helped. The best are then timed afresh,
because the least of many noisy timings is too low.
"""

from __future__ import annotations

import statistics
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rewarp.triton._tune.build import Binary, Built
from rewarp.triton._tune.launches import Kernel, Launch
from rewarp.triton._tune.workers import Failed

WARP_FACTORS = (0.5, 2, 0.25, 4)
MOST_WARPS = 32
MOST_TIMED_IN_A_ROUND = 24
FINALISTS = 3
SEARCH_ROUNDS, FINAL_ROUNDS = 5, 12
LEAST_GAIN = 0.01


class Trial(NamedTuple):
    microseconds: list[float]
    """For each round."""
    disagreement: str | None


@dataclass(frozen=True)
class Candidate:
    options: tuple[tuple[str, Any], ...] | None = None
    """Those that are changed. `None` stands for no rules at all."""
    num_warps: int | None = None

    def __str__(self) -> str:
        rules = [] if self.options is None else ["rules", *(f"{name}={value}" for name, value in self.options)]
        return " ".join(rules + [f"num_warps={self.num_warps}"] * bool(self.num_warps)) or "stock"


STOCK = Candidate()
Build = Callable[[Sequence[Candidate]], Iterable[Built | None]]
"""Gives `None` for a candidate that cannot be compiled."""
Measure = Callable[[Launch, list[Binary], int], list[Trial]]
"""The first binary is stock's. Raises `Failed` if any crashes or hangs."""


class Miscompile(NamedTuple):
    candidate: Candidate
    how: str
    stock: Binary
    binary: Binary


@dataclass
class Search:
    kernel: Kernel
    build: Build
    measure: Measure

    stock_us: float = 0
    """Of all recorded launches together, as is `tuned_us`."""
    tuned_us: float = 0
    winner: Candidate = STOCK
    miscompiles: list[Miscompile] = field(default_factory=list)
    failures: set[Candidate] = field(default_factory=set)

    _binaries: dict[Candidate, Binary] = field(default_factory=dict)
    _by_ttgir: dict[str, Binary] = field(default_factory=dict)
    _ratios: dict[bytes, float | None] = field(default_factory=dict)
    """To stock's time, by code. `None` marks code that is wrong or does not run."""

    def time_stock(self) -> None:
        """Raises `Failed` if the kernel cannot be tuned."""
        self._compile([STOCK])
        if STOCK not in self._binaries:
            raise Failed("stock Triton does not compile it")
        self._ratios[self._binaries[STOCK].code] = 1
        trials = [self.measure(launch, [self._binaries[STOCK]], 3)[0] for launch in self.kernel.launches]
        self.stock_us = self.tuned_us = self._total(trials)

    def run(self, tries: Mapping[str, Sequence[Any]], vary_warps: bool) -> None:
        """`tries` has the values worth trying for each option."""
        own = self.kernel.options["num_warps"]
        warps = [int(own * factor) for factor in WARP_FACTORS if vary_warps and 1 <= own * factor <= MOST_WARPS]
        singles = {name: [Candidate(((name, value),)) for value in values] for name, values in tries.items()}
        defaults = Candidate(())
        self._try(
            [
                defaults,
                *(candidate for candidates in singles.values() for candidate in candidates),
                *(Candidate(None, count) for count in warps[:2]),
                *(Candidate((), count) for count in warps),
            ]
        )

        bests = sorted((min(group, key=self._ratio) for group in singles.values() if group), key=self._ratio)
        helpful = [best for best in bests if self._ratio(best) < self._ratio(defaults) * (1 - LEAST_GAIN)]
        changes = [change for best in helpful for change in best.options or ()]
        best_warps = sorted(warps, key=lambda count: self._ratio(Candidate((), count)))[:2]
        lengths = sorted({1, 2, len(changes)} & set(range(1, len(changes) + 1)))
        self._try([Candidate(tuple(sorted(changes[:n])), count) for n in lengths for count in (None, *best_warps)])
        self._confirm()
        for table in (self._binaries, self._by_ttgir, self._ratios):
            table.clear()

    def _ratio(self, candidate: Candidate) -> float:
        binary = self._binaries.get(candidate)
        return (binary and self._ratios.get(binary.code)) or float("inf")

    def _total(self, trials: Iterable[Trial]) -> float:
        pairs = zip(self.kernel.launches, trials, strict=True)
        return float(sum(launch["launches"] * statistics.median(trial.microseconds) for launch, trial in pairs))

    def _compile(self, candidates: list[Candidate]) -> None:
        candidates = [c for c in candidates if c not in self._binaries and c not in self.failures]
        results = list(self.build(candidates))
        self._by_ttgir.update({built.ttgir_digest: built.binary for built in results if built and built.binary})
        for candidate, built in zip(candidates, results, strict=True):
            if built and built.ttgir_digest in self._by_ttgir:
                self._binaries[candidate] = self._by_ttgir[built.ttgir_digest]
            else:
                self.failures.add(candidate)

    def _distinct(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        """Of those with the same code, the first."""
        by_code: dict[bytes, Candidate] = {}
        for candidate in candidates:
            if candidate in self._binaries:
                by_code.setdefault(self._binaries[candidate].code, candidate)
        return list(by_code.values())

    def _try(self, candidates: list[Candidate]) -> None:
        self._compile(candidates)
        new = [c for c in self._distinct(candidates) if self._binaries[c].code not in self._ratios]
        # The model prices one block, and so cannot compare numbers of warps.
        new.sort(key=lambda candidate: 0 if candidate.num_warps else self._binaries[candidate].modelled_ns)
        for candidate, pairs in self._time(new[:MOST_TIMED_IN_A_ROUND], SEARCH_ROUNDS).items():
            stock, ours = zip(*pairs, strict=True)
            self._ratios[self._binaries[candidate].code] = self._total(ours) / self._total(stock)

    def _time(self, candidates: list[Candidate], rounds: int) -> dict[Candidate, list[tuple[Trial, Trial]]]:
        """Stock's trial and the candidate's on each launch, for those candidates that run and agree on all."""
        timed: dict[Candidate, list[tuple[Trial, Trial]]] = {candidate: [] for candidate in candidates}
        for launch in self.kernel.launches:
            results = self._measure(launch, list(timed), rounds)
            for candidate in list(timed):
                pair, binary = results.get(candidate), self._binaries[candidate]
                if pair and not pair[1].disagreement:
                    timed[candidate].append(pair)
                    continue
                del timed[candidate]
                self._ratios[binary.code] = None
                if pair and candidate != STOCK:
                    self.miscompiles.append(
                        Miscompile(candidate, str(pair[1].disagreement), self._binaries[STOCK], binary)
                    )
                else:
                    self.failures.add(candidate)
        return timed

    def _measure(
        self, launch: Launch, candidates: list[Candidate], rounds: int
    ) -> dict[Candidate, tuple[Trial, Trial]]:
        """After a crash, each half goes on by itself, so that the culprit costs only itself."""
        if not candidates:
            return {}
        try:
            stock, *trials = self.measure(launch, [self._binaries[c] for c in (STOCK, *candidates)], rounds)
            return {candidate: (stock, trial) for candidate, trial in zip(candidates, trials, strict=True)}
        except Failed:
            half = len(candidates) // 2
            halves = (candidates[:half], candidates[half:]) if half else ()
            return {c: pair for part in halves for c, pair in self._measure(launch, part, rounds).items()}

    def _confirm(self) -> None:
        promising = [c for c in self._distinct(self._binaries) if self._ratio(c) < 1 - LEAST_GAIN]
        if not promising:
            return
        # Stock is timed against itself too, which shows the noise.
        timed = self._time([*sorted(promising, key=self._ratio)[:FINALISTS], STOCK], FINAL_ROUNDS)
        if STOCK not in timed:
            return
        margins = [max(LEAST_GAIN, abs(statistics.median(_round_ratios(*pair)) - 1)) for pair in timed.pop(STOCK)]
        for candidate, pairs in timed.items():
            upper_quartiles = [statistics.quantiles(_round_ratios(*pair))[-1] for pair in pairs]
            stock, ours = (self._total(trials) for trials in zip(*pairs, strict=True))
            is_faster = all(ratio < 1 - margin for ratio, margin in zip(upper_quartiles, margins, strict=True))
            if is_faster and ours / stock < self.tuned_us / self.stock_us:
                self.winner, self.stock_us, self.tuned_us = candidate, stock, ours


def _round_ratios(stock: Trial, ours: Trial) -> list[float]:
    return [time / base for base, time in zip(stock.microseconds, ours.microseconds, strict=True)]
