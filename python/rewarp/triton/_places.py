"""Points in Triton's pipeline at which rules can run."""

from __future__ import annotations

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from rewarp._command import RewarpError

TTIR, TTGIR = "make_ttir", "make_ttgir"
BEFORE, INSTEAD, AFTER = "before", "instead of", "after"

PassNames = Mapping[str, set[str]]
"""The passes of each stage, on any backend."""


@dataclass(frozen=True)
class Place:
    relation: str
    name: str
    """Of a pass, or of a whole stage."""
    run: int | None = None
    """An index into the runs of the pass. `None` stands for all."""
    stage: str | None = None
    """Of the pass. A whole stage has none."""
    origin: str = field(default="", compare=False)
    """The file and line that ask for it."""

    def __str__(self) -> str:
        return self.name + ("" if self.run in (None, 0, -1) else f" {(self.run or 0) + 1} times")


FINISHED_TTGIR = Place(AFTER, TTGIR)


def from_arguments(replace: str | None, after: str | None, passes: PassNames) -> Place | None:
    """The place that `install` was given for all rules."""
    if replace is not None and after is not None:
        raise ValueError("give `replace` or `after`, not both")
    name = replace or after
    if not name:
        return None
    place = _resolve(Place(INSTEAD if replace else AFTER, name), passes)
    if place is None:
        raise ValueError(_unknown(name, None, passes))
    return place


def from_file(written: Sequence[Place], passes: PassNames) -> list[Place]:
    """The places of one phase. Some may be for other versions of Triton, but not all."""
    places = [place for place in (_resolve(place, passes) for place in written) if place]
    if written and not places:
        raise RewarpError(f"{written[0].origin}: {_unknown(written[0].name, written[0].stage, passes)}")
    return places or [FINISHED_TTGIR]


def _resolve(place: Place, passes: PassNames) -> Place | None:
    if place.name in passes:
        return replace(place, run=None) if place.relation != INSTEAD and place.stage is None else None
    stages = [place.stage] if place.stage else [TTGIR, TTIR]
    return next((replace(place, stage=stage) for stage in stages if place.name in passes.get(stage, ())), None)


def _unknown(name: str, stage: str | None, passes: PassNames) -> str:
    if name in passes:
        return f"{name} is a whole stage; rules can run before or after it"
    if stage is not None and stage not in passes:
        return f"there is no stage {stage!r}; rules can run in {TTIR} and {TTGIR}"
    stages = [stage] if stage else list(passes)
    names = sorted(set().union(*(passes[stage] for stage in stages)))
    close = difflib.get_close_matches(name, [*names, *passes], n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"there are {', '.join(names)}"
    return f"Triton has no pass {name!r} in {' or '.join(stages)}; {hint}"
