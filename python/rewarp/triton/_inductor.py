"""Ties the active setup into torch.compile: its caches, and its pool of compile workers."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any

from rewarp._command import RewarpError
from rewarp.triton import _compiler, _notices
from rewarp.triton._notices import FallbackWarning, Notice
from rewarp.triton._patching import missing, release, when_imported, wrap
from rewarp.triton._setup import Setup

OLDEST = (2, 10)
"""The first PyTorch that comes with Triton 3.6."""

_refusals: list[str] = []


def require_support() -> None:
    """Of the modules that have been patched so far."""
    if _refusals:
        raise RewarpError(_refusals[0])


def forget_compiled_functions() -> None:
    """They hold on to their kernels."""
    if "torch._dynamo" in sys.modules:
        sys.modules["torch"].compiler.reset()


def patch() -> None:
    """Checks what is imported by now, and only then changes it. Not to be called while torch is half imported."""
    for name in _PATCHES:
        if name in sys.modules and (refusal := _refusal(name)):
            raise RewarpError(refusal)
    _watch_imports()


@functools.cache
def _watch_imports() -> None:
    for name in _PATCHES:
        when_imported(name, functools.partial(_patch_module, name))


def _refusal(name: str) -> str | None:
    torch = sys.modules["torch"]
    if name == "torch" and release(torch) < OLDEST:
        why = "rewarp needs {}.{} or later".format(*OLDEST)
    elif absent := missing(sys.modules[name], _PATCHES[name][0]):
        why = f"it has no {name}.{absent[0]}"
    else:
        return None
    return f"PyTorch {torch.__version__} is not supported: {why}"


def _patch_module(name: str, module: Any) -> None:
    if (refusal := _refusal(name)) is None:
        _PATCHES[name][1](module)
        return
    # With part of the patches, Inductor's caches could mix up kernels made with and without rules.
    setup = _compiler.active
    if setup and setup.strict:
        raise RewarpError(refusal)
    _compiler.activate(None)
    _refusals.append(refusal)
    if setup:
        _notices.give((FallbackWarning, "torch", f"rewarp's rules are switched off. {refusal}"))


def _key() -> str:
    return _compiler.active.key() if _compiler.active else ""


def _patch_backend_hash(module: Any) -> None:
    """It is written into each kernel's source, by which the caches of kernels and of their tuning go."""
    cache_clear = module.triton_hash_with_backend.cache_clear

    def fresh(stock: Callable[[], str]) -> str:
        cache_clear()
        return stock()

    wrap(module, "triton_hash_with_backend", fresh)
    module.triton_hash_with_backend.cache_clear = cache_clear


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
    module._worker_compile_triton = _WorkerCall(module._worker_compile_triton)


class _WorkerCall:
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
    notices: list[Notice] = []
    _compiler.activate(setup)
    _notices.give = notices.append
    return _Outcome(compile_kernel(*arguments), notices)


class _Outcome:
    """Arrives as the worker's plain result, and gives its warnings on arrival: a worker's output is discarded."""

    def __init__(self, result: Any, notices: list[Notice]) -> None:
        self._parts = result, notices

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrive, self._parts


def _arrive(result: Any, notices: list[Notice]) -> Any:
    for notice in notices:
        _notices.warn_once(notice)
    return result


# For each module, what it must have, and what is done to it.
_PATCHES: dict[str, tuple[list[str], Callable[[Any], None]]] = {
    "torch": (["compiler.reset"], lambda _: None),
    "torch.utils._triton": (["triton_hash_with_backend.cache_clear"], _patch_backend_hash),
    "torch._inductor.codecache": (
        ["FxGraphHashDetails"],
        lambda module: wrap(module.FxGraphHashDetails, "__init__", _graph_key),
    ),
    "torch._functorch._aot_autograd.autograd_cache": (
        ["autograd_cache_key", "AOTAutogradCache.save"],
        _patch_autograd_cache,
    ),
    "torch._inductor.async_compile": (["_worker_compile_triton"], _patch_worker),
}
