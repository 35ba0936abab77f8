"""Runs the `rewarp` command that came in this wheel."""

from __future__ import annotations

import functools
import os
import shutil
import subprocess
from collections.abc import Container, Iterable, Mapping, Sequence
from importlib import metadata
from pathlib import Path

StrPath = str | os.PathLike[str]
Rules = StrPath | Iterable[StrPath]
Options = Mapping[str, bool | int | float | str]


class RewarpError(Exception):
    """The rules or the IR were refused. The message is the command's diagnostic."""


@functools.cache
def executable() -> Path:
    """Never one from PATH, which may be of another version."""
    folders = [Path(file.locate()).parent for file in metadata.files("rewarp") or () if file.stem == "rewarp"]
    # `pip install --target` moves the command after it has recorded its place.
    folders.append(Path(__file__).parents[1] / "bin")
    found = shutil.which("rewarp", path=os.pathsep.join(map(str, folders)))
    if found is None:
        raise RewarpError("the `rewarp` command is missing from this installation; reinstall the package")
    return Path(found)


def run(*arguments: str, text: str = "") -> str:
    """The command's output, given `text` as its input."""
    return execute(arguments, text, statuses=[0]).stdout


def execute(arguments: Sequence[str], text: str, statuses: Container[int]) -> subprocess.CompletedProcess[str]:
    """Raises an error unless the command ends with one of `statuses`."""
    done = subprocess.run(
        [executable(), *arguments],
        check=False,
        input=text,
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
    )
    if done.returncode not in statuses:
        raise RewarpError(done.stderr.strip() or f"rewarp ended with status {done.returncode}")
    return done


def rule_names(rules: Rules) -> list[str]:
    return [os.fspath(name) for name in ([rules] if isinstance(rules, str | os.PathLike) else rules)]


def rule_flags(rules: Rules, options: Options) -> list[str]:
    values = {name: str(value).lower() if isinstance(value, bool) else value for name, value in options.items()}
    return [f"--rules={name}" for name in rule_names(rules)] + [f"--set={name}={values[name]}" for name in values]


def opt(
    ir: str,
    rules: Rules = (),
    *,
    options: Options | None = None,
    target: str | None = None,
    triton_version: str | None = None,
) -> str:
    """Rewrites MLIR text, as `rewarp opt` does.

    `rules` are files or built-in packs, run in order. `options` sets their options, as `--set` does.
    `triton_version`, such as "3.9", is the Triton that will compile the result.
    """
    settings = {"target": target, "triton-version": triton_version}
    flags = [f"--{name}={value}" for name, value in settings.items() if value]
    return run("opt", *rule_flags(rules, options or {}), *flags, text=ir)
