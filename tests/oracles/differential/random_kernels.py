"""Writes random Triton kernels whose results are exact.

Integers wrap around, and a float only ever holds a whole number that its type can represent. So no order of
summation and no fused multiply-add changes a result, and any difference from NumPy is a fault.
"""

from __future__ import annotations

import math
import random
from collections.abc import Callable
from typing import NamedTuple, TypeVar

Shape = tuple[int, ...]
T = TypeVar("T")

SLOT = 1 << 14
"""The elements of an output buffer that one store may use."""
SLOTS = 12
TRIPS = 3
"""The value of the argument `n`."""
LOADED_BOUND = 4
"""The largest magnitude in an input buffer of floats."""

INPUTS = {"int8": "*i8", "int16": "*i16", "int32": "*i32", "float16": "*fp16", "bfloat16": "*bf16", "float32": "*fp32"}
OUTPUTS = {"int8": "*i8", "int32": "*i32", "float16": "*fp16", "float32": "*fp32"}
SIGNATURE = (
    {f"in_{dtype}": pointer for dtype, pointer in INPUTS.items()}
    | {f"out_{dtype}": pointer for dtype, pointer in OUTPUTS.items()}
    | {"n": "i32"}
)
EXACT_UP_TO = {"float16": 1 << 11, "bfloat16": 1 << 8, "float32": 1 << 24}

PREAMBLE = f"""@jit
def triple_two(a, b):
    return a * 3, b * 3

@jit
def sum_and_max(a, b, c, d):
    return a + c, tl.maximum(b, d)

@jit
def kernel({", ".join(SIGNATURE)}):
"""


class Tensor(NamedTuple):
    """An expression. `bound` limits the magnitude of a float."""

    code: str
    shape: Shape
    dtype: str = "int32"
    bound: int = 0

    def __str__(self) -> str:
        return self.code

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_float(self) -> bool:
        return self.dtype in EXACT_UP_TO


class Kernel(NamedTuple):
    source: str
    warps: int
    stages: int


def without(shape: Shape, dim: int) -> Shape:
    return shape[:dim] + shape[dim + 1 :]


