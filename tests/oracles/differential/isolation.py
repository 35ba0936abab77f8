"""Keeps a compiler's crash, or a kernel's, from ending the check."""

from __future__ import annotations

import multiprocessing
import os
import re
import signal
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

SECONDS_FOR_A_KERNEL = 120
FORK = multiprocessing.get_context("fork")


class Fault(Exception):
    """What went wrong with one side."""


class Isolated:
    """Calls functions in a process of its own, and replaces that after a fault.

    A failed assertion in Triton ends the process, and a kernel's fault spoils its CUDA context.
    """

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self._errors = tempfile.TemporaryFile("a+", errors="replace")  # noqa: SIM115

    def __call__(self, function: Callable[..., Any], *arguments: Any) -> Any:
        self._pool = self._pool or ProcessPoolExecutor(1, FORK, os.dup2, (self._errors.fileno(), sys.stderr.fileno()))
        self._errors.truncate(self._errors.seek(0))
        try:
            return self._pool.submit(in_time, function, *arguments).result()
        except RuntimeError as error:
            self.close()
            self._errors.seek(0)
            cause = re.search(r"(error|ERROR|Assertion).{0,300}", self._errors.read())
            raise Fault(f"fails in {function.__name__}: {cause[0] if cause else str(error)[-300:]!r}") from error

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown()
        self._pool = None


def in_time(function: Callable[..., Any], *arguments: Any) -> Any:
    signal.alarm(SECONDS_FOR_A_KERNEL)
    try:
        return function(*arguments)
    except Exception as error:  # noqa: BLE001  # Triton's own exceptions cannot all be pickled.
        raise RuntimeError(str(error)) from None
    finally:
        signal.alarm(0)
