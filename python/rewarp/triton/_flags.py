"""The flags that the launcher, the environment variable and `tune` share."""

from __future__ import annotations

import argparse
import os
from collections.abc import Sequence

VARIABLE = "REWARP_TRITON"


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not {text!r}")
    return name, value


def add_rules(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rules", action="append", default=[], help="a file or a built-in pack; may repeat")
    place = parser.add_mutually_exclusive_group()
    place.add_argument("--replace", metavar="PASS", help="run all rules in place of each run of this pass")
    place.add_argument("--after", metavar="PASS", help="run them after it (with neither: where they say)")
    parser.add_argument("--set", action="append", default=[], type=_assignment, metavar="NAME=VALUE")
    parser.add_argument("--kernel", action="append", metavar="PATTERN", help="leave other kernels alone; may repeat")


def parse_with_program(parser: argparse.ArgumentParser, arguments: Sequence[str]) -> argparse.Namespace:
    parser.add_argument("-m", action="store_true", help="the program is a module's name")
    parser.add_argument("program")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    args = parser.parse_args(arguments)
    if not args.m and not os.path.exists(args.program):
        parser.error(f"cannot find {args.program}")
    return args
