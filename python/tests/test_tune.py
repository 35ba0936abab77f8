"""`tune` with the real compiler and a made-up GPU, and the use of its file."""

from __future__ import annotations

import json
import os
import shlex
import time
from pathlib import Path
from typing import Any

import pytest
import sample_kernels
import triton
from conftest import MULTIPLY, SUBTRACT, WriteRule, python, without_gpu
from rewarp import RewarpError
from rewarp.triton import StaleTuningWarning, install
from rewarp.triton._tune import command
from rewarp.triton._tune.search import Trial
from rewarp.triton._tune.workers import Failed, Workers
from sample_kernels import arithmetic, compiled

pytestmark = without_gpu

RULES = """
Option way: "add" | "multiply" | "subtract" = "add" with tune("multiply", "subtract");
Option idle: Int = 1 with tune(2);
Pattern Add {
  let add = op<arith.addf>(a: Value, b: Value);
  where way != "add";
  rewrite add with {
    if way == "multiply" { replace add with op<arith.mulf>(a, b); } else { replace add with op<arith.subf>(a, b); }
  };
}
"""


class Gpu:
    """On it, multiplying is fast and so are two warps. Subtracting is faster still, but wrong."""

    target = sample_kernels.TARGETS["cuda"]
    measured = 0

    def measure(self, launch: Any, binaries: list[Any], rounds: int) -> list[Trial]:
        Gpu.measured += 1
        return [
            Trial([1.0] * rounds, "all differ")
            if "arith.subf" in binary.ttgir
            else Trial(
                [(8.0 if "arith.mulf" in binary.ttgir else 10.0) / (2 if binary.warps == 2 else 1)] * rounds, None
            )
            for binary in binaries
        ]

    def close(self) -> None:
        pass


def tune(folder: Path, *flags: str, **options: int) -> int:
    """Tunes `add` into `tuned.json`."""
    kernel = compiled(**options)
    keyed = ("num_warps", "num_stages", "num_ctas", "enable_fp_fusion", "maxnreg")
    record = {"ttir": kernel.asm["ttir"], "options": {name: getattr(kernel.metadata, name) for name in keyed}}
    (folder / "launches.jsonl").write_text(json.dumps({**record, "grid": [1, 1, 1], "launches": 2}))
    (folder / "my.rw").write_text(RULES)
    arguments = [f"--out={folder}/tuned.json", f"--rules={folder}/my.rw", "--jobs=1", "--compile-seconds=200", *flags]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(command, "Gpu", Gpu)
        return command.tune(command.parser_for("tune", "").parse_args(arguments), lambda: [folder / "launches.jsonl"])


def test_tuning_and_then_using_the_file(tmp_path: Path, capsys: pytest.CaptureFixture[str], rule: WriteRule) -> None:
    first = tmp_path / "first"
    first.mkdir()
    assert tune(first) == command.FINDING
    output = capsys.readouterr()
    assert "20.0         8.0  0.400  100.0%  add: rules way=multiply num_warps=2" in output.out
    assert "likely miscompile of add with rules way=subtract: all differ" in output.err
    assert "arith.subf" in next(first.glob("tuned.miscompiles/add-*/candidate.ttgir")).read_text()

    measured = Gpu.measured
    assert tune(first) == 0 and Gpu.measured == measured
    assert tune(first, "--fixed-warps", "--set=way=add", num_stages=1) == 0
    assert "add: stock" in capsys.readouterr().out

    # The file is committed, and checked out elsewhere with other line ends.
    folder = first.rename(tmp_path / "elsewhere")
    for file in (folder / "my.rw", folder / "tuned.json"):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    ttir = tmp_path / "add.ttir"
    ttir.write_text(compiled().asm["ttir"])
    with install(tuned=folder / "tuned.json", strict=True):
        for kernel in (compiled(), triton.compile(str(ttir))):
            assert (arithmetic(kernel), kernel.metadata.num_warps) == ({"mul"}, 2)
            assert ".reqntid 64" in kernel.asm["ptx"]
        assert arithmetic(compiled(num_warps=8)) == {"add"}

    for place in ("", "after inliner"):
        with install(rule(SUBTRACT, place=place), tuned=folder / "tuned.json", strict=True):
            found = [arithmetic(compiled(**options)) for options in ({}, {"num_stages": 1}, {"num_warps": 8})]
            assert found == [{"mul"}, {"add"}, {"sub"}]

    script = sample_kernels.__file__, "cuda"
    assert python("-m", "rewarp.triton", "--tuned", folder / "tuned.json", *script) == "mul"
    assert python(*script, REWARP_TRITON=shlex.join(["--tuned", str(folder / "tuned.json")])) == "mul"

    saved = (folder / "tuned.json").read_bytes()
    for old, new, why in (
        (b"cuda:90", b"cuda:80", "for cuda:80, not cuda:90"),
        (b'"triton": "3', b'"triton": "2', "for Triton 2"),
        (b"my.rw", b"gone.rw", "gone.rw changed"),
    ):
        (folder / "tuned.json").write_bytes(saved.replace(old, new))
        with install(tuned=folder / "tuned.json"), pytest.warns(StaleTuningWarning, match=why) as given:
            assert arithmetic() == arithmetic(compiled(num_stages=1)) == {"add"}
        assert len(given) == 1
    (folder / "tuned.json").write_bytes(saved)
    (folder / "my.rw").write_text(RULES.replace("(a, b)", "(b, a)"))
    with install(tuned=folder / "tuned.json"), pytest.warns(StaleTuningWarning, match="my.rw changed"):
        assert arithmetic() == {"add"}


@pytest.mark.parametrize(
    "text, cause",
    [
        (None, "No such file"),
        ("{", "line 1"),
        ("[]", "not a file that `tune` wrote"),
        ('{"version": 2, "kernels": []}', "its version is 2"),
        ('{"version": 1, "kernels": [{"name": 1}]}', "kernel 1 has no valid 'name'"),
    ],
)
def test_a_broken_file_is_refused_by_name(tmp_path: Path, rule: WriteRule, text: str | None, cause: str) -> None:
    path = tmp_path / "tuned.json"
    if text is not None:
        path.write_text(text)
        assert tune(tmp_path) == command.TROUBLE and path.read_text() == text
    install(rule(MULTIPLY))
    with pytest.raises(RewarpError, match=f"tuned.json: .*{cause}"):
        install(tuned=path)
    assert arithmetic() == {"mul"}


def test_a_worker_outlives_a_crash_a_hang_and_an_exception() -> None:
    workers = Workers(1, int)  # type: ignore[arg-type]
    try:
        with pytest.raises(Failed, match="crashed"):
            workers.call(60, os._exit, 1)
        with pytest.raises(Failed, match="took over 0.1 s"):
            workers.call(0.1, time.sleep, 600)
        with pytest.raises(Failed, match="ZeroDivisionError"):
            workers.call(60, divmod, 1, 0)
        assert workers.call(60, divmod, 7, 2) == (3, 1)
    finally:
        workers.close()
