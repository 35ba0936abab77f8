from __future__ import annotations

import pytest
import rewarp
from conftest import MULTIPLY, WriteRule

IR = "func.func @f(%x: f32) -> f32 {\n  %y = arith.addf %x, %x : f32\n  return %y : f32\n}\n"


def test_rules_rewrite_text(rule: WriteRule) -> None:
    assert "arith.addf" in rewarp.opt(IR)
    assert "arith.mulf %x, %x" in rewarp.opt(IR, rule(MULTIPLY))


def test_an_error_carries_the_diagnostic() -> None:
    with pytest.raises(rewarp.RewarpError, match="%z"):
        rewarp.opt(IR.replace("return %y", "return %z"))
    with pytest.raises(rewarp.RewarpError, match="cuda:90"):
        rewarp.opt(IR, target="cuda:9")