class Writer:
    """Each method that `STEPS` names adds an op on a tensor, or returns None if it does not apply to it."""

    def __init__(self, seed: int, floats: bool, largest: int) -> None:
        self.random, self.floats, self.largest = random.Random(seed), floats, largest
        self.lines: list[str] = []
        self.tensors: list[Tensor] = []
        self.stores = 0

    def pick(self, *choices: T) -> T:
        return self.random.choice(choices)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def axis(self, x: Tensor) -> int:
        return self.random.randrange(len(x.shape))

    def named(self, x: Tensor) -> Tensor:
        name = f"v{len(self.lines)}"
        self.lines.append(f"{name} = {x}")
        return x._replace(code=name)

    # Operands

    def shape(self) -> Shape:
        if self.chance(0.3):
            return (self.side(self.pick(16, 32)), self.side(32))
        while True:
            shape = tuple(self.pick(1, 2, 4, 8, 16, 32, 32, 64, 128, 256, 512) for _ in range(self.pick(1, 2, 2, 2, 3)))
            if 8 <= math.prod(shape) <= self.largest:
                return shape

    def side(self, least: int) -> int:
        """A size of a dot."""
        return least * self.pick(1, 1, 2) if self.largest > 1024 else least

    def dtype(self) -> str:
        return self.pick(*EXACT_UP_TO) if self.floats and self.chance(0.6) else "int32"

    def offsets(self, shape: Shape) -> str:
        order = list(range(len(shape)))
        if self.chance(0.35):
            self.random.shuffle(order)
        terms, stride = [], self.pick(1, 1, 1, 1, 2)
        for dim in reversed(order):
            place = ", ".join(":" if other == dim else "None" for other in range(len(shape)))
            terms.append(f"tl.arange(0, {shape[dim]})" + f"[{place}]" * (len(shape) > 1) + f" * {stride}" * (stride > 1))
            stride *= shape[dim]
        return self.named(Tensor(" + ".join(terms) + self.pick("", "", "", " + 1"), shape)).code

    def load(self, shape: Shape, dtype: str, shift: str = "") -> Tensor:
        stored = self.pick("int8", "int16", "int32") if dtype == "int32" else dtype
        offsets = self.offsets(shape)
        mask = self.pick("", "", "", f", {offsets} < 1008, 3", f", {offsets} < n * 112, 0")
        code = f"tl.load(in_{stored} + {offsets}{shift}{mask})"
        if dtype == "int32":
            return Tensor(code if stored == dtype else f"{code}.to(tl.int32)", shape)
        return Tensor(code, shape, dtype, LOADED_BOUND)

    def cast(self, x: Tensor, dtype: str, bound: int = 0) -> Tensor:
        """Cuts a float down to a few bits, unless it is within `bound` or else within its new type."""
        if dtype not in EXACT_UP_TO:
            integer = f"{x}.to(tl.int32)" if x.is_float else x.code
            return Tensor(integer if dtype == "int32" else f"{integer}.to(tl.{dtype})", x.shape, dtype)
        if x.is_float and x.bound <= min(bound or x.bound, EXACT_UP_TO[dtype]):
            return x if x.dtype == dtype else x._replace(code=f"{x}.to(tl.{dtype})", dtype=dtype)
        return Tensor(f"(({self.cast(x, 'int32')} & 7) - 3).to(tl.{dtype})", x.shape, dtype, LOADED_BOUND)

    def summable(self, x: Tensor, terms: int) -> Tensor:
        """The tensor in a type in which this many of its elements add up exactly, with the bound of their sum."""
        if not x.is_float:
            return x
        x = self.cast(x, "float32", EXACT_UP_TO["float32"] // terms)
        return x._replace(bound=x.bound * terms)

    def operand(self, shape: Shape, dtype: str) -> Tensor:
        known = [x for x in self.tensors if x.shape == shape]
        if known and self.chance(0.6):
            return self.cast(self.pick(*known), dtype, 16)
        return self.named(self.load(shape, dtype))

    def condition(self, shape: Shape) -> str:
        return f"{self.offsets(shape)} % 3 != 1" if self.chance(0.5) else f"{self.operand(shape, 'int32')} > 0"

    # Element by element

    def binary(self, x: Tensor) -> Tensor:
        x = self.cast(x, x.dtype, 16)
        y, sign = self.operand(x.shape, x.dtype), self.pick(*"+-*") if x.is_float else self.pick(*"+-^")
        return x._replace(code=f"{x} {sign} {y}", bound=max(x.bound * y.bound, x.bound + y.bound))

    def select(self, x: Tensor) -> Tensor:
        y = self.operand(x.shape, x.dtype)
        return x._replace(code=f"tl.where({self.condition(x.shape)}, {x}, {y})", bound=max(x.bound, y.bound))

    def convert(self, x: Tensor) -> Tensor:
        return self.cast(x, self.dtype()) if self.floats else Tensor(f"{x}.to(tl.int8).to(tl.int32)", x.shape)

    def packed_map(self, x: Tensor) -> Tensor:
        return Tensor(f"tl.map_elementwise(triple_two, {self.cast(x, 'int32')}, pack=2)[0]", x.shape)

    # Reductions and scans

    def reduce(self, x: Tensor) -> Tensor | None:
        if len(x.shape) < 2:
            return None
        axis, kind = self.axis(x), self.pick("sum", "sum", "max", "argmax", "pair")
        shape = without(x.shape, axis)
        if kind == "sum":
            x = self.summable(x, x.shape[axis])
            return x._replace(code=f"tl.sum({x}, {axis})", shape=shape)
        if kind == "max":
            return x._replace(code=f"tl.max({x}, {axis}).to(tl.{x.dtype})", shape=shape)
        if kind == "argmax":
            return Tensor(f"tl.argmax({x}, {axis})", shape)
        pair = f"({self.cast(x, 'int32')}, {self.operand(x.shape, 'int32')})"
        both = self.named(Tensor(f"tl.reduce({pair}, {axis}, sum_and_max)", shape))
        return Tensor(f"{both}[0] - {both}[1]", shape)

    def centre(self, x: Tensor) -> Tensor:
        x = self.summable(x, 2 * x.size)
        if self.chance(0.15):
            return x._replace(code=f"{x} - tl.sum(tl.reshape({x}, ({x.size},), can_reorder=True))")
        along = f", {self.axis(x)}, keep_dims=True" if len(x.shape) > 1 else ""
        return x._replace(code=f"{x} - tl.{self.pick('sum', 'max')}({x}{along})")

    def scan(self, x: Tensor) -> Tensor:
        axis = self.axis(x)
        x = self.summable(x, x.shape[axis])
        return x._replace(code=f"tl.cumsum({x}, {axis}, reverse={self.chance(0.3)})")

    def reorder(self, x: Tensor) -> Tensor | None:
        if not 1 < x.shape[-1] <= 8 or x.size > 512:
            return None
        return Tensor(f"tl.{self.pick('flip', 'sort')}({self.cast(x, 'int32')}, {len(x.shape) - 1})", x.shape)

    def histogram(self, x: Tensor) -> Tensor | None:
        if x.size > 512:
            return None
        bins, flat = self.pick(8, 32, 64, 128), f"tl.reshape({self.cast(x, 'int32')}, ({x.size},))"
        return Tensor(f"tl.histogram({flat} & {bins - 1}, {bins}{self.pick('', f', {flat} > 0')})", (bins,))

    # Views and gathers

    def permute(self, x: Tensor) -> Tensor | None:
        if len(x.shape) < 2:
            return None
        order = self.random.sample(range(len(x.shape)), len(x.shape))
        return x._replace(code=f"tl.permute({x}, {tuple(order)})", shape=tuple(x.shape[dim] for dim in order))

    def reshape(self, x: Tensor) -> Tensor:
        shape = [1] * self.pick(1, 2, 2, 3)
        for _ in range(x.size.bit_length() - 1):
            shape[self.random.randrange(len(shape))] *= 2
        return x._replace(code=f"tl.reshape({x}, {tuple(shape)})", shape=tuple(shape))

    def join(self, x: Tensor) -> Tensor | None:
        if 2 * x.size > self.largest or len(x.shape) > 2:
            return None
        y = self.operand(x.shape, x.dtype)
        return Tensor(f"tl.join({x}, {y})", (*x.shape, 2), x.dtype, max(x.bound, y.bound))

    def split(self, x: Tensor) -> Tensor | None:
        if x.shape[-1] < 2:
            return None
        x, shape = self.cast(x, x.dtype, 64), (*x.shape[:-1], x.shape[-1] // 2)
        halves = self.named(x._replace(code=f"tl.split(tl.reshape({x}, {(*shape, 2)}))"))
        return Tensor(f"{halves}[0] - {halves}[1] - {halves}[1]", shape, x.dtype, 3 * x.bound)

    def broadcast(self, x: Tensor) -> Tensor | None:
        if 2 * x.size > self.largest or len(x.shape) > 2:
            return None
        x, axis = self.cast(x, x.dtype, 64), self.random.randrange(len(x.shape) + 1)
        copies = self.pick(*(count for count in (2, 4, 16, 32, 64) if count * x.size <= self.largest))
        y = self.operand((*x.shape[:axis], copies, *x.shape[axis:]), x.dtype)
        return y._replace(code=f"tl.expand_dims({x}, {axis}) + {y}", bound=x.bound + y.bound)

    def gather(self, x: Tensor) -> Tensor:
        axis = self.axis(x)
        size = x.shape[axis]
        taken = max(1, self.pick(size, size, size // 2, size // 4, 2 * size if 2 * x.size <= self.largest else 1))
        shape = (*x.shape[:axis], taken, *x.shape[axis + 1 :])
        return x._replace(code=f"tl.gather({x}, {self.operand(shape, 'int32')} & {size - 1}, {axis})", shape=shape)

    def lookup(self, x: Tensor) -> Tensor:
        return Tensor(f"tl.load(in_int32 + ({self.cast(x, 'int32')} & 1023))", x.shape)

    # Products

    def factor_type(self) -> str:
        return self.pick("float16", "float16", "bfloat16", "float32", "int8") if self.floats else "int8"

    def factor(self, shape: Shape, dtype: str, shift: str = "") -> Tensor:
        """A loaded operand of a dot, perhaps transposed, masked, scaled or widened on its way there."""
        way = self.pick("plain", "plain", "transposed", "masked", "shifted", "converted")
        stored = "int32" if dtype == "int8" or way == "converted" else dtype
        x = self.load(shape[::-1] if way == "transposed" else shape, stored, shift)
        if way == "transposed":
            x = x._replace(code=f"tl.trans({x})", shape=shape)
        elif way == "masked":
            x = x._replace(code=f"tl.where({self.condition(shape)}, {x}, 0)")
        elif way == "shifted":
            x = x._replace(code=f"({x} + {self.load(shape[1:], stored, shift)}[None, :])", bound=2 * x.bound)
        return self.cast(x, dtype)

    @staticmethod
    def product(a: Tensor, b: Tensor) -> Tensor:
        shape, code = (a.shape[0], b.shape[1]), f"tl.dot({a}, {b})"
        return Tensor(code, shape, "float32", a.bound * b.bound * a.shape[1]) if a.is_float else Tensor(code, shape)

    def dot(self, x: Tensor) -> Tensor | None:
        if len(x.shape) != 2 or not all(16 <= size <= 64 for size in x.shape):
            return None
        dtype, size = self.factor_type(), self.side(self.pick(16, 32))
        x = self.cast(x, dtype, 16)
        if x.shape[0] >= 32 and self.chance(0.3):
            return self.product(self.factor((size, x.shape[0]), dtype), x)
        return self.product(x, self.factor((x.shape[1], size), dtype)) if x.shape[1] >= 32 else None

    def dot_loop(self, x: Tensor) -> Tensor | None:
        """A matmul that the pipeliner takes, or with a second dot and a running maximum, an attention."""
        if len(x.shape) != 2 or not all(16 <= size <= 64 for size in x.shape):
            return None
        dtype, depth, (rows, columns) = self.factor_type(), self.side(32), x.shape
        total = self.named(self.cast(x, "int32" if dtype == "int8" else "float32", 1024))
        a, b = self.factor((rows, depth), dtype, " + i * 64"), self.factor((depth, columns), dtype, " + i * 64")
        body = []
        if self.chance(0.35):
            scores = self.product(a, self.factor((depth, depth), dtype, " + i * 32"))
            body = [f"scores = {scores}", "scores -= tl.max(scores, 1)[:, None]"]
            a = self.cast(scores._replace(code="scores", bound=2 * scores.bound), dtype, 16)
        step = self.product(a, b)
        self.loop_over([*body, f"{total} = {total} + {step}"], self.pick("range(n)", "range(n)", f"range({TRIPS})"))
        return total._replace(bound=total.bound + TRIPS * step.bound)

    def scaled_dot(self, x: Tensor) -> Tensor | None:
        if not self.floats or len(x.shape) != 2 or not all(32 <= size <= 64 for size in x.shape):
            return None
        (rows, columns), depth = x.shape, self.side(64)
        total = self.named(self.cast(x, "float32", 1024))
        shift = self.pick("", " + i * 64")

        def side(kind: str, size: int, is_left: bool) -> str:
            along = depth // 2 if kind == "e2m1" else depth
            shape = (size, along) if is_left else (along, size)
            data = {
                "bf16": f"{self.load(shape, 'bfloat16', shift)}",
                "e4m3": f"{self.load(shape, self.pick('float16', 'float32'), shift)}.to(tl.float8e4nv)",
                "e2m1": f"{self.load(shape, 'int32', shift)}.to(tl.uint8)",
            }[kind]
            # Scales of 2 and 4 make whole numbers of the halves among 4-bit floats.
            scale = f"(128 + ({self.load((size, depth // 32), 'int32', shift)} & 1)).to(tl.uint8)"
            return f'{data}, {None if kind == "bf16" else scale}, "{kind}"'

        left, right = self.pick(("bf16", "e2m1"), ("bf16", "e4m3"), ("e4m3", "bf16"), ("e2m1", "bf16"), ("e4m3", "e2m1"))
        line = f"{total} = tl.dot_scaled({side(left, rows, True)}, {side(right, columns, False)}, {total})"
        if shift:
            self.loop_over([line], "range(n)")
        else:
            self.lines.append(line)
        return total._replace(bound=total.bound + TRIPS * depth * 24 * 24)

    # Control flow and stores

    def loop_over(self, body: list[str], trips: str) -> None:
        self.lines += [f"for i in {trips}:", *(f"    {line}" for line in body)]

    def loop(self, x: Tensor) -> Tensor:
        total = self.named(self.cast(x, "float32", 1024) if x.is_float else x)
        axis, loaded = self.axis(x), self.load(x.shape, total.dtype, " + i * 16")
        terms = [f"{loaded}", f"tl.cumsum({loaded}, {axis})"]
        if len(x.shape) > 1:
            terms += [f"tl.max({total} + {loaded}, {axis}, keep_dims=True)", f"tl.sum({loaded}, {axis}, keep_dims=True)"]
        body = [f"{total} = {total} + {total} + {self.pick(*terms)}"]
        if self.chance(0.2):
            body.append(self.store_line(total._replace(bound=1 << 24)))
        if self.chance(0.25):
            counter = f"i{len(self.lines)}"
            self.lines += [f"{counter} = 0", f"while {counter} < n:", f"    {counter} += 1"]
            self.lines += [f"    {line.replace('i * 16', f'{counter} * 16')}" for line in body]
        else:
            self.loop_over(body, self.pick("range(n)", "tl.range(n, num_stages=3)"))
        return total._replace(bound=3**TRIPS * (total.bound + LOADED_BOUND * x.shape[axis]))

    def branch(self, x: Tensor) -> Tensor:
        x = self.named(self.cast(x, x.dtype, 64))
        lines = [f"if n > {self.pick(1, 5)}:", f"    {x} = {x} + {self.load(x.shape, x.dtype)}"]
        if self.chance(0.4):
            lines += ["else:", f"    {x} = {self.load(x.shape, x.dtype)}"]
        self.lines += lines
        return x._replace(bound=x.bound + LOADED_BOUND)

    def store_line(self, x: Tensor) -> str:
        dtype = "int32" if self.chance(0.8) else "int8"
        if x.is_float:
            dtype = "float16" if x.bound <= EXACT_UP_TO["float16"] and self.chance(0.5) else "float32"
        offsets = self.offsets(x.shape)
        kind = "atomic_add" if dtype.endswith("32") and self.chance(0.1) else "store"
        mask = self.pick("", "", f", {offsets} < n * 336")
        self.stores += 1
        return f"tl.{kind}(out_{dtype} + {(self.stores - 1) * SLOT} + {offsets}, {self.cast(x, dtype)}{mask})"

    def store(self, x: Tensor) -> None:
        line = self.store_line(x)
        self.lines.append(line)


STEPS: dict[Callable[[Writer, Tensor], Tensor | None], float] = {
    Writer.binary: 2,
    Writer.select: 1,
    Writer.convert: 1,
    Writer.packed_map: 0.3,
    Writer.reduce: 3,
    Writer.centre: 3,
    Writer.scan: 2,
    Writer.reorder: 1,
    Writer.histogram: 0.7,
    Writer.permute: 1.5,
    Writer.reshape: 2.5,
    Writer.join: 1,
    Writer.split: 1,
    Writer.broadcast: 3,
    Writer.gather: 2,
    Writer.lookup: 0.7,
    Writer.dot: 4,
    Writer.dot_loop: 2.5,
    Writer.scaled_dot: 2,
    Writer.loop: 1.5,
    Writer.branch: 0.7,
    Writer.store: 0.7,
}


def random_kernel(seed: int, floats: bool, most_steps: int, largest: int) -> Kernel:
    """Only dots make tensors of more than `largest` elements."""
    writer = Writer(seed, floats, largest)
    tensors = writer.tensors
    tensors.append(writer.named(writer.load(writer.shape(), writer.dtype())))
    steps = writer.random.randint(2, most_steps)
    while len(tensors) <= steps and writer.stores < SLOTS - 2:
        (step,) = writer.random.choices(list(STEPS), list(STEPS.values()))
        result = step(writer, tensors[-1] if writer.chance(0.75) else writer.pick(*tensors))
        if result is not None:
            tensors.append(writer.named(result))
    writer.store(tensors[-1])
    if writer.chance(0.5):
        writer.store(writer.pick(*tensors))
    # More warps leave each thread fewer elements, which keeps the compiler quick.
    fewest = 4 if max(x.size for x in tensors) > 1024 else 1
    warps = max(fewest, writer.pick(1, 2, 4, 4, 4, 8))
    return Kernel(PREAMBLE + "".join(f"    {line}\n" for line in writer.lines), warps, writer.pick(1, 2, 3))
