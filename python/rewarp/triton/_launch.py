"""Switches rules on for a program that does not know of them."""

from __future__ import annotations

import argparse
import os
import runpy
import shlex
import sys

from rewarp._command import RewarpError, rule_flags
from rewarp.triton import _compiler, _inductor
from rewarp.triton._patching import when_imported
from rewarp.triton._rules import RuleSet, absolute
from rewarp.triton._setup import Setup

VARIABLE = "REWARP_TRITON"


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not {text!r}")
    return name, value


def _parser(program: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(program, description="Runs a Python program with rules inside its Triton.")
    parser.add_argument("--rules", action="append", required=True, help="a file or a built-in pack; may repeat")
    place = parser.add_mutually_exclusive_group()
    place.add_argument("--replace", metavar="PASS", help="run all rules in place of each run of this pass")
    place.add_argument("--after", metavar="PASS", help="run them after it (with neither: where they say)")
    parser.add_argument("--set", action="append", default=[], type=_assignment, metavar="NAME=VALUE")
    parser.add_argument("--kernel", action="append", metavar="PATTERN", help="leave other kernels alone; may repeat")
    parser.add_argument("--strict", action="store_true", help="fail on a kernel that cannot be rewritten")
    parser.add_argument("--dump", type=os.path.abspath, metavar="DIR", help="save the IR before and after the rules")
    return parser


def _install_with_triton(parser: argparse.ArgumentParser, args: argparse.Namespace) -> None:
    args.rules = absolute(args.rules)

    def now(_: object) -> None:
        try:
            _inductor.require_support()
            rules = RuleSet(args.rules, dict(args.set), args.replace, args.after)
            _compiler.activate(Setup(rules, args.kernel, args.strict, args.dump))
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


def main() -> None:
    parser = _parser("python -m rewarp.triton")
    parser.add_argument("-m", action="store_true", help="the program is a module's name")
    parser.add_argument("program")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    args = parser.parse_args()
    if not args.m and not os.path.exists(args.program):
        parser.error(f"cannot find {args.program}")
    _install_with_triton(parser, args)

    # For the processes that the program starts.
    flags = rule_flags(args.rules, dict(args.set)) + [f"--kernel={pattern}" for pattern in args.kernel or ()]
    flags += [f"--{flag}={value}" for flag in ("replace", "after", "dump") if (value := getattr(args, flag))]
    os.environ[VARIABLE] = shlex.join(flags + ["--strict"] * args.strict)

    sys.argv = [args.program, *args.arguments]
    if args.m:
        runpy.run_module(args.program, run_name="__main__", alter_sys=True)
    else:
        sys.path[0] = os.path.dirname(os.path.realpath(args.program))
        runpy.run_path(args.program, run_name="__main__")
