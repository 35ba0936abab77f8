"""`python -m rewarp.triton fuzz`."""

from __future__ import annotations

import argparse
import shlex
import subprocess
import sys
from collections.abc import Sequence

from rewarp._command import RewarpError, executable
from rewarp.triton import _pass_server

EVERY_PASS = "all"


def main(arguments: Sequence[str]) -> int:
    description = "Fuzzes passes of the installed Triton. Further arguments go to `rewarp fuzz`, files included."
    parser = argparse.ArgumentParser("python -m rewarp.triton fuzz", description=description, allow_abbrev=False)
    parser.add_argument(
        "names", metavar="PASS,...", help=f"as in make_ttir or make_ttgir without add_, or {EVERY_PASS}"
    )
    parser.add_argument("--target", default="cuda:90", help="the default is cuda:90")
    parser.add_argument(
        "--timeout", type=int, default=10, metavar="SECONDS", help="of CPU, after which a pass hangs (10)"
    )
    args, others = parser.parse_known_args(arguments)
    try:
        passes = _pass_server.Compiler(args.target).pipeline(*_pass_server.LAUNCHES[0])
    except RewarpError as error:
        parser.error(str(error))
    known = sorted({step.name for step in passes})
    names = known if args.names == EVERY_PASS else args.names.split(",")
    for name in names:
        if name not in known:
            parser.error(f"Triton runs no pass {name} for {args.target}; it runs {', '.join(known)}")
    sees_layouts = any(step.name in names for step in passes[_pass_server.first_with_layouts(passes) :])
    flags = [f"--target={args.target}"] * sees_layouts + [f"--timeout={args.timeout}"]
    if not any(flag.startswith(("--dialect", "--rules", "-r")) for flag in others):
        flags.append("--dialect=tt,ttg" if sees_layouts else "--dialect=tt")
    server = shlex.join(["exec", sys.executable, "-m", _pass_server.__name__, args.target, str(args.timeout), *names])
    title = f"Triton {sys.modules['triton'].__version__}, {args.target}"
    command = [str(executable()), "fuzz", f"--command={server}", f"--worker={title}", *flags, *others]
    return subprocess.run(command, check=False).returncode
