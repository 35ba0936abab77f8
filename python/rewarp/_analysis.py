"""Prices IR, compares it, and checks rules, as the commands of the same names do."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from rewarp._command import Options, RewarpError, Rules, execute, rule_flags, run

Outcome = Literal["same", "different", "passed", "refuted", "undecided"]
FINDING, UNDECIDED = 1, 3


@dataclass(frozen=True)
class LineCost:
    """What one line of the user's program costs. `ops` names its kinds of op, the slowest first."""

    file: str
    line: int
    ops: tuple[str, ...]
    ns: float
    conversions: int
    barriers: int
    global_accesses: int
    shared_bytes: int


@dataclass(frozen=True)
class Cost:
    """What a module costs. `after` is the cost of what the rules make of it, if there are any."""

    target: str
    ns: float
    conversions: int
    barriers: int
    global_accesses: int
    shared_bytes: int
    over_limit: bool
    lines: tuple[LineCost, ...]
    after: Cost | None


@dataclass(frozen=True)
class Verdict:
    """The outcome of a check, and the command's report. It is true only for "same" and "passed"."""

    outcome: Outcome
    report: str

    def __bool__(self) -> bool:
        return self.outcome in ("same", "passed")

    def __str__(self) -> str:
        return self.report


def cost(
    ir: str,
    rules: Rules = (),
    *,
    options: Options | None = None,
    target: str | None = None,
    triton_version: str | None = None,
) -> Cost:
    """Prices the MLIR text of one module, before and after any `rules`."""
    flags = rule_flags(rules, options or {}) + _flags(target=target, triton_version=triton_version)
    kernels = json.loads(run("cost", "--json", *flags, text=ir))["kernels"]
    if len(kernels) != 1:
        raise RewarpError(f"`cost` prices one module, and this text has {len(kernels)}")
    return _cost(kernels[0], kernels[0]["target"])


def equiv(before: str, after: str, rules: Rules = (), *, seed: int = 0, no_alias: bool = False) -> Verdict:
    """Says whether the MLIR text `after` computes what `before` does: "same", "different" or "undecided".

    `rules` give their declarations of ops, and are not run. `no_alias` assumes that pointer arguments never overlap.
    """
    flags = rule_flags(rules, {}) + _flags(seed=seed) + (["--no-alias"] if no_alias else [])
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("before", "after")]
        for path, text in zip(paths, (before, after), strict=True):
            path.write_bytes(text.encode(errors="surrogateescape"))
        return _verdict(["equiv", *map(str, paths), *flags], "", success="same", finding="different")


def verify(
    rules: Rules,
    ir: str | None = None,
    *,
    options: Options | None = None,
    target: str | None = None,
    cases: int | None = None,
    seed: int = 0,
) -> Verdict:
    """Tests rules on `cases` generated programs each, or on the MLIR text `ir`: "passed", "refuted" or "undecided"."""
    flags = rule_flags(rules, options or {}) + _flags(target=target, cases=cases, seed=seed)
    inputs = [] if ir is None else ["-"]
    return _verdict(["verify", *inputs, *flags], ir or "", success="passed", finding="refuted")


def _flags(**values: object) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in values.items() if value is not None]


def _verdict(arguments: Sequence[str], text: str, *, success: Outcome, finding: Outcome) -> Verdict:
    outcomes: dict[int, Outcome] = {0: success, FINDING: finding, UNDECIDED: "undecided"}
    done = execute(arguments, text, statuses=outcomes)
    return Verdict(outcomes[done.returncode], (done.stderr + done.stdout).strip())


def _cost(fields: dict[str, Any], target: str) -> Cost:
    def totals(of: dict[str, Any]) -> dict[str, Any]:
        return {name: of[name] for name in ("ns", "conversions", "barriers", "global_accesses", "shared_bytes")}

    lines = tuple(LineCost(line["file"], line["line"], tuple(line["ops"]), **totals(line)) for line in fields["lines"])
    after = _cost(fields["after"], target) if "after" in fields else None
    return Cost(target, over_limit=fields["over_limit"], lines=lines, after=after, **totals(fields))
