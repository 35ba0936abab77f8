"""Ties the active setup into torch.compile: its caches, and its pool of compile workers."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any

from rewarp.triton import _compiler
from rewarp.triton._patching import when_imported, wrap
from rewarp.triton._setup import Setup


def follow() -> None:
    """To be called whenever the active setup changes."""
    patch()
    if "torch._dynamo" in sys.modules:
        # Functions that are already compiled hold on to their kernels.
        sys.modules["torch"].compiler.reset()


@functools.cache
def patch() -> None:
    """Not to be first called while torch is half imported."""
    when_imported("torch.utils._triton", lambda module: wrap(module, "triton_hash_with_backend", _fresh_hash))
    when_imported("torch._inductor.codecache", lambda module: wrap(module.FxGraphHashDetails, "__init__", _graph_key))
    when_imported("torch._functorch._aot_autograd.autograd_cache", _patch_autograd_cache)
    when_imported("torch._inductor.async_compile", _patch_worker)


def _key() -> str:
    return _compiler.active.key() if _compiler.active else ""


def _fresh_hash(stock: Any) -> Any:
    """It is written into each kernel's source, by which the caches of kernels and of their tuning go."""
    stock.cache_clear()
    return stock()


def _graph_key(stock: Callable[..., None], details: Any, *arguments: Any, **keywords: Any) -> None:
    stock(details, *arguments, **keywords)
    if key := _key():
        details.rewarp = key


def _patch_autograd_cache(module: Any) -> None:
    """A backward graph is compiled on first use, maybe under other rules than its entry's key was made for."""
    made_for: dict[str, str] = {}

    def note(stock: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        result = stock(*arguments, **keywords)
        made_for[result[0]] = _key()
        return result

    def save(stock: Callable[..., None], key: str, *arguments: Any, **keywords: Any) -> None:
        if made_for.get(key, "") == _key():
            stock(key, *arguments, **keywords)

    wrap(module, "autograd_cache_key", note)
    wrap(module.AOTAutogradCache, "save", save)


def _patch_worker(module: Any) -> None:
    module._worker_compile_triton = _Job(module._worker_compile_triton)


class _Job:
    """Replaces the function that Inductor sends to its workers, and takes the active setup along.

    The workers are other processes, which may be older than the setup or outlive it.
    """

    def __init__(self, compile_kernel: Callable[..., Any]) -> None:
        self._compile_kernel = compile_kernel

    def __call__(self, *arguments: Any) -> Any:
        return self._compile_kernel(*arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial, (_work, _compiler.active, self._compile_kernel)


def _work(setup: Setup | None, compile_kernel: Callable[..., Any], *arguments: Any) -> _Outcome:
    fallbacks: dict[str, str] = {}
    _compiler.activate(setup)
    _compiler.on_fallback = fallbacks.__setitem__
    return _Outcome(compile_kernel(*arguments), fallbacks)


class _Outcome:
    """Arrives as the worker's plain result, and gives its warnings on arrival: a worker's output is discarded."""

    def __init__(self, result: Any, fallbacks: dict[str, str]) -> None:
        self._parts = result, fallbacks

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrive, self._parts


def _arrive(result: Any, fallbacks: dict[str, str]) -> Any:
    for kernel, cause in fallbacks.items():
        _compiler.warn_once(kernel, cause)
    return result
