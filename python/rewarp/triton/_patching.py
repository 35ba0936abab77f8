"""Changing other packages from the outside."""

from __future__ import annotations

import functools
import gc
import inspect
import itertools
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import Any


def release(package: Any) -> tuple[int, ...]:
    """The major and minor number of a version such as `3.6.0+git1a2b`."""
    return tuple(map(int, re.findall(r"\d+", str(package.__version__))[:2]))


def missing(owner: Any, paths: Iterable[str]) -> list[str]:
    """Those of the dotted `paths` that lead to nothing that can be called."""

    def resolve(path: str) -> Any:
        return functools.reduce(lambda parent, name: getattr(parent, name, None), path.split("."), owner)

    return [path for path in paths if not callable(resolve(path))]


def wrap(owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
    """Has calls of a function or method go to `wrapper`, with the original as a first argument."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def wrapped(*arguments: Any, **keywords: Any) -> Any:
        return wrapper(original, *arguments, **keywords)

    is_static = isinstance(inspect.getattr_static(owner, name), staticmethod)
    setattr(owner, name, staticmethod(wrapped) if is_static else wrapped)


def undecorated(function: Any, module: ModuleType, name: str, uses: str) -> FunctionType | None:
    """The function `name` of `module`, now called through `function`, which other tools may have decorated.

    It is told from their decorators by the global or attribute `uses`, which its code mentions.
    """

    def defined_in_module() -> Iterator[Any]:
        # A decorator without `functools.wraps` leaves no other trail.
        yield from (item for item in gc.get_referrers(vars(module)) if isinstance(item, FunctionType))

    for candidate in itertools.chain([inspect.unwrap(function)], defined_in_module()):
        if isinstance(candidate, FunctionType) and candidate.__closure__ is None:
            code = candidate.__code__
            if code.co_name == name and uses in code.co_names:
                return candidate
    return None


def divert(function: FunctionType, wrapper: Callable[..., Any]) -> None:
    """As `wrap`, but changes the function object itself, and so reaches those who already hold it."""
    original = FunctionType(function.__code__, function.__globals__, None, function.__defaults__)
    original.__kwdefaults__ = function.__kwdefaults__
    function.__code__, function.__defaults__ = _forward.__code__, None
    function.__kwdefaults__ = {"_to": functools.partial(wrapper, original)}
    vars(function)["__wrapped__"] = original  # For `inspect`.


def _forward(*arguments: Any, _to: Callable[..., Any], **keywords: Any) -> Any:
    return _to(*arguments, **keywords)


def when_imported(name: str, action: Callable[[ModuleType], object]) -> None:
    """Calls `action` with a module, now or once the program imports it.

    Importing it here would take seconds, and would read settings that the program has yet to make.
    """
    if name in sys.modules:
        action(sys.modules[name])
    else:
        sys.meta_path.insert(0, _Watcher(name, action))


class _Watcher:
    def __init__(self, name: str, action: Callable[[ModuleType], object]) -> None:
        self._name, self._action = name, action

    def find_spec(self, name: str, path: Any, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != self._name:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec is not None:
            wrap(spec.loader, "exec_module", self._load)
        return spec

    def _load(self, exec_module: Callable[[ModuleType], None], module: ModuleType) -> None:
        exec_module(module)
        if module.__name__ == self._name:
            self._action(module)
