"""Compares the interpreter with mlir-runner, and `equiv` with the known verdicts, on the IREE corpus."""

from __future__ import annotations

import argparse
import csv
import re
import sys
from pathlib import Path
from typing import Any

from harness import DIFFERENT, SAME, SHARED, disagreement, equiv_files, float_literal

sys.path.insert(0, str(SHARED / "tools"))
import iree_oracle

CORPUS = SHARED / "corpus/iree"
# IREE's output is wrong for these. The first three overrun a tile; the last does so for other inputs than those listed.
WRONG = ("thread_low_overshoot", "row_sum_low_overshoot", "row_sum_low_ragged", "dynamic_amounts")


def dense(values: tuple[Any, ...], shape: tuple[int, ...], element: str) -> str:
    if not shape:
        return float_literal(values[0], element) if element in iree_oracle.FLOATS else str(values[0])
    step = len(values) // shape[0]
    return (
        "[" + ", ".join(dense(values[at : at + step], shape[1:], element) for at in range(0, len(values), step)) + "]"
    )


def constant(name: str, literal: str, actual: object, declared: object) -> list[str]:
    if actual == declared:
        return [f"{name} = arith.constant {literal} : {actual}"]
    return [f"{name}_ = arith.constant {literal} : {actual}", f"{name} = tensor.cast {name}_ : {actual} to {declared}"]


def against_runner(path: Path) -> str | None:
    source = path.read_text()
    generic = iree_oracle.to_generic(source)
    original = path.with_name(path.name.split(".")[0] + ".mlir").read_text()
    calls = iree_oracle.plan_calls(iree_oracle.public_functions(generic), [original], seed=0)
    callers, answers = [], []
    for number, (call, results) in enumerate(zip(calls, iree_oracle.execute(generic, calls, checks=True))):
        takes, gives = (", ".join(map(str, types)) for types in (call.signature.arguments, call.signature.results))
        names = ", ".join(f"%r{n}" for n in range(len(results)))
        head, tail = f"func.func @call{number}() -> ({gives}) {{", f"return {names} : {gives} }}"
        callers.append(head)
        for n, ((literal, actual), declared) in enumerate(zip(call.constants, call.signature.arguments)):
            callers += constant(f"%a{n}", literal, actual, declared)
        arguments = ", ".join(f"%a{n}" for n in range(len(call.constants)))
        callers += [f"{names} = call @{call.function}({arguments}) : ({takes}) -> ({gives})", tail]
        answers.append(head)
        for n, (result, declared) in enumerate(zip(results, call.signature.results)):
            literal = f"dense<{dense(result.values, result.shape, declared.element)}>"
            answers += constant(f"%r{n}", literal, iree_oracle.Type(declared.element, result.shape), declared)
        answers.append(tail)
    functions = re.sub(r"(?ms)^module \{\n(.*)^\}", r"\1", source)
    return disagreement("\n".join([functions, *callers]), "\n".join(answers))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="every file rather than every sixth")
    stride = 1 if parser.parse_args().all else 6
    files = sorted([*CORPUS.glob("tile-large/*.mlir"), *CORPUS.glob("fuse-pad/*.mlir")])
    wrong = [CORPUS / f"fuse-pad/{name}.expected.mlir" for name in WRONG]
    executable = [path for path in files if path not in wrong[:3]][::stride]
    failures = [f"{path.name}: {report}" for path in executable if (report := against_runner(path))]
    print(f"{len(executable) - len(failures)} of {len(executable)} files agree with mlir-runner")

    original = {path: path.with_name(path.name.split(".")[0] + ".mlir") for path in files if ".expected" in path.name}
    pairs = [(a, b, SAME) for b, a in original.items() if b not in wrong][::stride]
    pairs += [(original[b], b, DIFFERENT) for b in wrong]
    for row in csv.DictReader((CORPUS / "broken/cases.tsv").read_text().splitlines(), delimiter="\t"):
        pairs.append((CORPUS / "broken" / row["reference"], CORPUS / f"broken/{row['name']}.mlir", DIFFERENT))
    verdicts = [(b, wanted, *equiv_files(a, b)) for a, b, wanted in pairs]
    missed = [f"{b.name}: {report}" for b, wanted, status, report in verdicts if status != wanted]
    print(f"{len(pairs) - len(missed)} of {len(pairs)} verdicts are right", *failures, *missed, sep="\n")
    return 1 if failures or missed else 0


if __name__ == "__main__":
    sys.exit(main())
