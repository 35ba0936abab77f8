"""Compiles a candidate, in a worker."""

from __future__ import annotations

import json
import math
import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rewarp._command import RewarpError, run
from rewarp.triton import _compiler, _notices, _stock
from rewarp.triton._patching import wrap
from rewarp.triton._rules import RuleSet, digest
from rewarp.triton._setup import Setup


@dataclass(frozen=True)
class Binary:
    name: str
    code: bytes
    warps: int
    shared_bytes: int
    scratch_bytes: int
    """Of global memory, for each block."""
    ttgir: str
    modelled_ns: float


@dataclass(frozen=True)
class Built:
    ttgir_digest: str
    binary: Binary | None
    """`None` if another candidate came to the same TTGIR first."""


# Most options change nothing in most kernels. The first to reach some TTGIR makes a folder of its name in this one.
_claims = Path()
_claimed: list[str] = []


def prepare() -> None:
    os.nice(5)  # The process that times kernels must not wait for a core.
    os.environ["TRITON_DISABLE_LINE_INFO"] = "1"  # So that equal code gives equal bytes.
    _notices.give = lambda _: None
    for backend in _stock.find().backends:
        wrap(backend, "make_llir", _lower_once)


def _lower_once(stock: Callable[..., Any], backend: Any, module: Any, *arguments: Any) -> Any:
    # A second lowering is stock's, which rules that overflow shared memory are compared with.
    if not _claimed:
        _claimed.append(digest(module.str_nodebug()))
        (_claims / _claimed[0]).mkdir()
    return stock(backend, module, *arguments)


def build(ttir: str, options: dict[str, Any], rules: RuleSet | None, target: Any, claims: Path) -> Built | None:
    """`None` if the rules or Triton refuse it."""
    import triton

    global _claims
    _claims = claims
    _claimed.clear()
    _compiler.activate(Setup(rules, strict=True) if rules else None)
    with tempfile.TemporaryDirectory(dir=claims) as folder:
        os.environ["TRITON_CACHE_DIR"] = folder
        source = Path(folder, "kernel.ttir")
        source.write_text(ttir, encoding="utf-8")
        try:
            kernel = triton.compile(str(source), target=target, options=options)
        except FileExistsError:
            return Built(_claimed[0], None)
        except RewarpError:
            return None
    metadata, ttgir = kernel.metadata, kernel.asm["ttgir"]
    scratch = getattr(metadata, "global_scratch_size", 0)
    binary = Binary(metadata.name, kernel.kernel, metadata.num_warps, metadata.shared, scratch, ttgir, _price(ttgir))
    return Built(_claimed[0], binary)


def _price(ttgir: str) -> float:
    try:
        answer = run("cost", "--json", f"--triton-version={_stock.find().version}", "-", text=ttgir)
        return float(json.loads(answer)["kernels"][0]["ns"])
    except RewarpError:
        return math.inf
