"""Runs rules inside a stock Triton, and so inside torch.compile.

import rewarp.triton
rewarp.triton.install(rules=["triton/layouts", "my.rw"], replace="remove_layout_conversions")
"""

from __future__ import annotations

from contextlib import AbstractContextManager, ExitStack

from rewarp._command import Options, Rules, StrPath
from rewarp.triton import _compiler, _inductor
from rewarp.triton._compiler import FallbackWarning
from rewarp.triton._setup import Setup

__all__ = ["FallbackWarning", "install", "uninstall"]


def install(
    rules: Rules,
    *,
    replace: str | None = None,
    after: str | None = None,
    options: Options | None = None,
    strict: bool = False,
    dump: StrPath | None = None,
) -> AbstractContextManager[object]:
    """Has every kernel go through `rules`, in place of any installed before.

    Used in a `with` statement, it brings back the previous state at the end of the block.

    Args:
        rules: Files or built-in packs, run in order.
        replace: A pass of Triton's `make_ttgir`. The rules run in place of each run of it.
        after: A pass after each run of which they run. With neither, they run on the finished TTGIR.
        options: Values for the rules' options, as `--set` gives them.
        strict: Raise `RewarpError` for a kernel that cannot be rewritten. Otherwise it is compiled as
            Triton would, with one `FallbackWarning`.
        dump: A folder for the IR before and after each run of the rules.

    Raises:
        RewarpError: The rules or their options have an error.
        ValueError: There is no such pass, or both `replace` and `after` are given.
    """
    setup = Setup(rules, replace, after, options or {}, strict, dump)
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
        _inductor.follow()
