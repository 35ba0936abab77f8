"""What `install` was asked for."""

from __future__ import annotations

import fnmatch
import uuid
from collections.abc import Iterable
from pathlib import Path

from rewarp._command import StrPath
from rewarp.triton._rules import RuleSet, digest


class Setup:
    """Plain data, so that it can be sent to a compile worker."""

    def __init__(self, rules: RuleSet, kernels: str | Iterable[str] | None, strict: bool, dump: StrPath | None) -> None:
        self.rules, self.strict = rules, strict
        self._kernels = ["*"] if kernels is None else [kernels] if isinstance(kernels, str) else list(kernels)
        self.dump = None if dump is None else Path(dump).absolute()
        if self.dump is not None:
            self.dump.mkdir(parents=True, exist_ok=True)
        # A cached kernel would not be dumped, so a dump gets a key that no cache has seen.
        self._fresh = self.dump and uuid.uuid4()
        self.key_at_install = self.key()

    def covers(self, kernel: str) -> bool:
        return any(fnmatch.fnmatchcase(kernel, pattern) for pattern in self._kernels)

    def key(self) -> str:
        return digest(self.rules.key(), self._kernels, self.strict, self._fresh)
