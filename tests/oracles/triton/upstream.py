"""The Triton packs on the chunks of upstream's combine.mlir, beside Triton's own pass."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SHARED, REWARP = Path(os.environ["SHARED"]), os.environ["REWARP"]
sys.path.insert(0, str(SHARED / "tools"))

import triton_oracle as oracle

LEAST_SHARE = 0.9


def rewarp(text: str, *arguments: str) -> str:
    return subprocess.run([REWARP, *arguments], input=text, capture_output=True, text=True, check=True).stdout


def through_triton(text: str, *passes: str) -> str | None:
    """`None` if Triton refuses the text."""

    def run() -> str:
        module = oracle.parse(Path(file.name))
        pipeline = oracle.Compiler("cuda:80").pipeline()
        oracle.apply(module, [oracle.find_pass(name, pipeline) for name in passes])
        return str(module.str_nodebug())

    with tempfile.NamedTemporaryFile("w", suffix=".ttgir") as file:
        file.write(text)
        file.flush()
        return oracle.isolated(run, 60)[0]


def conversions(text: str) -> int:
    return len(re.findall(r"= ttg\.convert_layout", text))


def conversion_price(text: str) -> float:
    """By rewarp's own model, with trip counts."""
    rules = Path(__file__).with_name("conversion_price.rw")
    done = subprocess.run([REWARP, "opt", "--rules", rules], input=text, capture_output=True, text=True, check=True)
    return sum(map(json.loads, re.findall(r"Remark: conversions take (\S+) ns", done.stderr)))


def hoists_above_ext(chunks: list[str]) -> bool:
    """Runs upstream's own checks of the two functions."""
    chunk = next(chunk for chunk in chunks if "@hoist_above_ext2" in chunk)
    checks = re.findall(r"// CHECK-LABEL: hoist_above_ext2?\n.*?// CHECK: tt\.return\n", chunk, re.DOTALL)
    with tempfile.NamedTemporaryFile("w") as file:
        file.write("".join(checks))
        file.flush()
        output = rewarp(chunk, "opt", "--rules", "triton/hoist-ext")
        status = subprocess.run(["FileCheck", file.name], input=output, text=True, check=False).returncode
    return len(checks) == 2 and status == 0


def main() -> int:
    chunks = re.split(r"^// -----$", (SHARED / "corpus/upstream/triton/combine.mlir").read_text(), flags=re.MULTILINE)
    parsed = no_more = cheaper = refused = 0
    for number, chunk in enumerate(chunks):
        stock = through_triton(chunk, oracle.REMOVE_CONVERSIONS, "cse")
        if stock is None:
            continue
        parsed += 1
        ours = through_triton(rewarp(chunk, "opt", "--rules", "triton/layouts"), "cse")
        if ours is None:
            refused += 1
            print(f"chunk {number}: Triton refuses our output")
        elif conversions(ours) <= conversions(stock):
            no_more += 1
        elif conversion_price(ours) < conversion_price(stock):
            cheaper += 1
        else:
            print(f"chunk {number}: {conversions(ours)} conversions, and Triton leaves {conversions(stock)}")
    print(f"of {parsed} chunks, {no_more} have no more conversions than Triton leaves, and {cheaper} cheaper ones")
    return int(refused > 0 or no_more + cheaper < LEAST_SHARE * parsed or not hoists_above_ext(chunks))


if __name__ == "__main__":
    raise SystemExit(main())
