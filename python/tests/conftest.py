from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
import rewarp.triton

WriteRule = Callable[..., Path]


@pytest.fixture(autouse=True)
def own_caches(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path / "triton"))
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(tmp_path / "inductor"))
    yield
    rewarp.triton.uninstall()


@pytest.fixture
def rule(tmp_path: Path) -> WriteRule:
    """Writes a rule that is wrong on purpose, so that it shows: float additions become `replacement`."""

    def write(replacement: str, name: str = "my rulé.rw") -> Path:
        path = tmp_path / name
        text = f"Pattern Add => replace op<arith.addf>(a: Value, b: Value) -> (t: Type) with {replacement} -> (t);\n"
        path.write_text(text, encoding="utf-8")
        return path

    return write


MULTIPLY, SUBTRACT = "op<arith.mulf>(a, b)", "op<arith.subf>(a, b)"
ENDLESS, UNKNOWN_TO_TRITON = "op<arith.addf>(b, a)", "op<my.add>(a, b)"
