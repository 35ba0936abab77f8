"""Switches rules on for a program that does not know of them."""

from __future__ import annotations

import argparse
import os
import runpy
import shlex
import sys
from collections.abc import Sequence

from rewarp._command import RewarpError, rule_flags
from rewarp.triton import _compiler, _flags, _inductor
from rewarp.triton._flags import VARIABLE
from rewarp.triton._patching import when_imported
from rewarp.triton._rules import absolute
from rewarp.triton._setup import Setup
from rewarp.triton._tune import record


def _parser(program: str) -> argparse.ArgumentParser:
    description = "Runs a Python program with rules inside its Triton."
    epilog = "Other commands: `tune` picks each kernel's rules by measurement; `check` and `fuzz` test Triton's passes."
    parser = argparse.ArgumentParser(program, description=description, epilog=epilog)
    _flags.add_rules(parser)
    parser.add_argument("--tuned", type=os.path.abspath, metavar="FILE", help="what `tune` chose for each kernel")
    parser.add_argument("--strict", action="store_true", help="fail on a kernel that cannot be rewritten")
    parser.add_argument("--dump", type=os.path.abspath, metavar="DIR", help="save the IR before and after the rules")
    parser.add_argument("--record", help=argparse.SUPPRESS)  # How `tune` runs its program.
    return parser


def _install_with_triton(parser: argparse.ArgumentParser, args: argparse.Namespace) -> None:
    if args.record:
        record.start(args.record)
        return
    if not args.rules and not args.tuned:
        parser.error("give --rules or --tuned")
    args.rules = absolute(args.rules)

    def now(_: object) -> None:
        try:
            _inductor.require_support()
            given = {name: getattr(args, name) for name in ("replace", "after", "tuned", "strict", "dump")}
            _compiler.activate(Setup.of(args.rules, options=dict(args.set), kernels=args.kernel, **given))
        except (RewarpError, ValueError, OSError) as error:
            parser.exit(2, f"{parser.prog}: {error}\n")

    _inductor.patch()
    when_imported("triton", now)


def from_environment() -> None:
    """Python calls this as it starts, through rewarp.pth, if the variable is set."""
    parser = _parser(VARIABLE)
    try:
        _install_with_triton(parser, parser.parse_args(shlex.split(os.environ[VARIABLE])))
    except SystemExit:
        os._exit(2)  # This early, Python would bury the message under a fatal error of its own.


def main(arguments: Sequence[str]) -> None:
    parser = _parser("python -m rewarp.triton")
    args = _flags.parse_with_program(parser, arguments)
    _install_with_triton(parser, args)

    # For the processes that the program starts.
    flags = rule_flags(args.rules, dict(args.set)) + [f"--kernel={pattern}" for pattern in args.kernel or ()]
    named = ("replace", "after", "tuned", "dump", "record")
    flags += [f"--{flag}={value}" for flag in named if (value := getattr(args, flag))]
    os.environ[VARIABLE] = shlex.join(flags + ["--strict"] * args.strict)

    sys.argv = [args.program, *args.arguments]
    if args.m:
        runpy.run_module(args.program, run_name="__main__", alter_sys=True)
    else:
        sys.path[0] = os.path.dirname(os.path.realpath(args.program))
        runpy.run_path(args.program, run_name="__main__")
