"""The search for one kernel's best candidate, with a made-up compiler and timer."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from typing import Any

from rewarp.triton._tune.build import Binary, Built
from rewarp.triton._tune.launches import Kernel, Launch
from rewarp.triton._tune.search import FINAL_ROUNDS, STOCK, Candidate, Search, Trial
from rewarp.triton._tune.workers import Failed

TRIES: dict[str, list[object]] = {"unroll": [2, 4], "unsigned": [True], "peel": [True]}


def searched(
    time: Callable[[dict[str, Any]], float | str],
    noise: float = 0.002,
    vary_warps: bool = True,
    launches: int = 1,
    seed: int = 0,
) -> Search:
    """`time` gets a candidate's settings, and gives its microseconds or what goes wrong."""
    rng, settings = random.Random(seed), {}

    def build(candidates: Sequence[Candidate]) -> list[Built | None]:
        settings.update({str(c): {"warps": c.num_warps or 4, **dict(c.options or ())} for c in candidates})
        return [
            None if time(settings[name]) == "refused" else Built(name, Binary(name, name.encode(), 4, 0, 0, "", 0))
            for name in map(str, candidates)
        ]

    def measure(launch: Launch, binaries: list[Binary], rounds: int) -> list[Trial]:
        results = [time({**settings[binary.name], **launch, "rounds": rounds}) for binary in binaries]
        if "crashes" in results:
            raise Failed("it crashed")
        return [
            Trial([], result)
            if isinstance(result, str)
            else Trial([result * rng.gauss(1, noise) for _ in range(rounds)], None)
            for result in results
        ]

    kernel = Kernel("k", "key", "", {"num_warps": 4}, [{"launches": 3, "launch": n} for n in range(launches)])
    search = Search(kernel, build, measure)
    search.time_stock()
    search.run(TRIES, vary_warps)
    return search


def several_gains(settings: dict[str, Any]) -> float:
    factor = {2: 0.95, 4: 0.9}.get(settings.get("unroll", 1), 1) * (0.9 if settings.get("unsigned") else 1)
    return 100 * factor * (1.2 if settings.get("peel") else 1) * (0.8 if settings["warps"] == 2 else 1)


def test_what_helps_alone_is_combined() -> None:
    search = searched(several_gains)
    assert search.winner == Candidate((("unroll", 4), ("unsigned", True)), 2)
    assert round(search.stock_us, -1) == 300 and round(search.tuned_us / search.stock_us, 2) == 0.65


def test_the_number_of_warps_can_be_fixed() -> None:
    assert searched(several_gains, vary_warps=False).winner == Candidate((("unroll", 4), ("unsigned", True)))


def test_noise_seldom_wins() -> None:
    winners = [searched(lambda _: 100, noise=0.03, seed=seed).winner for seed in range(100)]
    assert winners.count(STOCK) >= 99


def test_a_gain_has_to_show_again_when_timed_afresh() -> None:
    assert searched(lambda s: 50 if s.get("peel") and s.get("rounds") != FINAL_ROUNDS else 100).winner == STOCK


def test_a_winner_is_faster_on_every_launch() -> None:
    def time(settings: dict[str, Any]) -> float:
        return [50, 105][settings.get("launch", 0)] if settings.get("peel") else 95 if settings["warps"] == 8 else 100

    assert searched(time, launches=1).winner.options == (("peel", True),)
    assert dict(searched(time, launches=2).winner.options or ()) == {}


def test_one_that_disagrees_on_any_launch_is_reported_and_never_chosen() -> None:
    search = searched(lambda s: ["wrong", 10][s.get("launch") != 1] if s.get("peel") else 100, launches=2)  # type: ignore[arg-type, return-value]
    assert search.winner == STOCK
    assert [(str(found.candidate), found.how) for found in search.miscompiles] == [("rules peel=True", "wrong")]


def test_one_that_crashes_or_is_refused_costs_only_itself() -> None:
    def time(settings: dict[str, Any]) -> float | str:
        return (
            "crashes" if settings.get("peel") else "refused" if settings.get("unroll") == 4 else several_gains(settings)
        )

    search = searched(time)
    assert search.winner == Candidate((("unroll", 2), ("unsigned", True)), 2)
    assert sorted(map(str, search.failures)) == ["rules peel=True", "rules unroll=4"]
