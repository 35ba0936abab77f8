"""Compiles the kernels that `triton/layouts` once broke, with the installed Triton and no fallback.

Each has to lower, fit its GPU's shared memory, and meet its ops' demands. The integer ones are simulated against stock.
$SHARED is the folder that holds them.
"""

from __future__ import annotations

import json
import lzma
import os
import runpy
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import rewarp
import rewarp.triton
import triton
from ptx_simulator import simulate
from run import SHARED_LIMITS, SMALLEST_SHARED_LIMIT, gpu_target
from triton.compiler import ASTSource

SHARED = Path(os.environ["SHARED"])
CASES = ["centre_then_gather", "packed_map", "mx8_cast_colmajor", "mx8_cast_odd", "mx_weights256", "rdna4_matmul"]
RECORDS = ("fla_kda.4.", "fla_kda.9.")
RELEASE = ".".join(triton.__version__.split(".")[:2])


def compile_with_rules(source: Any, target: str, options: dict[str, Any]) -> Any:
    with rewarp.triton.install("triton/layouts", replace="remove_layout_conversions", strict=True):
        kernel = triton.compile(source, gpu_target(target), options)
    assert kernel.metadata.shared <= SHARED_LIMITS.get(target, SMALLEST_SHARED_LIMIT), kernel.metadata.shared
    rewarp.opt(kernel.asm["ttgir"], Path(__file__).with_name("meets_demands.rw"), options={"triton_version": RELEASE})
    return kernel


def simulated(kernel: Any) -> np.ndarray:
    memory = np.random.default_rng(0).integers(0, 256, 1 << 16, np.uint8)
    simulate(kernel.asm["ptx"], kernel.metadata.num_warps, [0, 1 << 15], memory)
    return memory


def main() -> None:
    cases = {case[0]: case[1:] for case in runpy.run_path(str(SHARED / "faults/kernels.py"))["CASES"]}
    for name in CASES:
        function, types, constants, target, warps = cases[name]
        signature = dict(zip(function.arg_names, [kind.split(":")[0] for kind in types.split()]))
        aligned = {(index,): [["tt.divisibility", 16]] for index in range(len(signature))}
        source = ASTSource(function, signature | dict.fromkeys(constants, "constexpr"), constants, aligned)
        kernel = compile_with_rules(source, target, {"num_warps": warps})
        if target.startswith("cuda"):
            stock = triton.compile(source, gpu_target(target), {"num_warps": warps})
            assert (simulated(kernel) == simulated(stock)).all(), name
        print(f"{name}: {kernel.metadata.shared} shared bytes on {target}")
    if RELEASE != "3.6":  # The records hold that release's TTIR.
        return
    with lzma.open(SHARED / "replay/kernels/fla_kda.jsonl.xz", "rt") as lines:
        records = [record for record in map(json.loads, lines) if record["name"].startswith(RECORDS)]
    assert len(records) == len(RECORDS)
    for record in records:
        with tempfile.NamedTemporaryFile("w", suffix=".ttir") as file:
            print(record["ttir"], file=file, flush=True)
            kernel = compile_with_rules(file.name, "cuda:90", record["options"])
        print(f"{record['name']}: {kernel.metadata.shared} shared bytes")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["TRITON_CACHE_DIR"]:
        main()
