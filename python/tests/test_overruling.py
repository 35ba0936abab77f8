"""Runs docs/overruling.md: saves its files, and compares what each command prints. `...` stands for any text."""

import os
import re
import subprocess
import sys
from pathlib import Path

import rewarp

PAGE = Path(__file__).parents[2] / "docs" / "overruling.md"


def test_the_page_on_overruling_runs_as_written(tmp_path: Path) -> None:
    folders = [Path(sys.executable).parent, rewarp._command.executable().parent, os.environ["PATH"]]
    environment = {**os.environ, "PATH": os.pathsep.join(map(str, folders))}
    commands = 0
    for kind, name, body in re.findall(
        r"^```(\w+) ?(\S*)\n(.*?)^```", PAGE.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    ):
        if kind != "console":
            (tmp_path / name).write_text(body, encoding="utf-8")
            continue
        command, expected = body.removeprefix("$ ").split("\n", 1)
        printed = subprocess.check_output(command, shell=True, cwd=tmp_path, env=environment, encoding="utf-8")
        pattern = ".*?".join(map(re.escape, re.split(r"^\.\.\.\n|\.\.\.", expected, flags=re.MULTILINE)))
        assert re.fullmatch(pattern, printed, re.DOTALL), f"{command}\n{printed}"
        commands += 1
    assert commands == 4
