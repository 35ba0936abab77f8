"""Runs `equiv --passes` on real dumps: of Triton 3.9 on the corpus's kernels, and of 3.6 on two that it miscompiles."""

from __future__ import annotations

import argparse
import functools
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from harness import SHARED

sys.path.insert(0, str(SHARED / "tools"))
import triton_oracle as oracle

CULPRITS = {"swap": "triton-combine", "running_totals": "tritongpu-optimize-thread-locality"}
LINE = re.compile(r"^ +\d+  (same|different|undecided|not checked) +(\S+)", re.MULTILINE)


def verdicts(dump: Path) -> list[tuple[str, str]]:
    command = [os.environ["REWARP"], "equiv", "--passes", str(dump)]
    return LINE.findall(subprocess.run(command, capture_output=True, text=True, check=False).stdout)


def dump_passes(kernel: Path) -> str:
    """Takes a kernel from its stage to the end of `make_ttgir`, with a dump to standard error."""
    os.environ["MLIR_ENABLE_DUMP"] = "1"
    module = oracle.parse(kernel)
    compiler = oracle.compiler_for(module, argparse.Namespace(num_stages=3, target="cuda:90", num_warps=4))
    manager = oracle.ir.pass_manager(module.context)
    manager.enable_debug()
    # A dump shows the work of a pass only before the next one.
    for step in [*compiler.pipeline()[compiler.position(oracle.stage_of(kernel)) :], oracle.find_pass("cse", [])]:
        step.add(manager, *step.args)
    manager.run(module, "dump")
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="every kernel of cuda-90, rather than every sixteenth")
    folder = SHARED / "corpus/triton/3.9/cuda-90"
    starts = {path.name.split(".")[0]: path for path in [*folder.glob("*.coalesced.ttgir"), *folder.glob("*.ttir")]}
    kernels = sorted(starts.values())[:: 1 if parser.parse_args().all else 16]
    counts, failures = Counter[str](), 0
    with tempfile.TemporaryDirectory() as scratch:
        for name, culprit in CULPRITS.items():
            dump = Path(scratch, name)
            settings = {"MLIR_ENABLE_DUMP": "1", "MLIR_DUMP_PATH": str(dump), "TRITON_ALWAYS_COMPILE": "1"}
            command = [os.environ["PY36"], str(SHARED / "faults/upstream.py"), name]
            subprocess.run(command, env=os.environ | settings, check=True, capture_output=True)
            blamed = [step for verdict, step in verdicts(dump) if verdict == "different"]
            print(f"Triton 3.6, {name}: different in {blamed}")
            failures += blamed != [culprit]
        for kernel in kernels:
            dump = Path(scratch, kernel.name)
            dump.write_text(oracle.isolated(functools.partial(dump_passes, kernel), 300)[1])
            found = verdicts(dump)[:-1]  # Without the pass that only ends the dump.
            counts.update(verdict for verdict, _ in found)
            failures += not found
            if doubtful := [entry for entry in found if entry[0] != "same"]:
                print(f"{kernel.name}: {doubtful}", flush=True)
    print(f"Triton 3.9, {len(kernels)} kernels: {dict(counts)}")
    return int(failures > 0 or counts["different"] > 0 or counts["same"] < 0.8 * counts.total())


if __name__ == "__main__":
    sys.exit(main())
