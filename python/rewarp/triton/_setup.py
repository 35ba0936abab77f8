"""What `install` was asked for, and the cache key that stands for it."""

from __future__ import annotations

import hashlib
import os
import uuid
from pathlib import Path

from rewarp._command import Options, RewarpError, Rules, StrPath, executable, opt, rule_flags, rule_names, run


def absolute(rules: Rules) -> list[str]:
    """Files by their full paths, since the program may change its directory; packs as they are."""
    return [os.path.abspath(name) if os.path.isfile(name) else name for name in rule_names(rules)]


class Setup:
    """Plain data, so that it can be sent to a compile worker."""

    def __init__(
        self, rules: Rules, replace: str | None, after: str | None, options: Options, strict: bool, dump: StrPath | None
    ) -> None:
        self.rules, self.options = absolute(rules), dict(options)
        self.replace, self.after, self.strict = replace, after, strict
        self.dump = None if dump is None else Path(dump).absolute()
        if replace is not None and after is not None:
            raise ValueError("give `replace` or `after`, not both")
        if not self.rules:
            raise ValueError("no rules are given")
        if self.dump is not None:
            self.dump.mkdir(parents=True, exist_ok=True)
        # A cached kernel would not be dumped, so a dump gets a key that no cache has seen.
        fresh = self.dump and uuid.uuid4()
        engine = hashlib.sha256(executable().read_bytes()).hexdigest()
        self._request = repr((engine, self.rules, sorted(self.options.items()), replace, after, strict, fresh))
        self._find_files()
        self.key_at_install = self._key

    def rewrite(self, ir: str) -> str:
        return opt(ir, self.rules, options=self.options)

    def key(self) -> str:
        """Changes with anything that can change a kernel, the present text of the rule files included."""
        key = self._digest()
        if key == self._key:
            return key
        try:
            self._find_files()
        except RewarpError:
            return key  # The edit broke the rules; running them will say how.
        return self._key

    def _find_files(self) -> None:
        sources = run("opt", "--list-sources", *rule_flags(self.rules, self.options)).split("\0")
        # The others are built in: part of the engine, unless a folder stands in for them.
        self._files = [Path(source) for source in sources if os.path.isabs(source)]
        if folder := os.environ.get("REWARP_RULES"):
            self._files += sorted(Path(folder).absolute().rglob("*.rw"))
        self._key = self._digest()

    def _digest(self) -> str:
        texts = [file.is_file() and file.read_bytes() for file in self._files]
        return hashlib.sha256(repr((self._request, texts)).encode()).hexdigest()
