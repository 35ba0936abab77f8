"""Runs torch.compile through rules, with warm caches and a pool of workers. Needs torch and a GPU."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest
from conftest import ENDLESS, MULTIPLY, SUBTRACT, WriteRule
from rewarp.triton import FallbackWarning, install

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def five_plus_three() -> Any:
    return torch.compile(lambda x, y: x + y)(*(torch.full((64,), n, device="cuda") for n in (5.0, 3.0)))[0].item()


def start_workers() -> None:
    """Until they are up, Inductor compiles in the main process."""
    from torch._inductor.async_compile import AsyncCompile

    AsyncCompile.wait_pool_ready()
    assert AsyncCompile.use_process_pool()


def test_workers_and_caches_follow_the_setup(rule: WriteRule) -> None:
    start_workers()
    assert five_plus_three() == 8
    for replacement, expected in ((MULTIPLY, 15), (SUBTRACT, 2), (MULTIPLY, 15)):
        with install(rule(replacement), strict=True):
            assert five_plus_three() == expected
        assert five_plus_three() == 8


def test_a_workers_warning_reaches_the_program(rule: WriteRule) -> None:
    start_workers()
    with install(rule(ENDLESS)), pytest.warns(FallbackWarning, match="triton_poi_fused_add"):
        assert five_plus_three() == 8


def test_a_backward_graph_compiled_under_rules_is_not_kept_for_stock(rule: WriteRule) -> None:
    def forward() -> tuple[Any, Any]:
        x = torch.full((64,), 5.0, device="cuda", requires_grad=True)
        return torch.compile(lambda x: (x * x).sum())(x), x

    loss, x = forward()
    with install(rule(MULTIPLY)):
        assert torch.autograd.grad(loss, x)[0][0] == 25
    assert torch.autograd.grad(*forward())[0][0] == 10


def test_an_unmodified_script_shares_its_caches(rule: WriteRule) -> None:
    def run(*launcher: str | Path) -> str:
        environment = {**os.environ, "TORCHINDUCTOR_COMPILE_THREADS": "2"}
        return subprocess.check_output([sys.executable, *launcher, __file__], env=environment, text=True).strip()

    assert run() == "8.0"
    assert run("-m", "rewarp.triton", "--rules", rule(MULTIPLY)) == "15.0"
    assert run() == "8.0"


if __name__ == "__main__":
    start_workers()
    print(five_plus_three())
