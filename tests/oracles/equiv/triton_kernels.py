"""Compares the interpreter with Triton's (TRITON_INTERPRET=1) on the kernels of kernels.py.

Each kernel's IR is called from a function that fills its buffers, runs the grid and counts the
elements that are not what Triton left there.
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from itertools import product
from typing import Any

import numpy as np
from harness import disagreement, float_literal
from kernels import Launch, launches
from triton._C.libtriton import ir
from triton.backends.compiler import GPUTarget
from triton.compiler.compiler import ASTSource, make_backend

TYPES = {"float16": "f16", "float32": "f32", "int32": "i32"}
# Sums run in another order, and exponentials come from another library.
TOLERANCE = "1.0e-05"


class Buffer:
    """As much of a torch tensor as Triton's interpreter uses."""

    def __init__(self, array: Any) -> None:
        self.array, self.dtype = array, array.dtype.name

    def data_ptr(self) -> int:
        return int(self.array.ctypes.data)


def interpret() -> dict[str, list[Any]]:
    from triton.runtime.interpreter import GridExecutor

    # The buffers are already on the host.
    GridExecutor._init_args_hst = lambda _, arguments, keywords: (arguments, keywords)
    GridExecutor._restore_args_dev = lambda *_: None
    finished = launches()
    for kernel, grid, arguments in finished.values():
        kernel[grid](*(Buffer(a) if isinstance(a, np.ndarray) else a for a in arguments))
    return {name: [np.asarray(a).tolist() for a in launch.arguments] for name, launch in finished.items()}


def compile_kernel(launch: Launch) -> str:
    """Its TTIR, with the program's ids as two more arguments."""
    kinds = [
        f"*{TYPES[a.dtype.name].replace('f', 'fp')}" if isinstance(a, np.ndarray) else "i32" for a in launch.arguments
    ]
    source = ASTSource(launch.kernel, dict(zip(launch.kernel.arg_names, kinds)))
    target, context = GPUTarget("cuda", 90, 32), ir.context()
    backend = make_backend(target)
    options = backend.parse_options({})
    ir.load_dialects(context)
    backend.load_dialects(context)
    module = source.make_ir(
        target, options, backend.get_codegen_implementation(options), backend.get_module_map(), context
    )
    text = backend.make_ttir(module, {}, options, 90).str_nodebug()
    text = re.sub(r"tt\.func public @\w+\(", "tt.func private @kernel(%id_x: i32, %id_y: i32, ", text)
    return re.sub(r"tt\.get_program_id (\w)", r"arith.ori %id_\1, %id_\1", text)


def for_each(name: str, values: list[Any], type_: str, pointer: str, body: str) -> str:
    """A loop that carries a count, and sees an element as %value and its place as %place."""
    literals = ", ".join(str(value) if type_ == "i32" else float_literal(value, type_) for value in values)
    return f"""
    {name}_all = arith.constant dense<[{literals}]> : tensor<{len(values)}x{type_}>
    {name}_end = arith.constant {len(values)} : i32
    {name} = scf.for %at = %zero to {name}_end step %one iter_args(%count = %zero) -> i32 : i32 {{
      %index = arith.index_cast %at : i32 to index
      %value = tensor.extract {name}_all[%index] : tensor<{len(values)}x{type_}>
      %place = tt.addptr {pointer}, %at : !tt.ptr<{type_}>, i32
      {body}
    }}"""


def caller(launch: Launch, expected: list[Any]) -> tuple[str, list[str]]:
    """The body of the function, and the name of each buffer's count of wrong elements."""
    setup, checks, types, counts = ["%zero = arith.constant 0 : i32", "%one = arith.constant 1 : i32"], [], [], []
    for n, (argument, wanted) in enumerate(zip(launch.arguments, expected)):
        if not isinstance(argument, np.ndarray):
            setup.append(f"%a{n} = arith.constant {argument} : i32")
            types.append("i32")
            continue
        t = TYPES[argument.dtype.name]
        types.append(f"!tt.ptr<{t}>")
        setup += [
            f"%address{n} = arith.constant {(n + 1) << 20} : i64",
            f"%a{n} = tt.int_to_ptr %address{n} : i64 -> !tt.ptr<{t}>",
        ]
        setup.append(
            for_each(
                f"%fill{n}",
                argument.tolist(),
                t,
                f"%a{n}",
                f"tt.store %place, %value : !tt.ptr<{t}>\nscf.yield %count : i32",
            )
        )
        is_wrong = (
            "%wrong = arith.cmpi ne, %found, %value : i32"
            if t == "i32"
            else f"""
            %error = arith.subf %found, %value : {t}
            %distance = math.absf %error : {t}
            %limit = arith.constant {TOLERANCE} : {t}
            %wrong = arith.cmpf ugt, %distance, %limit : {t}"""
        )
        count = f"%found = tt.load %place : !tt.ptr<{t}>\n{is_wrong}\n%step = arith.extui %wrong : i1 to i32\n%next = arith.addi %count, %step : i32\nscf.yield %next : i32"
        checks.append(for_each(f"%wrong{n}", wanted, t, f"%a{n}", count))
        counts.append(f"%wrong{n}")
    arguments = ", ".join(f"%a{n}" for n in range(len(types)))
    setup += [f"%id{n} = arith.constant {n} : i32" for n in range(max(launch.grid))]
    calls = [
        f"tt.call @kernel(%id{x}, %id{y}, {arguments}) : (i32, i32, {', '.join(types)}) -> ()"
        for x, y in product(*map(range, launch.grid))
    ]
    return "\n".join(setup + calls + checks), counts


def check(launch: Launch, expected: list[Any]) -> str | None:
    kernel, (body, counts) = compile_kernel(launch).rstrip().removesuffix("}"), caller(launch, expected)
    types = ", ".join(["i32"] * len(counts))
    program, zeros = (
        f"{kernel}tt.func public @check() -> ({types}) {{\n{body}\ntt.return {', '.join(results)} : {types}\n}}\n}}"
        for results in (counts, ["%zero"] * len(counts))
    )
    return disagreement(program, zeros)


def main() -> int:
    if os.environ.get("TRITON_INTERPRET"):
        print(json.dumps(interpret()))
        return 0
    # Triton decides between compiling and interpreting when it is imported.
    expected = json.loads(
        subprocess.check_output([sys.executable, __file__], env={**os.environ, "TRITON_INTERPRET": "1"})
    )
    failures = [f"{name}: {report}" for name, launch in launches().items() if (report := check(launch, expected[name]))]
    print(
        *failures,
        f"{len(expected) - len(failures)} of {len(expected)} kernels agree with Triton's interpreter",
        sep="\n",
    )
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
