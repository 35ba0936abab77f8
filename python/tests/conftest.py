from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
import rewarp.triton
import sample_kernels
import triton

WriteRule = Callable[..., Path]


@pytest.fixture(autouse=True)
def own_caches(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path / "triton"))
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(tmp_path / "inductor"))
    yield
    rewarp.triton.uninstall()


@pytest.fixture
def backend(request: pytest.FixtureRequest) -> Iterator[str]:
    """Has Triton compile for a GPU that is not there."""
    name = getattr(request, "param", "cuda")
    sample_kernels.use(name)
    yield name
    sample_kernels.add.device_caches.clear()
    sample_kernels.product.device_caches.clear()
    triton.runtime.driver.set_active(None)


@pytest.fixture
def rule(tmp_path: Path) -> WriteRule:
    """Writes a rule that is wrong on purpose, so that it shows: float additions become `replacement`."""

    def write(replacement: str, name: str = "my rulé.rw", place: str = "") -> Path:
        path = tmp_path / name
        text = f"Pattern Add => replace op<arith.addf>(a: Value, b: Value) -> (t: Type) with {replacement} -> (t);\n"
        text += f"Pass Placed {{ {place}; greedy Add; }}\n" if place else ""
        path.write_text(text, encoding="utf-8")
        return path

    return write


MULTIPLY, SUBTRACT = "op<arith.mulf>(a, b)", "op<arith.subf>(a, b)"
ENDLESS, UNKNOWN_TO_TRITON = "op<arith.addf>(b, a)", "op<my.add>(a, b)"
PASS = "remove_layout_conversions"

both_backends = pytest.mark.parametrize("backend", ["cuda", "hip"], indirect=True)
without_gpu = [pytest.mark.usefixtures("backend"), pytest.mark.filterwarnings("error:rewarp")]


def python(*arguments: str | Path, **environment: str) -> str:
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, env={**os.environ, **environment}, text=True).strip()
