"""Ties the active setup into Triton: its backends' TTGIR stage, and the keys of its caches.

Triton's `add_stages_inspection_hook` is left to others. It has room for one function, the next to set it
would switch the rules off, and Triton 3.6 leaves it out of its keys.
"""

from __future__ import annotations

import difflib
import functools
import inspect
import itertools
import warnings
from collections.abc import Callable
from typing import Any

from rewarp._command import RewarpError
from rewarp.triton._patching import wrap
from rewarp.triton._pipeline import Module, Pipeline, parse, pass_names
from rewarp.triton._setup import Setup

active: Setup | None = None
_warned: set[str] = set()


class FallbackWarning(UserWarning):
    """A kernel could not be rewritten, and was compiled as stock Triton would."""


def warn_once(kernel: str, cause: str) -> None:
    if kernel not in _warned:
        _warned.add(kernel)
        warnings.warn(f"rewarp left {kernel} to Triton's own passes: {cause}", FallbackWarning, stacklevel=1)


# A compile worker has no one to warn, and puts its own function here.
on_fallback: Callable[[str, str], None] = warn_once


def activate(setup: Setup | None) -> None:
    global active
    import triton  # noqa: F401  # With REWARP_TRITON set, this calls back here.

    if setup and (name := setup.replace or setup.after):
        _require_pass(name)
    _patch_triton()
    active = setup
    _warned.clear()


def _require_pass(name: str) -> None:
    names = sorted(set().union(*(pass_names(inspect.unwrap(backend.make_ttgir)) for backend in _backends())))
    if name not in names:
        close = difflib.get_close_matches(name, names, n=1)
        hint = f"did you mean {close[0]!r}?" if close else f"it has {', '.join(names)}"
        raise ValueError(f"Triton's TTGIR stage has no pass {name!r}; {hint}")


def _backends() -> list[Any]:
    from triton.backends import backends

    return [backend.compiler for backend in backends.values() if hasattr(backend.compiler, "make_ttgir")]


@functools.cache
def _patch_triton() -> None:
    """Once, and for good: with no setup active, each wrapper does just what it wraps."""
    from triton.compiler import CompiledKernel
    from triton.runtime import jit

    wrap(CompiledKernel, "__init__", _load_kernel)
    wrap(jit, "compute_cache_key", _key_in_memory)
    for backend in _backends():
        wrap(backend, "hash", _key_on_disk)
        wrap(backend, "make_ttgir", _make_ttgir)


def _key_in_memory(stock: Callable[..., str], *arguments: Any) -> str:
    """Every launch asks for this, so it reads no file."""
    return stock(*arguments) + (active.key_at_install if active else "")


def _key_on_disk(stock: Callable[..., str], backend: Any) -> str:
    """Part of the keys of compiled kernels, of autotuning results, and of Inductor's generated source."""
    return stock(backend) + (f"-rewarp-{active.key()}" if active else "")


def _make_ttgir(stock: Callable[..., Module], module: Module, metadata: dict[str, Any], *arguments: Any) -> Module:
    if (setup := active) is None:
        return stock(module, metadata, *arguments)
    kernel, original = module.get_entry_func_name(), module.str()
    rewrite = _dumping(setup, kernel, metadata.get("hash", ""))
    try:
        return Pipeline(module, rewrite, setup.replace, setup.after).run_stage(stock, metadata, *arguments)
    except RewarpError as error:
        cause = str(error)
    except RuntimeError as error:
        cause = f"a later pass of Triton's fails on the rules' output: {error}"
    # If this fails too, the kernel is at fault, and the error is Triton's.
    compiled = stock(parse(original, module.context), metadata, *arguments)
    if setup.strict:
        raise RewarpError(f"cannot rewrite {kernel}: {cause}")
    metadata["rewarp_fallback"] = cause
    return compiled


def _load_kernel(stock: Callable[..., None], kernel: Any, *arguments: Any, **keywords: Any) -> None:
    """A kernel that fell back says so also when it comes from the cache."""
    stock(kernel, *arguments, **keywords)
    if cause := getattr(kernel.metadata, "rewarp_fallback", None):
        on_fallback(kernel.name, cause)


def _dumping(setup: Setup, kernel: str, key: str) -> Callable[[str], str]:
    if setup.dump is None:
        return setup.rewrite
    # Inductor's names can be longer than a file's may be.
    folder, runs = setup.dump / f"{kernel.encode()[:200].decode(errors='ignore')}-{key[:8]}", itertools.count(1)

    def rewrite(before: str) -> str:
        run = next(runs)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{run}.before.ttgir").write_text(before, encoding="utf-8")
        after = setup.rewrite(before)
        (folder / f"{run}.after.ttgir").write_text(after, encoding="utf-8")
        return after

    return rewrite
