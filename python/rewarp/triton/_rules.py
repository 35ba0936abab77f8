"""Rule files with their options and places, and the cache key that stands for them."""

from __future__ import annotations

import copy
import functools
import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from rewarp._command import Options, RewarpError, Rules, executable, rule_flags, rule_names, run
from rewarp.triton import _places, _stock
from rewarp.triton._places import Place


def absolute(rules: Rules) -> list[str]:
    """Files by their full paths, since the program may change its directory; packs as they are."""
    return [os.path.abspath(name) if os.path.isfile(name) else name for name in rule_names(rules)]


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@functools.cache
def _engine_digest() -> str:
    return hashlib.sha256(executable().read_bytes()).hexdigest()


@functools.cache
def shared_limits() -> dict[str, int]:
    """By target."""
    return dict(json.loads(run("host"))["shared_limits"])


class Rewritten(NamedTuple):
    ir: str
    remarks: list[tuple[str, str]]
    """Each message, alone and with the op that it is about."""
    unsupported: str | None


class RuleSet:
    """Plain data, so that it can be sent to a compile worker."""

    def __init__(self, rules: Rules, options: Options, replace: str | None = None, after: str | None = None) -> None:
        self.names, self.options = absolute(rules), dict(options)
        self.replace, self.after = replace, after
        self._given_place = _places.from_arguments(replace, after, _stock.find().passes)
        if not self.names:
            raise ValueError("no rules are given")
        self._engine = _engine_digest()
        self._describe()

    def with_options(self, options: Options) -> RuleSet:
        changed = copy.copy(self)
        changed.options = {**self.options, **options}
        changed._key = changed._digest()
        return changed

    def rewrite(self, ir: str, phases: Sequence[int]) -> Rewritten:
        return Rewritten(**self._ask(f"--phases={','.join(map(str, phases))}", ir=ir))

    def key(self) -> str:
        """Changes with anything that can change a kernel, the present text of the rule files included."""
        key = self._digest()
        if key == self._key:
            return key
        try:
            self._describe()
        except RewarpError:
            return key  # The edit broke the rules; running them will say how.
        return self._key

    def _ask(self, *flags: str, ir: str = "") -> Any:
        version = f"--triton-version={_stock.find().version}"
        return json.loads(run("host", version, *rule_flags(self.names, self.options), *flags, text=ir))

    def _describe(self) -> None:
        description = self._ask()
        phases: dict[Place, list[int]] = {}
        for index, written in enumerate(description["phases"]):
            for place in self._places_of([Place(**place) for place in written]):
                phases.setdefault(place, []).append(index)
        self.phases = phases
        self.tries: dict[str, list[Any]] = description["tries"]
        """For each option, the values that `tune` tries."""
        # Unlike the key, it is the same on any machine.
        self.text_digest = digest([text.splitlines() for _, text in description["sources"]])[:12]
        # The other sources are built in: part of the engine, unless a folder stands in for them.
        self._files = [Path(source) for source, _ in description["sources"] if os.path.isabs(source)]
        if folder := os.environ.get("REWARP_RULES"):
            self._files += sorted(Path(folder).absolute().rglob("*.rw"))
        self._key = self._digest()

    def _places_of(self, written: list[Place]) -> list[Place]:
        return [self._given_place] if self._given_place else _places.from_file(written, _stock.find().passes)

    def _digest(self) -> str:
        texts = [file.is_file() and file.read_bytes() for file in self._files]
        return digest(self._engine, self.names, sorted(self.options.items()), self._given_place, texts)
