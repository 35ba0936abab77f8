"""Random IR: undeclared ops of any shape among real ones that MLIR's driver has no fold for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random

TYPES = ["i32", "f32", "i32", "f32", "tensor<4xf32>", "i1"]
KEYS = ["k", "mode", "ex.hint", "with"]
ATTRS = ["1 : i32", "2 : i32", "1 : i64", "1.5 : f32", '"text"', "[1, 2]", "true", "i32", "array<i32: 1, 2>", "unit"]
ATTR_TYPES = {"1 : i32": "i32", "2 : i32": "i32", "1 : i64": "i64", "1.5 : f32": "f32", "true": "i1"}
# The operand types and the result type.
REAL = {
    "arith.addf": (["f32", "f32"], "f32"),
    "arith.mulf": (["f32", "f32"], "f32"),
    "arith.cmpf": (["f32", "f32"], "i1"),
    "arith.muli": (["i32", "i32"], "i32"),
    "arith.shli": (["i32", "i32"], "i32"),
    "arith.sitofp": (["i32"], "f32"),
    "math.exp": (["f32"], "f32"),
    "math.fma": (["f32", "f32", "f32"], "f32"),
    "tensor.from_elements": (["f32"] * 4, "tensor<4xf32>"),
}
UNDECLARED = ["ex.a", "ex.b", "ex.c", "ex.d", "ex.if", "ex.type", "ex.sub.op"]


@dataclass(eq=False)
class Value:
    name: str
    type: str
    owner: Op | None = None
    index: int = 0
    users: list[Op] = field(default_factory=list)


@dataclass(eq=False)
class Op:
    name: str
    operands: list[Value]
    attrs: dict[str, str]
    results: list[Value] = field(default_factory=list)
    body: list[Op] | None = None

    def text(self) -> str:
        names = ", ".join(value.name for value in self.results)
        attrs = ", ".join(f'"{key}" = {value}' for key, value in self.attrs.items())
        region = "" if self.body is None else " ({\n" + "\n".join(op.text() for op in self.body) + "\n})"
        inputs, outputs = (", ".join(value.type for value in side) for side in (self.operands, self.results))
        operands = ", ".join(value.name for value in self.operands)
        return (
            f'{names}{" = " if names else ""}"{self.name}"({operands}){region} {{{attrs}}} : ({inputs}) -> ({outputs})'
        )


class Program:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.count = 0
        self.arguments = [self.value(type_) for type_ in TYPES]
        self.body = self.block(list(self.arguments), random.randint(12, 30), depth=0)

    def text(self) -> str:
        arguments = ", ".join(f"{value.name}: {value.type}" for value in self.arguments)
        return f"func.func @f({arguments}) {{\n" + "\n".join(op.text() for op in self.body) + "\nreturn\n}\n"

    def ops(self, block: list[Op] | None = None) -> Iterator[Op]:
        for op in self.body if block is None else block:
            yield op
            yield from self.ops(op.body or [])

    def value(self, type_: str, owner: Op | None = None, index: int = 0) -> Value:
        self.count += 1
        return Value(f"%v{self.count}", type_, owner, index)

    def recent(self, scope: list[Value], type_: str | None = None) -> Value:
        fitting = [value for value in scope if type_ in (None, value.type)]
        return self.random.choice(fitting[-self.random.choice([2, 4, 50]) :])

    def block(self, scope: list[Value], size: int, depth: int) -> list[Op]:
        ops = []
        for _ in range(size):
            ops.append(self.op(scope, depth))
            scope += ops[-1].results
        kept = [value for op in ops for value in op.results if not value.users and self.random.random() < 0.85]
        return [*ops, Op("ex.end", kept, {})]

    def op(self, scope: list[Value], depth: int) -> Op:
        random = self.random
        attrs = {key: random.choice(ATTRS) for key in KEYS if random.random() < 0.25}
        if random.random() < 0.35:
            name = random.choice(list(REAL))
            inputs, output = REAL[name]
            if name == "arith.cmpf":
                attrs["predicate"] = f"{random.randint(1, 3)} : i64"
            op, types = Op(name, [self.recent(scope, type_) for type_ in inputs], attrs), [output]
        else:
            operands = [self.recent(scope) for _ in range(random.choice([0, 1, 1, 2, 2, 3, 4]))]
            whole = self.recent(scope).owner
            if whole and random.random() < 0.3:
                operands = operands[: random.randint(0, 1)] + whole.results
            op = Op(random.choice(UNDECLARED), operands, attrs)
            types = random.choices(TYPES, k=random.choice([0, 1, 1, 1, 1, 2, 2, 3]))
            if depth < 2 and random.random() < 0.12:
                op.body = self.block(list(scope), random.randint(1, 4), depth + 1)
        op.results = [self.value(type_, op, index) for index, type_ in enumerate(types)]
        for operand in op.operands:
            operand.users.append(op)
        return op
