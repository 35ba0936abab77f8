"""Runs Triton's passes for `rewarp fuzz`, whose `worker.rs` describes the requests.

Importing Triton takes far longer than a pass. So a forked child answers, and another takes over when a pass kills it.
"""

from __future__ import annotations

import json
import os
import random
import re
import signal
import sys
import tempfile
from collections.abc import Container, Sequence
from typing import Any

from rewarp._command import RewarpError
from rewarp.triton import _stock
from rewarp.triton._pipeline import LonePass, Pipeline, parse

EMPTY_KERNEL = "module { tt.func public @kernel() { tt.return } }"
# Numbers of warps and of stages.
LAUNCHES = [(4, 3), (4, 2), (1, 3), (2, 4), (8, 3)]
# A context never frees a type or an attribute.
REQUESTS_PER_CHILD = 1000
RETIRED = 3
TARGET = re.compile(r'ttg\.target = "([^"]*)"')


class Compiler:
    """Triton's passes for a target, with the arguments that its backend gives them."""

    def __init__(self, target: str) -> None:
        os.environ["MLIR_DISABLE_MULTITHREADING"] = "1"  # Threads do not survive a fork.
        # It matters to no pass, but Triton 3.9 warns without it.
        os.environ.setdefault("TRITON_DEFAULT_FP_FUSION", "1")
        self._stages = _stock.find().stages
        from triton._C.libtriton import ir
        from triton.backends.compiler import GPUTarget
        from triton.compiler import make_backend

        vendor, _, arch = target.partition(":")
        if vendor == "cuda" and arch.isdigit():
            self._backend = make_backend(GPUTarget(vendor, int(arch), 32))
        elif vendor == "hip" and arch.startswith("gfx"):
            self._backend = make_backend(GPUTarget(vendor, arch, 64 if arch.startswith("gfx9") else 32))
        else:
            raise RewarpError(f"expected a target such as cuda:90 or hip:gfx942, not {target}")
        self.target, self.context = target, ir.context()
        ir.load_dialects(self.context)
        self._backend.load_dialects(self.context)

    def pipeline(self, warps: int, stages: int) -> list[LonePass]:
        options = self._backend.parse_options({"num_warps": warps, "num_stages": stages})
        passes = []
        for _, function in self._stages:
            if function.__module__ == type(self._backend).__module__:
                known: tuple[Any, ...] = ({}, options, self._backend.target.arch)
                listed = Pipeline(parse(EMPTY_KERNEL, self.context), [], lambda module, _: module)
                passes += listed.list_passes(function, *known[: function.__code__.co_argcount - 1])
        return passes


def first_with_layouts(passes: Sequence[LonePass]) -> int:
    return [step.name for step in passes].index("convert_to_ttgpuir") + 1


def _label(step: LonePass) -> str:
    return step.name + f"({', '.join(map(repr, step.arguments))})" * bool(step.arguments)


class _Server:
    def __init__(self, compiler: Compiler, timeout: int, tested: Container[str]) -> None:
        self._context, self._target, self._timeout, self._tested = compiler.context, compiler.target, timeout, tested
        self._pipelines = [compiler.pipeline(*launch) for launch in LAUNCHES]
        self._by_label = {_label(step): step for passes in self._pipelines for step in passes}
        self._answers = os.dup(sys.stdout.fileno())
        self._errors = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115

    def _say(self, event: str, text: str = "") -> None:
        with open(self._answers, "w", encoding="ascii", closefd=False) as answers:
            print(json.dumps([event, text]), file=answers)

    def _say_errors(self, event: str, last_line: str) -> None:
        self._errors.seek(0)
        self._say(event, self._errors.read().decode(errors="replace") + last_line)

    def _forget_errors(self) -> None:
        self._errors.truncate(self._errors.seek(0))

    def _way(self, has_layouts: bool, seed: int) -> list[LonePass]:
        """A pass gets what those before it make, and at times a program that they have not tidied."""
        choose = random.Random(seed).choice
        passes = choose(self._pipelines)
        tested = [at for at, step in enumerate(passes) if step.name in self._tested]
        middle = first_with_layouts(passes)
        if has_layouts:
            start = choose([min(middle, tested[-1]), choose([at for at in tested if at >= middle] or tested)])
            return [step for step in passes[start : tested[-1] + 1] if step is not passes[middle - 1]]
        start = choose([0, choose([at for at in tested if at < middle] or [0, middle - 1])])
        return passes[start : tested[-1] + 1]

    def _answer(self, request: dict[str, Any]) -> None:
        if (named := TARGET.search(request["text"])) and named[1] != self._target:
            raise RuntimeError(f"error: the module is for {named[1]}, and not for {self._target}")
        module, shown = parse(request["text"], self._context), None
        steps = [self._by_label[request["pass"]]] if "pass" in request else []
        if "seed" in request:
            steps = self._way(module.get_int_attr("ttg.num-warps") is not None, request["seed"])
        for step in steps:
            signal.setitimer(signal.ITIMER_PROF, self._timeout)
            self._forget_errors()
            if step.name not in self._tested:
                step.run(module)
                shown = None
                continue
            if shown is None:
                self._say("input", shown := module.str_nodebug())
            self._say("pass", _label(step))
            step.run(module)
            before, shown = shown, module.str_nodebug()
            self._say(*(("unchanged", "") if shown == before else ("output", shown)))

    def _answer_some(self) -> int:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(self._errors.fileno(), stream.fileno())
        for _ in range(REQUESTS_PER_CHILD):
            if not (line := sys.stdin.readline()):
                return 0
            self._forget_errors()
            try:
                self._answer(json.loads(line))
            except RuntimeError as error:
                self._say_errors("failed", str(error))
                if "PassManager" in str(error):
                    # MLIR may have recovered from a crash, and left anything behind.
                    self._say("end")
                    break
            signal.setitimer(signal.ITIMER_PROF, 0)
            self._say("end")
        return RETIRED

    def serve(self) -> None:
        while True:
            if not (child := os.fork()):
                os._exit(self._answer_some())
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            if status == 0:
                return
            if status != RETIRED:
                cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
                self._say_errors("hung" if status == -signal.SIGPROF else "crashed", str(cause))
                self._say("end")


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _Server(Compiler(sys.argv[1]), int(sys.argv[2]), sys.argv[3:]).serve()
