"""Seeded random functions of dots on blocked layouts: of every element type and size, chained in many ways."""

from __future__ import annotations

from dataclasses import dataclass, field
from random import Random

FP8 = ["f8E4M3FN", "f8E5M2", "f8E4M3FNUZ", "f8E5M2FNUZ"]
SIZES = [1, 4, 8, 16, 16, 16, 32, 32, 64, 64, 128, 256]


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple[int, ...]
    element: str
    encoding: str = "#blocked"

    @property
    def type(self) -> str:
        return f"tensor<{'x'.join(map(str, self.shape))}x{self.element}, {self.encoding}>"


@dataclass
class Function:
    """A function under construction, whose operands are its arguments or come from earlier dots."""

    rng: Random
    batch: tuple[int, ...]
    sizes: list[int]
    elements: tuple[str, str, str]
    arguments: list[Tensor] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)

    def argument(self, shape: tuple[int, ...], element: str, encoding: str = "#blocked") -> Tensor:
        self.arguments.append(Tensor(f"%a{len(self.arguments)}", shape, element, encoding))
        return self.arguments[-1]

    def emit(self, text: str, shape: tuple[int, ...], element: str, encoding: str = "#blocked") -> Tensor:
        result = Tensor(f"%v{len(self.lines)}", shape, element, encoding)
        self.lines.append(f"{result.name} = {text} {result.type}")
        return result

    def operand(self, pool: list[Tensor], rows: int, columns: int, index: int) -> Tensor:
        shape, element = (*self.batch, rows, columns), self.elements[index]
        encoding = f"#ttg.dot_op<{{opIdx = {index}, parent = #blocked}}>" if index < 2 else "#blocked"
        fitting = [value for value in pool if value.shape == shape]
        if not fitting or self.rng.random() < 0.4:
            return self.argument(shape, element, encoding)
        value = self.rng.choice(fitting)
        if value.element != element:
            cast = "arith.trunci" if element == "i8" else "tt.fp_to_fp"
            middle = f": {value.type} to" if element == "i8" else f", rounding = rtne : {value.type} ->"
            value = self.emit(f"{cast} {value.name} {middle}", shape, element)
        return self.emit(f"ttg.convert_layout {value.name} : {value.type} ->", shape, element, encoding)

    def dot(self, pool: list[Tensor]) -> Tensor:
        m, n, k = (self.rng.choice(self.sizes) for _ in range(3))
        a, b, c = self.operand(pool, m, k, 0), self.operand(pool, k, n, 1), self.operand(pool, m, n, 2)
        precision = self.rng.choice(["", ", inputPrecision = tf32"])
        return self.emit(f"tt.dot {a.name}, {b.name}, {c.name}{precision} : {a.type} * {b.type} ->", c.shape, c.element)

    def loop(self, pool: list[Tensor]) -> list[Tensor]:
        shapes = [(*self.batch, *self.rng.choices(self.sizes, k=2)) for _ in range(self.rng.randint(1, 2))]
        inits = [self.operand(pool, shape[-2], shape[-1], 2) for shape in shapes]
        name = f"%l{len(self.lines)}"
        carried = [Tensor(f"{name}_{i}", init.shape, init.element) for i, init in enumerate(inits)]
        pairs = ", ".join(f"{inner.name} = {init.name}" for inner, init in zip(carried, inits, strict=False))
        types = ", ".join(init.type for init in inits)
        self.lines.append(f"{name}:{len(inits)} = scf.for {name}_i = %n to %n step %n iter_args({pairs}) -> ({types}) : i32 {{")
        inner = self.block(pool + carried * 2, loops=False)[len(pool) :]
        yields = [self.rng.choice([value for value in inner if value.shape == shape][-3:]) for shape in shapes]
        self.lines.append(f"scf.yield {', '.join(value.name for value in yields)} : {types}\n}}")
        return [Tensor(f"{name}#{i}", init.shape, init.element) for i, init in enumerate(inits)]

    def block(self, pool: list[Tensor], loops: bool) -> list[Tensor]:
        """Adds dots whose results are all stored, so that none is dead."""
        for _ in range(self.rng.randint(1, 3)):
            for value in self.loop(pool) if loops and self.rng.random() < 0.35 else [self.dot(pool)]:
                pointers = self.argument(value.shape, f"!tt.ptr<{value.element}>")
                self.lines.append(f"tt.store {pointers.name}, {value.name} : {pointers.type}")
                pool = [*pool, value]
        return pool


def module(rng: Random, arch: str) -> str:
    lanes, warps = 64 if arch.startswith("gfx9") else 32, 1 << rng.randrange(4)
    same = [("f16", "f32")] * 4 + [("bf16", "f32")] * 2 + [("f32", "f32"), ("f16", "f16"), ("i8", "i32"), ("f64", "f64")]
    narrow, wide = rng.choice(same)
    eights = rng.choice([FP8[:2], FP8[:2], FP8[2:], FP8])
    elements = (rng.choice(eights), rng.choice(eights), "f32") if rng.random() < 0.25 else (narrow, narrow, wide)
    batch = (2,) if rng.random() < 0.1 else ()
    function = Function(rng, batch, rng.choices(SIZES, k=rng.randint(1, 3)), elements)
    function.block([], loops=True)
    ones = [1] * len(batch)
    return (
        f"#blocked = #ttg.blocked<{{sizePerThread = {[*ones, 1, 1]}, threadsPerWarp = {[*ones, lanes // 8, 8]}, "
        f"warpsPerCTA = {[*ones, warps, 1]}, order = {[*reversed(range(len(batch) + 2))]}}}>\n"
        f'module attributes {{"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = {warps} : i32, ttg.target = "hip:{arch}", '
        f'"ttg.threads-per-warp" = {lanes} : i32}} {{\n'
        f"tt.func public @f(%n: i32, {', '.join(f'{value.name}: {value.type}' for value in function.arguments)}) {{\n"
        + "\n".join(function.lines)
        + "\ntt.return\n}\n}\n"
    )
