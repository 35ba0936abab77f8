"""The file that `tune` writes and `install(tuned=...)` reads."""

from __future__ import annotations

import dataclasses
import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from rewarp._command import RewarpError, StrPath
from rewarp.triton import _stock
from rewarp.triton._pipeline import Module, parse
from rewarp.triton._rules import RuleSet, digest

VERSION = 1
KEYED_OPTIONS = ("num_warps", "num_stages", "num_ctas", "enable_fp_fusion", "maxnreg")


def kernel_key(ttir: Module, options: Mapping[str, Any]) -> str:
    """Stands for finished TTIR and the options that it is compiled with, wherever its source lies."""
    # Names of values come from locations, so they go once the text has been read back without those.
    text = parse(ttir.str_nodebug(), ttir.context).str_nodebug()
    return digest(text, [options.get(name) for name in KEYED_OPTIONS])[:20]


def gpu_name(target: Any) -> str:
    return f"{target.backend}:{target.arch}"


@dataclass(frozen=True)
class Entry:
    """What won for one kernel. With no rules and no number of warps, that is stock Triton."""

    name: str
    key: str
    gpu: str
    triton: str
    rules: list[str]
    """Packs, and files by their full paths. On disk, those are relative to the tuned file."""
    rules_text: str
    """A digest."""
    replace: str | None
    after: str | None
    options: dict[str, Any]
    num_warps: int | None
    search: str
    """A digest of what was tried and on which launches, so that it is not done twice."""
    stock_us: float
    tuned_us: float

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.key, self.gpu, self.triton


_NONE = type(None)
_JSON_TYPES: dict[str, Any] = {
    **dict.fromkeys(("name", "key", "gpu", "triton", "rules_text", "search"), str),
    **dict.fromkeys(("replace", "after"), (str, _NONE)),
    **dict.fromkeys(("stock_us", "tuned_us"), (int, float)),
    "rules": list,
    "options": dict,
    "num_warps": (int, _NONE),
}


def read(path: Path) -> list[Entry]:
    try:
        content = json.loads(path.read_text(encoding="utf-8-sig"))
        if not isinstance(content, dict) or not isinstance(content.get("kernels"), list):
            raise TypeError("it is not a file that `tune` wrote")
        if content.get("version") != VERSION:
            raise ValueError(f"its version is {content.get('version')}, and this rewarp reads {VERSION}")
        return [_entry(fields, number, path.parent) for number, fields in enumerate(content["kernels"], 1)]
    except (OSError, TypeError, ValueError, RecursionError) as error:
        raise RewarpError(f"cannot read the tuned file {path}: {error}") from error


def _entry(fields: Any, number: int, folder: Path) -> Entry:
    for name, types in _JSON_TYPES.items():
        if not isinstance(fields, dict) or not isinstance(fields.get(name), types):
            raise TypeError(f"kernel {number} has no valid {name!r}")
    entry = Entry(**{name: fields.get(name) for name in _JSON_TYPES})
    if not all(isinstance(name, str) for name in entry.rules):
        raise TypeError(f"kernel {number} has no valid 'rules'")
    if entry.num_warps not in (None, 1, 2, 4, 8, 16, 32):
        raise ValueError(f"kernel {number} has no valid 'num_warps'")
    rules = [os.path.abspath(folder / name) if name.startswith(".") else name for name in entry.rules]
    return dataclasses.replace(entry, rules=rules)


def write(path: Path, entries: Iterable[Entry]) -> None:
    """Whole or not at all, with a line for each kernel, so that a change shows as a small diff."""

    def line(entry: Entry) -> str:
        rules = [f"./{os.path.relpath(name, path.parent)}" if os.path.isabs(name) else name for name in entry.rules]
        fields = {**vars(entry), "rules": rules}
        return json.dumps({name: value for name, value in fields.items() if value is not None})

    lines = ",\n".join(map(line, sorted(entries, key=lambda entry: (entry.name, entry.identity))))
    real = path.resolve()
    draft = real.with_name(f".{real.name}.{os.getpid()}")
    draft.write_text(f'{{"version": {VERSION}, "kernels": [\n{lines}\n]}}\n', encoding="utf-8")
    draft.replace(real)


class Choice(NamedTuple):
    rules: RuleSet | None
    num_warps: int | None


class Tuned:
    """A tuned file, ready for use. Plain data, so that it can be sent to a compile worker."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path).absolute()
        self._entries = read(self.path)
        self._digest = digest(self._entries)
        self._rule_sets = {source: _load(*source) for source in dict.fromkeys(map(_source, self._entries)) if source[0]}

    def key(self) -> str:
        return digest(self._digest, [rules and rules.key() for rules in self._rule_sets.values()])

    def find(self, name: str, key: str, gpu: str) -> Choice | str | None:
        """What won for a kernel; or why its entry is skipped; or `None` if it has none."""
        reason, version = None, _stock.find().version
        for entry in (entry for entry in self._entries if entry.name == name):
            rules = self._rule_sets.get(_source(entry))
            # TTIR differs between GPUs and versions, so their entries are known only by name.
            if entry.gpu != gpu:
                reason = reason or f"it is for {entry.gpu}, not {gpu}"
            elif entry.triton != version:
                reason = reason or f"it is for Triton {entry.triton}, not {version}"
            elif entry.key != key:
                continue
            elif entry.rules and (rules is None or rules.text_digest != entry.rules_text):
                return f"{', '.join(entry.rules)} changed after it was tuned"
            else:
                return Choice(rules and rules.with_options(entry.options), entry.num_warps)
        return reason


def _source(entry: Entry) -> tuple[tuple[str, ...], str | None, str | None]:
    return tuple(entry.rules), entry.replace, entry.after


def _load(names: tuple[str, ...], replace: str | None, after: str | None) -> RuleSet | None:
    try:
        return RuleSet(names, {}, replace, after)
    except (RewarpError, ValueError):
        return None  # They are gone or broken, which is a change like any other.
