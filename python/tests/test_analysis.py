from pathlib import Path

import pytest
import rewarp
from conftest import MULTIPLY, WriteRule

IR = "func.func @f(%x: f32) -> f32 {\n  %y = arith.addf %x, %x : f32\n  return %y : f32\n}\n"
KERNEL = (Path(__file__).parents[2] / "examples/transpose.ttgir").read_text()


def test_cost_is_given_by_line_and_after_the_rules() -> None:
    cost = rewarp.cost(KERNEL, "triton/layouts")
    assert cost.conversions == KERNEL.count("ttg.convert_layout") == sum(line.conversions for line in cost.lines)
    assert cost.after is not None and cost.after.ns < cost.ns
    assert rewarp.cost(KERNEL).after is None
    with pytest.raises(rewarp.RewarpError, match="no target"):
        rewarp.cost(IR)


def test_only_same_is_true() -> None:
    assert rewarp.equiv(IR, IR)
    different = rewarp.equiv(IR, IR.replace("addf", "mulf"))
    assert not different and different.outcome == "different" and "%x = " in different.report
    undecided = rewarp.equiv(IR, IR.replace("arith.addf %x, %x : f32", '"my.op"(%x) : (f32) -> f32'))
    assert not undecided and undecided.outcome == "undecided"
    with pytest.raises(rewarp.RewarpError, match="%z"):
        rewarp.equiv(IR, IR.replace("return %y", "return %z"))


def test_verify_refutes_passes_and_abstains(rule: WriteRule) -> None:
    assert rewarp.verify(rule(MULTIPLY), cases=5).outcome == "refuted"
    assert rewarp.verify(rule("op<arith.subf>(a, op<arith.negf>(b) -> (t))"), IR).outcome == "passed"
    assert rewarp.verify(rule(MULTIPLY), IR.replace("addf", "subf")).outcome == "undecided"


def test_an_option_may_be_a_float(tmp_path: Path) -> None:
    rules = tmp_path / "scale.rw"
    rules.write_text(
        "Option scale: Float = 1.0;\n"
        "Pattern => replace op<arith.addf>(a: Value, b: Value) with op<arith.mulf>(a, b) where scale < 0.001;\n"
    )
    assert "arith.mulf" in rewarp.opt(IR, rules, options={"scale": 1e-7})
    assert "arith.addf" in rewarp.opt(IR, rules, options={"scale": 0.5})
