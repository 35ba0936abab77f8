"""Runs rules inside a stock Triton, and so inside torch.compile.

import rewarp.triton
rewarp.triton.install(["triton/fast", "my.rw"])
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import AbstractContextManager, ExitStack

from rewarp._command import Options, Rules, StrPath
from rewarp.triton import _compiler, _inductor
from rewarp.triton._notices import FallbackWarning, RemarkWarning, StaleTuningWarning
from rewarp.triton._setup import Setup

__all__ = ["FallbackWarning", "RemarkWarning", "StaleTuningWarning", "install", "uninstall"]


def install(
    rules: Rules = (),
    *,
    replace: str | None = None,
    after: str | None = None,
    options: Options | None = None,
    tuned: StrPath | None = None,
    kernels: str | Iterable[str] | None = None,
    strict: bool = False,
    dump: StrPath | None = None,
) -> AbstractContextManager[object]:
    """Has every kernel go through `rules`, in place of any installed before.

    Used in a `with` statement, it brings back the previous state at the end of the block.

    Args:
        rules: Files or built-in packs. Each pass in them runs where it says, or else on the finished TTGIR.
        replace: A pass of Triton's. All the rules run in place of each run of it, whatever they say.
        after: A pass after each run of which all the rules run, whatever they say.
        options: Values for the rules' options, as `--set` gives them.
        tuned: A file that `python -m rewarp.triton tune` wrote. `rules` are then for the kernels that it lacks.
        kernels: Names, or patterns such as `attention_*`. Other kernels are compiled as stock.
        strict: Raise `RewarpError` for a kernel that cannot be rewritten. Otherwise it is compiled as
            Triton would, with one `FallbackWarning`.
        dump: A folder for the IR before and after each run of the rules.

    Raises:
        RewarpError: The rules, their options or the tuned file have an error, or this Triton or PyTorch is not supported.
        ValueError: There is no such pass, or both `replace` and `after` are given.
    """
    setup = Setup.of(
        rules,
        replace=replace,
        after=after,
        options=options or {},
        tuned=tuned,
        kernels=kernels,
        strict=strict,
        dump=dump,
    )
    _inductor.patch()
    block = ExitStack()
    block.callback(_switch_to, _compiler.active)
    _switch_to(setup)
    return block


def uninstall() -> None:
    """Goes back to stock Triton, also for kernels that have already run."""
    _switch_to(None)


def _switch_to(setup: Setup | None) -> None:
    if setup is not _compiler.active:
        _compiler.activate(setup)
        _inductor.forget_compiled_functions()
