"""Compiles kernels through rules, for CUDA and HIP, with the Triton that is installed."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import Any

import pytest
import sample_kernels
import triton
from conftest import MULTIPLY, PASS, SUBTRACT, WriteRule, both_backends, python, without_gpu
from rewarp import RewarpError
from rewarp.triton import install, uninstall
from sample_kernels import arithmetic, compiled

pytestmark = without_gpu


@both_backends
def test_layouts_replace_every_run_of_the_pass(tmp_path: Path) -> None:
    install("triton/layouts", strict=True, dump=tmp_path / "dump")
    kernel = compiled(sample_kernels.product)
    (folder,) = (tmp_path / "dump").glob("product-*")
    before, after = ((folder / f"1.{side}.ttgir").read_text() for side in ("before", "after"))
    assert after.count("ttg.convert_layout") < before.count("ttg.convert_layout") / 2
    assert (folder / "3.after.ttgir").exists()
    assert "mma" in kernel.asm["ttgir"] and "sample_kernels.py" in kernel.asm["ttgir"]


@both_backends
def test_splitting_the_pipeline_changes_nothing_by_itself(tmp_path: Path) -> None:
    idle = tmp_path / "idle.rw"
    idle.write_text("Pattern Never => replace op<math.tan>(x: Value) with x;")
    stock = compiled(sample_kernels.product)
    install(idle, after=PASS, strict=True)
    ours = compiled(sample_kernels.product)
    assert ours.hash != stock.hash
    assert ours.asm["llir"] == stock.asm["llir"]


def test_rules_run_where_they_are_told(rule: WriteRule, tmp_path: Path) -> None:
    def conversions_seen(name: str, **place: Any) -> int:
        with install(rule(MULTIPLY), dump=tmp_path / name, **place):
            assert arithmetic() == {"mul"}
        return next((tmp_path / name).glob("add-*/1.before.ttgir")).read_text().count("ttg.convert_layout")

    assert conversions_seen("replace", replace=PASS) > 0
    assert conversions_seen("coalesce", after="coalesce") > 0
    assert conversions_seen("after", after=PASS) == 0
    assert conversions_seen("end") == 0


@both_backends
def test_an_edit_shows_in_the_assembly_with_a_warm_cache(rule: WriteRule) -> None:
    assert arithmetic() == {"add"}
    install(rule(MULTIPLY))
    assert arithmetic() == {"mul"}
    install(rule(SUBTRACT))
    assert arithmetic() == {"sub"}
    uninstall()
    assert arithmetic() == {"add"}


def test_the_key_on_disk_follows_included_files_even_after_install(rule: WriteRule, tmp_path: Path) -> None:
    def from_disk() -> set[str]:
        sample_kernels.add.device_caches.clear()
        return arithmetic()

    main = tmp_path / "main.rw"
    main.write_text('#include "part.rw"\n')
    rule(MULTIPLY, "part.rw")
    install(main)
    assert from_disk() == {"mul"}
    rule(SUBTRACT, "part.rw")
    assert from_disk() == {"sub"}
    rule(MULTIPLY, "part.rw")
    assert from_disk() == {"mul"}
    assert len(list((tmp_path / "triton").glob("*/add.ptx"))) == 2


def test_a_block_restores_what_was_before(rule: WriteRule) -> None:
    with install(rule(MULTIPLY, "a.rw")):
        with install(rule(SUBTRACT, "b.rw")):
            assert arithmetic() == {"sub"}
        assert arithmetic() == {"mul"}
    assert arithmetic() == {"add"}


def test_a_relative_path_outlasts_a_change_of_directory(rule: WriteRule, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(rule(MULTIPLY, "-my.rw").parent)
    install("-my.rw")
    monkeypatch.chdir("/")
    assert arithmetic() == {"mul"}


def test_options_reach_the_rules_and_the_key(tmp_path: Path) -> None:
    path = tmp_path / "option.rw"
    path.write_text("""
        Option enabled: Bool = true;
        Pattern Add {
          let add = op<arith.addf>(a: Value, b: Value);
          where enabled;
          replace add with op<arith.mulf>(a, b);
        }""")
    for enabled, expected in ((True, "mul"), (False, "add")):
        install(path, options={"enabled": enabled})
        assert arithmetic() == {expected}


@both_backends
def test_a_hook_keeps_working(rule: WriteRule) -> None:
    seen = []

    def hook(*arguments: Any) -> Any:
        if not arguments:
            return "hook", "hook"
        stages, stage = arguments[1], arguments[1]["ttgir"]

        def look(*inputs: Any) -> Any:
            seen.append(str(module := stage(*inputs)))
            return module

        stages["ttgir"] = look

    with triton.knobs.runtime.scope():
        triton.knobs.runtime.add_stages_inspection_hook = hook
        with install(rule(MULTIPLY)):
            assert arithmetic() == {"mul"}
        assert arithmetic() == {"add"}
    assert ["arith.mulf" in text for text in seen] == [True, False]


def test_mistakes_are_refused_at_install(rule: WriteRule) -> None:
    with pytest.raises(RewarpError, match="missing.rw"):
        install("missing.rw")
    with pytest.raises(RewarpError, match="broken.rw:1"):
        install(rule("op<arith.mulf>(a, c)", "broken.rw"))
    with pytest.raises(RewarpError, match="no_such_option"):
        install(rule(MULTIPLY), options={"no_such_option": 1})
    with pytest.raises(ValueError, match=f"did you mean '{PASS}'"):
        install(rule(MULTIPLY), replace="remove-layout-conversion")
    with pytest.raises(ValueError, match="not both"):
        install(rule(MULTIPLY), replace=PASS, after=PASS)
    assert arithmetic() == {"add"}


def test_a_dump_is_written_with_a_warm_cache(rule: WriteRule, tmp_path: Path) -> None:
    for _ in range(2):
        install(rule(MULTIPLY), dump=tmp_path / "dump")
        compiled()
    assert len(list((tmp_path / "dump").glob("add-*/1.after.ttgir"))) == 2


@both_backends
def test_an_unmodified_script_shares_one_cache(rule: WriteRule, backend: str) -> None:
    script = [sample_kernels.__file__, backend]
    assert python("-m", "rewarp.triton", "--rules", rule(MULTIPLY), "--replace", PASS, *script) == "mul"
    assert python(*script, REWARP_TRITON=shlex.join(["--rules", str(rule(SUBTRACT)), "--replace", PASS])) == "sub"
    assert python(*script) == "add"


def test_a_script_overrides_the_variable(rule: WriteRule) -> None:
    script = "import sys, rewarp.triton as r; r.install(sys.argv[2]); sys.path += sys.argv[1:2]; "
    script += "import sample_kernels as k; k.use('cuda'); print(*k.arithmetic())"
    variable = shlex.join(["--rules", str(rule(SUBTRACT, "other.rw"))])
    assert python("-c", script, Path(__file__).parent, rule(MULTIPLY), REWARP_TRITON=variable) == "mul"


def test_the_launcher_reaches_child_processes(rule: WriteRule, tmp_path: Path) -> None:
    parent = tmp_path / "parent.py"
    parent.write_text("import subprocess, sys\nsubprocess.run([sys.executable, *sys.argv[1:]], check=True)")
    assert python("-m", "rewarp.triton", "--rules", rule(MULTIPLY), parent, sample_kernels.__file__, "cuda") == "mul"
