import sys

from rewarp.triton import _launch
from rewarp.triton._tune import command

if sys.argv[1:2] == ["tune"]:
    sys.exit(command.main(sys.argv[2:]))
_launch.main(sys.argv[1:])
