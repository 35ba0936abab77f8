"""What `install` was asked for."""

from __future__ import annotations

import fnmatch
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path

from rewarp._command import Options, Rules, StrPath, rule_names
from rewarp.triton import _stock
from rewarp.triton._rules import RuleSet, digest
from rewarp.triton._tuned import Tuned


def matches(kernel: str, patterns: Sequence[str] | None) -> bool:
    return patterns is None or any(fnmatch.fnmatchcase(kernel, pattern) for pattern in patterns)


class Setup:
    """Plain data, so that it can be sent to a compile worker."""

    def __init__(
        self,
        rules: RuleSet | None,
        tuned: Tuned | None = None,
        kernels: Sequence[str] | None = None,
        strict: bool = False,
        dump: Path | None = None,
    ) -> None:
        self.rules, self.tuned, self.kernels, self.strict, self.dump = rules, tuned, kernels, strict, dump
        # A cached kernel would not be dumped, so a dump gets a key that no cache has seen.
        self._fresh = dump and uuid.uuid4()
        self.key_at_install = self.key()

    @classmethod
    def of(
        cls,
        rules: Rules,
        *,
        replace: str | None,
        after: str | None,
        options: Options,
        tuned: StrPath | None,
        kernels: str | Iterable[str] | None,
        strict: bool,
        dump: StrPath | None,
    ) -> Setup:
        """Checks all of `install`'s arguments, and Triton itself."""
        _stock.find()
        names = rule_names(rules)
        is_tuned_alone = tuned is not None and not (names or replace or after or options)
        rule_set = None if is_tuned_alone else RuleSet(names, options, replace, after)
        patterns = None if kernels is None else [kernels] if isinstance(kernels, str) else list(kernels)
        folder = None if dump is None else Path(dump).absolute()
        if folder is not None:
            folder.mkdir(parents=True, exist_ok=True)
        return cls(rule_set, None if tuned is None else Tuned(tuned), patterns, strict, folder)

    def key(self) -> str:
        keys = [part and part.key() for part in (self.rules, self.tuned)]
        return digest(keys, self.kernels, self.strict, self._fresh)
