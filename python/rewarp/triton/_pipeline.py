"""Runs Triton's own `make_ttgir`, but with a say between its passes.

That function adds its passes to a pass manager and runs them in one go. Here its code runs against
stand-ins for Triton's bindings, so its choice of passes and their arguments are never copied.
"""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from rewarp._command import RewarpError

Module = Any  # Triton's bindings carry no types.


def pass_names(make_ttgir: Callable[..., Module]) -> set[str]:
    return {name.removeprefix("add_") for name in make_ttgir.__code__.co_names if name.startswith("add_")}


def parse(text: str, context: Any) -> Module:
    from triton._C.libtriton import ir

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "kernel.ttgir")
        path.write_text(text, encoding="utf-8", errors="surrogateescape")
        module = ir.parse_mlir_module(str(path), context)
    module.context = context
    return module


class Pipeline:
    """One kernel's way through `make_ttgir`. To that function, it stands for the module."""

    def __init__(self, module: Module, rewrite: Callable[[str], str], replace: str | None, after: str | None) -> None:
        self._module, self._rewrite, self._replace, self._stop = module, rewrite, replace, replace or after
        self._rewrites = 0

    def __getattr__(self, name: str) -> Any:
        return getattr(self._module, name)

    def run_stage(self, make_ttgir: Callable[..., Module], *arguments: Any) -> Module:
        scope = {name: _Bindings.around(value) for name, value in make_ttgir.__globals__.items()}
        FunctionType(make_ttgir.__code__, scope, None, make_ttgir.__defaults__)(self, *arguments)
        if self._stop is None:
            self._run_rules()
        if self._rewrites == 0:
            raise RewarpError(f"Triton does not run {self._stop} for this target and these options")
        return self._module

    def run_passes(self, passes: list[_Pass], *arguments: Any) -> None:
        pending: list[_Pass] = []
        for step in passes:
            if step.name != self._replace:
                pending.append(step)
            if step.name == self._stop:
                self._run_stock(pending, *arguments)
                pending.clear()
                self._run_rules()
        self._run_stock(pending, *arguments)

    def _run_stock(self, passes: list[_Pass], *arguments: Any) -> None:
        from triton._C.libtriton import ir

        manager = ir.pass_manager(self._module.context)
        manager.enable_debug()
        for step in passes:
            step.add(manager, *step.arguments, **step.keywords)
        manager.run(self._module, *arguments)

    def _run_rules(self) -> None:
        text = self._rewrite(self._module.str())
        self._rewrites += 1
        try:
            self._module = parse(text, self._module.context)
        except RuntimeError as error:
            raise RewarpError("Triton refuses the rules' output, and has printed why") from error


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
        pipeline.run_passes(self.passes, *arguments)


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
            return real(*(a._module if isinstance(a, Pipeline) else a for a in arguments), **keywords)

        return call
