"""Processes that do work which may crash or hang."""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import queue
import signal
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, TypeVar

Result = TypeVar("Result")
SECONDS_TO_START = 300


class Failed(Exception):
    """The work raised an exception, crashed its process or took too long."""


class Workers:
    """Any thread may call. A process starts when it is first needed, and again after a failure."""

    def __init__(self, count: int, prepare: Callable[[], None], preload: str | None = None) -> None:
        """`preload` names a module that is imported once, however often the processes start again."""
        if preload:
            multiprocessing.set_forkserver_preload([preload])
        context = multiprocessing.get_context("forkserver" if preload else "spawn")
        self._all = [_Worker(prepare, context) for _ in range(count)]
        self._idle: queue.LifoQueue[_Worker] = queue.LifoQueue()
        for worker in self._all:
            self._idle.put(worker)

    def call(self, seconds: float, function: Callable[..., Result], *arguments: Any) -> Result:
        worker = self._idle.get()
        try:
            result: Result = worker.call(seconds, function, arguments)
            return result
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        for worker in self._all:
            worker.is_closed = True
            worker.kill()


class _Worker:
    def __init__(self, prepare: Callable[[], None], context: Any) -> None:
        self._prepare, self._context, self.is_closed = prepare, context, False
        self._process: Any = None

    def call(self, seconds: float, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        if self.is_closed:
            raise Failed("it was interrupted")
        try:
            if self._process is None:
                self._start()
            return self._ask(seconds, function, arguments)
        except Failed:
            # After an error on the GPU, or an assertion in the compiler, nothing in the process can be trusted.
            self.kill()
            raise

    def kill(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            # Its group holds the programs that it has started, such as an assembler.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            process.join()

    def _start(self) -> None:
        self._pipe, theirs = self._context.Pipe()
        process = self._context.Process(target=_serve, args=(theirs,), daemon=True)
        process.start()
        self._process = process
        theirs.close()
        self._ask(SECONDS_TO_START, self._prepare, ())

    def _ask(self, seconds: float, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        try:
            self._pipe.send((function, arguments))
            if not self._pipe.poll(seconds):
                raise Failed(f"it took over {seconds:g} s")
            result, error = self._pipe.recv()
        except (EOFError, OSError) as cause:
            raise Failed("it crashed") from cause
        if error:
            raise Failed(error)
        return result


def _serve(pipe: Connection) -> None:
    os.setsid()
    # A failed pass prints its whole module, and kernels may print too.
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    with contextlib.suppress(EOFError):
        while True:
            function, arguments = pipe.recv()
            try:
                pipe.send((function(*arguments), None))
            except Exception as error:  # noqa: BLE001
                pipe.send((None, f"{type(error).__name__}: {error}"))
