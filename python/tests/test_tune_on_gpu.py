"""Tunes a program from end to end. Needs torch and an NVIDIA GPU. As a script, it is that program."""

from __future__ import annotations

import json
import subprocess
import sys
from pathlib import Path

import pytest
import sample_kernels
from conftest import python

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

PLANTED = """
Option fault: "none" | "wrong" | "wild" = "none" with tune("wrong", "wild");

Pattern Wrong {
  let add = op<arith.addf>(a: Value, b: Value);
  where fault == "wrong";
  replace add with a;
}

Pattern Wild {
  let step = op<tt.addptr>(base: Value, offset: Value) -> (t: Type);
  where fault == "wild" && offset.type.bits == 32;
  rewrite step with {
    let wide = with_element(offset.type, type<"i64">);
    let far = op<arith.constant> {value = number_attr(shift_left(1, 44), wide)} -> (wide);
    replace step with op<tt.addptr>(base, far) -> (t);
  };
}
"""


def test_planted_faults_are_reported_and_never_chosen(tmp_path: Path) -> None:
    (tmp_path / "planted.rw").write_text(PLANTED)
    out = tmp_path / "tuned.json"
    flags = [f"--out={out}", "--rules=triton/layouts", f"--rules={tmp_path}/planted.rw"]
    command = [sys.executable, "-m", "rewarp.triton", "tune", *flags, __file__]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    print(done.stdout, done.stderr)
    assert done.returncode == 1 and done.stdout.startswith("agrees")
    assert "likely miscompile of add with rules fault=wrong" in done.stderr
    assert "likely miscompile of triton_" in done.stderr and "in time with: rules fault=wild" in done.stderr
    entries = json.loads(out.read_text())["kernels"]
    assert len(entries) == 2 and not any(entry["options"].get("fault") for entry in entries)
    assert python("-m", "rewarp.triton", "--tuned", out, "--strict", __file__) == "agrees"


if __name__ == "__main__":
    x, y, total = (torch.randn(2048, 512, device="cuda") for _ in range(3))
    sample_kernels.add[1,](x, y, total)
    torch.testing.assert_close(total[0, :64], (x + y)[0, :64])
    torch.testing.assert_close(torch.compile(lambda x, y: (x + y).softmax(1))(x, y), (x + y).softmax(1))
    print("agrees")
