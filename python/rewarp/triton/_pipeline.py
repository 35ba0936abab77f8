"""Runs Triton's own `make_ttir` or `make_ttgir`, but with a say between its passes.

Such a function adds its passes to a pass manager and runs them in one go. Here its code runs against
stand-ins for Triton's bindings, so its choice of passes and their arguments are never copied.
"""

from __future__ import annotations

import functools
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from rewarp.triton._places import AFTER, BEFORE, INSTEAD, Place

Module = Any  # Triton's bindings carry no types.
RunRules = Callable[[Module, Sequence[Place]], Module]


class LonePass(NamedTuple):
    name: str
    arguments: tuple[Any, ...]
    run: Callable[[Module], None]


def parse(text: str, context: Any) -> Module:
    from triton._C.libtriton import ir

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "kernel.ttgir")
        path.write_text(text, encoding="utf-8", errors="surrogateescape")
        module = ir.parse_mlir_module(str(path), context)
    module.context = context
    return module


class Pipeline:
    """One kernel's way through a stage. To the stage's function, it stands for the module."""

    def __init__(self, module: Module, places: Sequence[Place], run_rules: RunRules) -> None:
        self._module, self._places, self._run_rules = module, places, run_rules
        self.context = module.context
        # Passes wait until the module is looked at, so that it is known which run of one is the last.
        self._waiting: list[tuple[list[_Pass], tuple[Any, ...]]] = []
        self._queued: list[tuple[_Pass, tuple[Any, ...]]] = []
        self._runs_in_all: Counter[str] = Counter()
        self._runs_done: Counter[str] = Counter()

    def __getattr__(self, name: str) -> Any:
        return getattr(self.current_module(), name)

    def run_stage(self, make: Callable[..., Module], *arguments: Any) -> Module:
        scope = {name: _Bindings.around(value) for name, value in make.__globals__.items()}
        FunctionType(make.__code__, scope, None, make.__defaults__)(self, *arguments)
        return self.current_module()

    def list_passes(self, make: Callable[..., Module], *arguments: Any) -> list[LonePass]:
        """Runs the stage, and gives each of its passes."""
        self.run_stage(make, *arguments)
        return [
            LonePass(step.name, step.arguments, functools.partial(_run_stock, [step], own))
            for step, own in self._queued
        ]

    def queue_passes(self, passes: list[_Pass], arguments: tuple[Any, ...]) -> None:
        self._waiting.append((passes, arguments))
        self._queued += [(step, arguments) for step in passes]
        self._runs_in_all.update(step.name for step in passes)

    def current_module(self) -> Module:
        while self._waiting:
            self._run_passes(*self._waiting.pop(0))
        return self._module

    def _run_passes(self, passes: list[_Pass], arguments: tuple[Any, ...]) -> None:
        pending: list[_Pass] = []
        for step in passes:
            run = self._runs_done[step.name]
            self._runs_done[step.name] += 1
            runs = (None, run, run - self._runs_in_all[step.name])
            here = [place for place in self._places if place.name == step.name and place.run in runs]
            for relation in (BEFORE, INSTEAD, AFTER):
                if places := [place for place in here if place.relation == relation]:
                    _run_stock(pending, arguments, self._module)
                    pending.clear()
                    self._module = self._run_rules(self._module, places)
                elif relation == INSTEAD:
                    pending.append(step)
        _run_stock(pending, arguments, self._module)


def _run_stock(passes: list[_Pass], arguments: tuple[Any, ...], module: Module) -> None:
    from triton._C.libtriton import ir

    if passes:
        manager = ir.pass_manager(module.context)
        manager.enable_debug()
        for step in passes:
            step.add(manager, *step.arguments, **step.keywords)
        manager.run(module, *arguments)


class _Pass(NamedTuple):
    name: str
    add: Callable[..., None]
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]


class _PassList:
    """Stands in for a pass manager."""

    def __init__(self, manager: Any) -> None:
        self.passes: list[_Pass] = []
        self.enable_debug = manager.enable_debug

    def run(self, pipeline: Pipeline, *arguments: Any) -> None:
        pipeline.queue_passes(list(self.passes), arguments)


class _Bindings:
    """Stands in for a module of Triton's bindings."""

    def __init__(self, module: ModuleType) -> None:
        self._module = module

    @classmethod
    def around(cls, value: Any) -> Any:
        return cls(value) if isinstance(value, ModuleType) and value.__name__.startswith("triton._C.") else value

    def __getattr__(self, name: str) -> Any:
        real = getattr(self._module, name)
        if name == "pass_manager":
            return lambda context: _PassList(real(context))
        if isinstance(real, type) or not callable(real):
            return self.around(real)

        def call(*arguments: Any, **keywords: Any) -> Any:
            if arguments and isinstance(arguments[0], _PassList):
                return arguments[0].passes.append(_Pass(name.removeprefix("add_"), real, arguments[1:], keywords))
            return real(*(a.current_module() if isinstance(a, Pipeline) else a for a in arguments), **keywords)

        return call
