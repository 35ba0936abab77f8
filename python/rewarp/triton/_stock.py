"""Finds the parts of Triton that rewarp changes, and refuses a Triton that lacks one. It changes nothing itself."""

from __future__ import annotations

import functools
import importlib
import sys
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from rewarp._command import RewarpError
from rewarp.triton._patching import missing, release, undecorated
from rewarp.triton._places import TTGIR, TTIR, PassNames

OLDEST = (3, 6)
_CALLED = (
    "compiler.compiler.compile",
    "runtime.jit.compute_cache_key",
    "_C.libtriton.ir.pass_manager",
    "_C.libtriton.ir.parse_mlir_module",
)
_FIRST_PASS = {TTIR: "add_inliner", TTGIR: "add_convert_to_ttgpuir"}


@dataclass(frozen=True, eq=False)
class Stock:
    version: str
    compile: FunctionType
    backends: list[Any]
    stages: list[tuple[str, FunctionType]]
    """The backends' functions that list passes."""
    passes: PassNames


def find() -> Stock:
    # With REWARP_TRITON set, the import calls back here, so it comes before the cache is asked.
    return _find(importlib.import_module("triton"))


@functools.cache
def _find(triton: Any) -> Stock:
    def refuse(why: str) -> RewarpError:
        return RewarpError(f"Triton {triton.__version__} is not supported: {why}")

    if release(triton) < OLDEST:
        raise refuse("rewarp needs {}.{} or later".format(*OLDEST))
    if absent := missing(triton, _CALLED):
        raise refuse(f"it has no triton.{absent[0]}")
    compiler = triton.compiler.compiler
    compile = undecorated(compiler.compile, compiler, "compile", "add_stages")
    if compile is None:
        raise refuse("its `compile` has been replaced")

    backends = [backend.compiler for backend in triton.backends.backends.values()]
    backends = [backend for backend in backends if hasattr(backend, TTGIR)]
    if not backends:
        raise refuse(f"none of its backends has a {TTGIR}")
    stages: dict[FunctionType, str] = {}
    passes: dict[str, set[str]] = {TTIR: set(), TTGIR: set()}
    for backend in backends:
        if absent := missing(backend, ("hash", "add_stages", TTIR)):
            raise refuse(f"it has no {backend.__name__}.{absent[0]}")
        for stage, first_pass in _FIRST_PASS.items():
            # A backend without it is no reason to refuse the others. Its kernels fall back.
            if function := undecorated(getattr(backend, stage), sys.modules[backend.__module__], stage, first_pass):
                stages[function] = stage
                names = function.__code__.co_names
                passes[stage] |= {name.removeprefix("add_") for name in names if name.startswith("add_")}
    version = "{}.{}".format(*release(triton))
    return Stock(version, compile, backends, [(stage, function) for function, stage in stages.items()], passes)
