"""Ties the active setup into Triton: its compiler, and the keys of its caches.

Triton's `add_stages_inspection_hook` is left to others. It has room for one function, the next to set it
would switch the rules off, and Triton 3.6 leaves it out of its keys.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from rewarp._command import RewarpError
from rewarp.triton import _notices, _stock
from rewarp.triton._job import Fallback, Job, Metadata, Rewriting
from rewarp.triton._notices import FallbackWarning, RemarkWarning, StaleTuningWarning
from rewarp.triton._patching import divert, wrap
from rewarp.triton._pipeline import Module
from rewarp.triton._setup import Setup

active: Setup | None = None
_job: ContextVar[Job | None] = ContextVar("rewarp_job", default=None)


def activate(setup: Setup | None) -> None:
    global active
    if setup is not None:
        _patch_triton(_stock.find())
    active = setup
    _notices.forget()


@functools.cache
def _patch_triton(stock: _stock.Stock) -> None:
    """Once, and for good: with no setup active, each wrapper does just what it wraps."""
    from triton.runtime import jit

    divert(stock.compile, _compile)
    wrap(jit, "compute_cache_key", _key_in_memory)
    for backend in stock.backends:
        wrap(backend, "hash", _key_on_disk)
        wrap(backend, "add_stages", _add_stages)
    for stage, function in stock.stages:
        divert(function, functools.partial(_make, stage))


def _key_in_memory(stock: Callable[..., str], *arguments: Any) -> str:
    """Every launch asks for this, so it reads no file."""
    return stock(*arguments) + (active.key_at_install if active else "")


def _key_on_disk(stock: Callable[..., str], backend: Any) -> str:
    """Part of the keys of compiled kernels, of autotuning results, and of Inductor's generated source."""
    setup = job.setup if (job := _job.get()) else active
    return stock(backend) + (f"-rewarp-{setup.key()}" if setup else "")


def _compile(stock: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    if (setup := active) is None:
        return stock(*arguments, **keywords)

    def compile_as(job: Job) -> Any:
        token = _job.set(job)
        try:
            return stock(*arguments, **keywords)
        finally:
            _job.reset(token)

    kernel = _compile_or_fall_back(setup, compile_as)
    # These are cached with the kernel, so that a later run hears of them too.
    if cause := getattr(kernel.metadata, "rewarp_fallback", None):
        _notices.give((FallbackWarning, kernel.name, f"rewarp left {kernel.name} to Triton's own passes: {cause}"))
    if remarks := getattr(kernel.metadata, "rewarp_remarks", None):
        _notices.give((RemarkWarning, kernel.name, f"rewarp's rules remark on {kernel.name}:\n{remarks}"))
    if setup.tuned and (why := getattr(kernel.metadata, "rewarp_stale", None)):
        text = f"rewarp skips the entry for {kernel.name} in {setup.tuned.path}, and any like it: {why}"
        _notices.give((StaleTuningWarning, "", text))
    return kernel


def _compile_or_fall_back(setup: Setup, compile_as: Callable[[Job], Any]) -> Any:
    job = Rewriting(setup, lambda: compile_as(Job(None)))
    try:
        return compile_as(job)
    except Exception as error:
        # Trouble with a file says nothing of the rules, so `strict` has nothing to add to it.
        if not job.has_interfered or (setup.strict and isinstance(error, OSError)):
            raise
        failure = error
    cause = str(failure)
    if not isinstance(failure, RewarpError):
        cause = f"a later pass of Triton's fails on the rules' output: {type(failure).__name__}: {failure}"
    # If stock Triton fails too, the kernel is at fault, and the error is Triton's.
    if not setup.strict:
        return compile_as(Fallback(setup, cause))
    with contextlib.suppress(OSError):
        compile_as(Job(None))
    raise RewarpError(f"cannot rewrite {job.kernel or 'a kernel'}: {cause}") from failure


def _make(stage: str, stock: Callable[..., Module], *arguments: Any) -> Module:
    return job.make(stage, stock, *arguments) if (job := _job.get()) else stock(*arguments)


def _add_stages(stock: Callable[..., None], backend: Any, stages: dict[str, Any], *arguments: Any) -> None:
    stock(backend, stages, *arguments)
    # Gluon has no TTIR, and is left alone.
    if (job := _job.get()) and "ttir" in stages:
        for extension, stage in list(stages.items()):
            stages[extension] = functools.partial(_run_stage, job, extension, stage)


def _run_stage(job: Job, extension: str, stage: Callable[..., Any], source: Any, metadata: Metadata) -> Any:
    result = stage(source, metadata)
    job.finish_stage(extension, metadata)
    return result
