"""Passes in rule files say where in Triton's pipeline they belong."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import pytest
import sample_kernels
import triton
from conftest import MULTIPLY, PASS, SUBTRACT, WriteRule, both_backends, python, without_gpu
from rewarp import RewarpError
from rewarp.triton import RemarkWarning, install
from sample_kernels import arithmetic, compiled

pytestmark = without_gpu


def inputs(folder: Path, rules: Any, kernel: Any = sample_kernels.add, **arguments: Any) -> list[str]:
    """What each run of the rules was given."""
    dump = folder / f"dump{len(list(folder.iterdir()))}"
    with install(rules, dump=dump, strict=True, **arguments):
        compiled(kernel)
    return [path.read_text() for path in sorted(dump.glob("*/*.before.*"))]


def test_a_place_is_before_after_or_instead_of_a_pass(rule: WriteRule, tmp_path: Path) -> None:
    def conversions(place: str) -> list[bool]:
        return ["ttg.convert_layout" in text for text in inputs(tmp_path, rule(MULTIPLY, place=place))]

    assert conversions("before coalesce") == [False]
    assert conversions("after coalesce") == [True]
    assert conversions(f"after first {PASS}") == [False]
    assert conversions(f"before first {PASS}; before second {PASS}") == [True, False]
    assert conversions(f"instead of first {PASS}; before second {PASS}") == [True, True]
    assert conversions("after coalesce; after make_ttgir") == [True, False]


@both_backends
def test_one_run_of_a_pass_or_all(rule: WriteRule, tmp_path: Path) -> None:
    def seen(run: str) -> list[str]:
        return inputs(tmp_path, rule(MULTIPLY, place=f"before {run} {PASS}"), sample_kernels.product)

    every = seen("")
    assert len(every) >= 3 and every[0] != every[-1]
    assert seen("first") == every[:1]
    (last,) = seen("last")
    assert last.count("ttg.local_alloc") == every[-1].count("ttg.local_alloc") > 0


@both_backends
@pytest.mark.parametrize("place", ["before make_ttir", "after inliner", "instead of cse of make_ttir"])
def test_rules_run_on_ttir(rule: WriteRule, place: str) -> None:
    install(rule(MULTIPLY, place=place), strict=True)
    assert "arith.mulf" in compiled().asm["ttir"] and arithmetic() == {"mul"}


def test_rules_for_the_finished_ttir_also_run_on_a_file(rule: WriteRule, tmp_path: Path) -> None:
    path = tmp_path / "add.ttir"
    path.write_text(compiled().asm["ttir"])
    rules = [rule(SUBTRACT, "a.rw", "after inliner"), rule(MULTIPLY, "b.rw", "after make_ttir")]
    install(rules, strict=True, dump=tmp_path / "dump")
    assert arithmetic(triton.compile(str(path))) == {"mul"}
    assert [file.name for file in sorted(tmp_path.glob("dump/*/*"))] == ["1.after.ttir", "1.before.ttir"]


def test_files_compose_by_their_places(rule: WriteRule, tmp_path: Path) -> None:
    rules: list[str | Path] = [
        rule(SUBTRACT, "late.rw"),
        "triton/layouts",
        rule(MULTIPLY, "early.rw", "after make_ttir"),
    ]
    with install(rules, strict=True):
        assert arithmetic() == {"mul"}
    assert len(inputs(tmp_path, rules)) == len(inputs(tmp_path, "triton/layouts")) + 2


def test_a_pass_keeps_the_places_of_those_that_it_runs_unless_it_has_its_own(rule: WriteRule, tmp_path: Path) -> None:
    rule(MULTIPLY, "part.rw", "after make_ttir")
    main = tmp_path / "main.rw"
    main.write_text('#include "part.rw"\nPass All { run Placed; cse; }')
    assert ["ttg.num-warps" in text for text in inputs(tmp_path, main)] == [False, True]
    main.write_text('#include "part.rw"\nPass All { after coalesce; run Placed; cse; }')
    assert ["ttg.convert_layout" in text for text in inputs(tmp_path, main)] == [True]


def test_an_argument_overrides_every_place(rule: WriteRule, tmp_path: Path) -> None:
    (text,) = inputs(tmp_path, rule(MULTIPLY, place="after make_ttir"), after="coalesce")
    assert "ttg.convert_layout" in text


def test_rules_that_never_ran_are_remarked_on(rule: WriteRule) -> None:
    install([rule(SUBTRACT, "amd.rw", "after block_pingpong"), rule(MULTIPLY)], strict=True)
    with pytest.warns(RemarkWarning, match="amd.rw:2: .* does not run block_pingpong"):
        assert arithmetic() == {"mul"}


@pytest.mark.parametrize(
    "place, message",
    [
        ("after coalesc", "rw:2: Triton has no pass 'coalesc' .* did you mean 'coalesce'"),
        ("after coalesce of make_ttir", "no pass 'coalesce' in make_ttir"),
        ("after cse of make_llir", "no stage 'make_llir'"),
        ("instead of make_ttir", "is a whole stage"),
        ("after each cse", "this is not a place"),
    ],
)
def test_a_wrong_place_is_refused_at_install(rule: WriteRule, place: str, message: str) -> None:
    with pytest.raises(RewarpError, match=message):
        install(rule(MULTIPLY, place=place))


def test_a_place_may_be_for_another_version(rule: WriteRule) -> None:
    install(rule(MULTIPLY, place="after pass_of_old; after coalesce"), strict=True)
    assert arithmetic() == {"mul"}


def test_rules_can_be_limited_to_kernels_by_name(rule: WriteRule) -> None:
    for kernels, expected in ("a*", "mul"), (["ad", "product"], "add"), (["product", "add"], "mul"), ([], "add"):
        install(rule(MULTIPLY), kernels=kernels)
        assert arithmetic() == {expected}
    launcher: list[str | Path] = ["-m", "rewarp.triton", "--rules", rule(MULTIPLY), "--kernel", "product"]
    assert python(*launcher, sample_kernels.__file__, "cuda") == "add"
