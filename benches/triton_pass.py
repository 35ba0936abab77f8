"""Prints the CPU time in ms that Triton takes to parse, run its layout pass on, and print the files, all in one process.

The arguments are the number of runs to take the best of, and the files. It needs the oracles on PYTHONPATH.
"""

from __future__ import annotations

import argparse
import sys
import time
from pathlib import Path

import triton_oracle as oracle

DEFAULTS = argparse.Namespace(num_stages=None, target="cuda:90", num_warps=4)


def milliseconds(path: Path) -> float:
    context = oracle.new_context()
    start = time.process_time()
    module = oracle.parse(path, context)
    parsing = time.process_time() - start
    step = oracle.find_pass(oracle.REMOVE_CONVERSIONS, oracle.compiler_for(module, DEFAULTS).pipeline())
    locations = oracle.has_locations(path)
    start = time.process_time()
    oracle.apply(module, [step])
    oracle.show(module, locations)
    return 1e3 * (parsing + time.process_time() - start)


if __name__ == "__main__":
    repeat, *paths = sys.argv[1:]
    print(sum(min(milliseconds(Path(path)) for _ in range(int(repeat))) for path in paths))
