"""Prints new ground truth from Triton 3.9 as JSON lines: bases, conversions or reductions of random layouts.

    fresh_rows.py bases|conversions|reductions TARGET COUNT SEED
"""

from __future__ import annotations

import json
import os
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

import draw

sys.path.append(os.path.join(os.environ["SHARED"], "tools"))
import triton_oracle as oracle  # type: ignore[import-not-found]
from triton._C.libtriton import gluon_ir  # type: ignore[import-not-found]

Row = dict[str, Any]
COUNTED = {
    "shuffles": r"shfl\.|ds_b?permute|ds_swizzle|v_permlane|\w+_dpp$|redux",
    "shared_stores": r"st\.shared|stmatrix|ds_write|ds_store",
    "shared_loads": r"ld\.shared|ldmatrix|ds_read|ds_load",
    "barriers": r"(bar|barrier)(\.cta)?\.sync|s_barrier$",
}


def parse(machine: draw.Machine, body: str) -> Any:
    with tempfile.NamedTemporaryFile("w", suffix=".ttgir") as file:
        file.write(machine.module(body))
        file.flush()
        return oracle.parse(Path(file.name))


def split(tensor: str) -> tuple[list[int], str]:
    *sizes, element = tensor.removeprefix("tensor<").split(",")[0].split("x")
    return [int(size) for size in sizes], element


def bases(machine: draw.Machine, tensor: str) -> Row:
    module = parse(machine, f"tt.func @f(%a: {tensor}) {{ tt.return }}")
    builder = gluon_ir.GluonOpBuilder(module.context, "")
    layout = builder.get_gluon_layout_from_tensor(module.get_function("f").args(0))
    linear = builder.to_linear_layout(layout._to_ir(builder), split(tensor)[0])
    levels = linear.reg_bases, linear.lane_bases, linear.warp_bases, linear.block_bases
    return {"type": tensor, **dict(zip(("register", "lane", "warp", "block"), levels, strict=False))}


def registers(machine: draw.Machine, tensor: str) -> str:
    """The LLVM type of a thread's share of the tensor."""
    count = 1 << sum(any(basis) for basis in bases(machine, tensor)["register"])
    element = split(tensor)[1]
    element = "!llvm.ptr<1>" if element.startswith("!") else element
    return f"!llvm.struct<({', '.join([element] * count)})>"


def lowered(machine: draw.Machine, source: str, op: str, result: str) -> Row:
    """Counts for a kernel that loads `%x`, applies `op` and stores the result, without any other layout."""
    cuda = machine.target.startswith("cuda")
    thread = '"mov.u32 $0, %tid.x;", "=r"' if cuda else '"v_mov_b32 $0, v0", "=v"'
    before, after = registers(machine, source), registers(machine, result)
    module = parse(machine, f"""tt.func public @kernel(%in: !llvm.ptr<1>, %out: !llvm.ptr<1>) {{
      %thread = llvm.inline_asm has_side_effects {thread} : () -> i32
      %from = llvm.getelementptr %in[%thread] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, {before}
      %to = llvm.getelementptr %out[%thread] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, {after}
      %before = llvm.load %from : !llvm.ptr<1> -> {before}
      %x = builtin.unrealized_conversion_cast %before : {before} to {source}
      %y = {op}
      %after = builtin.unrealized_conversion_cast %y : {result} to {after}
      llvm.store %after, %to : {after}, !llvm.ptr<1>
      tt.return
    }}""")
    compiler = oracle.Compiler(machine.target, num_warps=machine.warps)
    metadata = dict(vars(compiler.options))
    assembly = compiler.stages["ptx" if cuda else "amdgcn"](compiler.stages["llir"](module, metadata), metadata)
    opcodes = Counter(re.findall(r"^\s*(?:@!?%p\d+\s+)?([a-z][\w.:]*)\b", assembly, re.MULTILINE))
    counts = {key: sum(n for name, n in opcodes.items() if re.match(kind, name)) for key, kind in COUNTED.items()}
    return {
        "target": machine.target,
        "num_warps": machine.warps,
        "src": source,
        "kind": "shared" if counts["shared_stores"] else "shuffle" if counts["shuffles"] else "registers",
        "shared_bytes": metadata["shared"],
        **counts,
        "instructions": {name: n for name, n in opcodes.items() if re.match("|".join(COUNTED.values()), name)},
    }


def conversion(machine: draw.Machine, source: str, result: str) -> Row:
    return {**lowered(machine, source, f"ttg.convert_layout %x : {source} -> {result}", result), "dst": result}


def reduction(machine: draw.Machine, shape: list[int], encoding: str, axis: int) -> Row:
    source = draw.tensor(shape, "f32", encoding)
    result = draw.tensor(shape[:axis] + shape[axis + 1 :], "f32", f"#ttg.slice<{{dim = {axis}, parent = {encoding}}}>")
    body = "^bb0(%a: f32, %b: f32): %c = arith.addf %a, %b : f32\n tt.reduce.return %c : f32"
    op = f'"tt.reduce"(%x) <{{axis = {axis} : i32}}> ({{ {body} }}) : ({source}) -> {result}'
    return {**lowered(machine, source, op, result), "axis": axis}


def case(what: str, rng: Random, machine: draw.Machine) -> Callable[[], Row]:
    if what == "conversions":
        source, result = draw.pair(rng, machine)
        return lambda: conversion(machine, source, result)
    shape = draw.shape(rng, machine)
    if what == "bases":
        tensor = draw.tensor(shape, "f32", draw.encoding(rng, machine, shape))
        return lambda: bases(machine, tensor)
    shape = shape if len(shape) > 1 else [1, *shape]
    encoding, axis = draw.encoding(rng, machine, shape), rng.randrange(len(shape))
    return lambda: reduction(machine, shape, encoding, axis)


def main(what: str, target: str, count: str, seed: str) -> None:
    rng = Random(f"{what} {target} {seed}")
    for _ in range(int(count)):
        row = case(what, rng, draw.Machine(target, 1 << rng.choice([0, 1, 2, 2, 2, 3])))
        text, notes = oracle.isolated(lambda: json.dumps(row()), 10)  # noqa: B023
        print(text or f"Triton gave no row: {notes[:200]}", file=sys.stdout if text else sys.stderr, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
