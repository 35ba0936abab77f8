"""Prints the CPU time in ms that Triton takes to parse each file, run its layout pass on it and print it, in one process.

With `--sort FILE` it writes a `tl.sort` of 4,096 as that pass gets it. It needs the oracles on PYTHONPATH.
"""

from __future__ import annotations

import argparse
import sys
import time
from pathlib import Path

import triton
import triton.language as tl
import triton_oracle as oracle

DEFAULTS = argparse.Namespace(num_stages=None, target="cuda:90", num_warps=4)


@triton.jit
def sort(x, out):
    places = tl.arange(0, 4096)
    tl.store(out + places, tl.sort(tl.load(x + places)))


def write_sort(path: Path) -> None:
    compiler, context = oracle.Compiler(DEFAULTS.target, num_warps=DEFAULTS.num_warps), oracle.new_context()
    backend, options = compiler.backend, compiler.options
    source = triton.compiler.ASTSource(sort, {"x": "*fp32", "out": "*fp32"})
    codegen = backend.get_codegen_implementation(options)
    module = source.make_ir(compiler.target, options, codegen, backend.get_module_map(), context)
    module = compiler.stages["ttir"](module, {})
    oracle.apply(module, compiler.pipeline()[: compiler.position("coalesced")])
    path.write_text(oracle.show(module, locations=False))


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
    if sys.argv[1] == "--sort":
        write_sort(Path(sys.argv[2]))
    else:
        print(*(milliseconds(Path(path)) for path in sys.argv[1:]))
