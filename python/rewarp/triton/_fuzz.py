"""`python -m rewarp.triton fuzz`.

`rewarp fuzz --command` runs a shell command for each program, and importing Triton takes far longer than a pass. So
the command only hands its program to this process, which forks to run the pass, and so outlives a crash.
"""

from __future__ import annotations

import argparse
import contextlib
import os
import shlex
import signal
import subprocess
import tempfile
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from rewarp._command import RewarpError, executable
from rewarp.triton import _stock
from rewarp.triton._pipeline import Module, Pipeline, parse
from rewarp.triton._places import TTGIR, TTIR

TIMEOUT_SECONDS = 10
EMPTY_KERNEL = "module { tt.func public @kernel() { tt.return } }"
DIALECTS = {TTIR: "tt", TTGIR: "tt,ttg"}
# Its first argument is the folder, and its second what to do. Files are named after the shell's process.
CLIENT = """cd "$1" && cat > $$.in && mkfifo $$.done && echo $$ $2 > requests && read status < $$.done
cat $$.out; cat $$.err >&2; rm -f $$.*
[ "$status" -ge 0 ] && exit "$status" || kill -ABRT $$
"""


def _target(text: str) -> Any:
    from triton.backends.compiler import GPUTarget

    vendor, _, arch = text.partition(":")
    if vendor == "cuda" and arch.isdigit():
        return GPUTarget(vendor, int(arch), 32)
    if vendor == "hip" and arch.startswith("gfx"):
        return GPUTarget(vendor, arch, 64 if arch.startswith("gfx9") else 32)
    raise argparse.ArgumentTypeError(f"expected a target such as cuda:90 or hip:gfx942, not {text}")


class _Stage:
    """Triton's passes for a target, with the arguments that its backend gives them."""

    def __init__(self, target: Any) -> None:
        from triton._C.libtriton import ir
        from triton.compiler import make_backend

        backend = make_backend(target)
        self.context = ir.context()
        ir.load_dialects(self.context)
        backend.load_dialects(self.context)
        self.passes: dict[str, tuple[str, Callable[[Module], None]]] = {}
        options = backend.parse_options({})
        for stage, function in _stock.find().stages:
            if function.__module__ == type(backend).__module__:
                known: tuple[Any, ...] = ({}, options, target.arch)[: function.__code__.co_argcount - 1]
                listed = Pipeline(parse(EMPTY_KERNEL, self.context), [], lambda module, _: module)
                for name, run in listed.list_passes(function, *known):
                    self.passes[name] = stage, run

    def answer(self, name: str, request: Path) -> None:
        """An empty name only reads and verifies."""
        module = parse(request.with_suffix(".in").read_text(encoding="utf-8"), self.context)
        if name:
            self.passes[name][1](module)
        print(module.str_nodebug(), flush=True)


def _fork(work: Callable[[], object]) -> int:
    if child := os.fork():
        return child
    try:
        work()
        os._exit(0)
    except BaseException:  # noqa: BLE001
        traceback.print_exc(limit=0)
        os._exit(1)


def _serve(stage: _Stage, name: str, request: Path) -> None:
    def work() -> None:
        for stream, suffix in ((1, ".out"), (2, ".err")):
            os.dup2(os.open(request.with_suffix(suffix), os.O_WRONLY | os.O_CREAT), stream)
        signal.alarm(TIMEOUT_SECONDS + 1)
        stage.answer(name, request)

    status = os.waitstatus_to_exitcode(os.waitpid(_fork(work), 0)[1])
    signal.alarm(TIMEOUT_SECONDS)  # After a hang, nobody waits for the answer.
    request.with_suffix(".done").write_text(f"{status}\n")


def main(arguments: Sequence[str]) -> int:
    description = "Fuzzes one pass of the installed Triton. Further arguments go to `rewarp fuzz`, files included."
    parser = argparse.ArgumentParser("python -m rewarp.triton fuzz", description=description, allow_abbrev=False)
    parser.add_argument("name", metavar="PASS", help="as in make_ttir or make_ttgir, without add_")
    parser.add_argument("--target", default="cuda:90", help="the default is cuda:90")
    args, others = parser.parse_known_args(arguments)
    os.environ["MLIR_DISABLE_MULTITHREADING"] = "1"  # Threads do not survive a fork.
    try:
        stage = _Stage(_target(args.target))
    except (RewarpError, argparse.ArgumentTypeError) as error:
        parser.error(str(error))
    if args.name not in stage.passes:
        parser.error(f"Triton runs no pass {args.name} for {args.target}; it runs {', '.join(sorted(stage.passes))}")
    own_stage = stage.passes[args.name][0]
    flags = [f"--target={args.target}"] * (own_stage == TTGIR) + [f"--timeout={TIMEOUT_SECONDS}"]
    if not any(flag.startswith(("--dialect", "--rules", "-r")) for flag in others):
        flags.append(f"--dialect={DIALECTS[own_stage]}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.mkfifo(folder / "requests")
        client = shlex.join(["exec", "sh", "-c", CLIENT, "sh", name])

        def serve_all() -> None:
            # Open for writing too, so that it never ends.
            with open(os.open(folder / "requests", os.O_RDWR), encoding="utf-8") as requests:
                for line in requests:
                    number, _, wanted = line.strip().partition(" ")
                    _fork(lambda: _serve(stage, wanted, folder / number))  # noqa: B023
                    with contextlib.suppress(ChildProcessError):
                        while os.waitpid(-1, os.WNOHANG)[0]:
                            pass

        server = _fork(serve_all)
        try:
            commands = [f"--command={client} {args.name}", f"--validate={client}"]
            return subprocess.run([executable(), "fuzz", *commands, *flags, *others], check=False).returncode
        finally:
            os.kill(server, signal.SIGKILL)
            os.waitpid(server, 0)
