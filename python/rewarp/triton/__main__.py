import sys

from rewarp.triton import _check, _fuzz, _launch
from rewarp.triton._tune import command

COMMANDS = {"check": _check.main, "fuzz": _fuzz.main, "tune": command.main}

if sys.argv[1:] and sys.argv[1] in COMMANDS:
    sys.exit(COMMANDS[sys.argv[1]](sys.argv[2:]))
_launch.main(sys.argv[1:])
