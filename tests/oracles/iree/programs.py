"""Random functions of linalg ops and pads, as inputs that no rule was written against."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

# A size is a number, or None for the one dynamic size, `%n`.
Shape = tuple[int | None, ...]


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: Shape

    @property
    def type(self) -> str:
        return "tensor<" + "".join(f"{size or '?'}x" for size in self.shape) + "f32>"


def typed(tensors: Sequence[Tensor]) -> str:
    return f"{', '.join(t.name for t in tensors)} : {', '.join(t.type for t in tensors)}"


@dataclass
class Builder:
    """Builds backward from the results: a tensor of any shape can be asked for."""

    random: random.Random
    sizes: Sequence[int | None]
    level: str | None
    arguments: list[Tensor] = field(default_factory=list)
    made: list[Tensor] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)

    def size(self) -> int | None:
        return self.random.choice(self.sizes)

    def emit(self, shape: Shape, text: str) -> Tensor:
        result = Tensor(f"%v{len(self.lines)}", shape)
        self.lines.append(f"{result.name} = {text.replace('RESULT', result.type)}")
        return result

    def empty(self, shape: Shape) -> Tensor:
        return self.emit(shape, f"tensor.empty({', '.join('%n' for size in shape if size is None)}) : RESULT")

    def fill(self, shape: Shape) -> Tensor:
        return self.emit(shape, f"linalg.fill ins(%half : f32) outs({typed([self.empty(shape)])}) -> RESULT")

    def config(self, loops: Sequence[str], chance: float) -> str:
        if self.level is None or self.random.random() > chance:
            return ""
        wanted = "parallel" if self.level == "thread" else "reduction"
        sizes = [self.random.choice([0, 1, 2, 3, 4, 8]) * (kind == wanted) for kind in loops]
        return f"{{lowering_config = #iree_gpu.lowering_config<{{{self.level} = {sizes}}}>}}"

    def tensor(self, shape: Shape, depth: int) -> Tensor:
        known = [tensor for tensor in self.made if tensor.shape == shape]
        if known and self.random.random() < 0.4:
            return self.random.choice(known)
        if depth == 0 or not shape or self.random.random() < 0.2:
            self.arguments.append(Tensor(f"%a{len(self.arguments)}", shape))
            return self.arguments[-1]
        return self.computed(shape, depth, 0.15)

    def computed(self, shape: Shape, depth: int, chance: float) -> Tensor:
        makers: list[Callable[[Shape, int, float], Tensor]] = [self.generic] * 3 + [self.transpose]
        makers += [self.pad] * 3 * (chance < 1 and None not in shape)
        makers += [self.matmul] * 2 * (len(shape) == 2)
        makers += [self.convolution] * 2 * (len(shape) == 3 and shape[1] is not None)
        self.made.append(self.random.choice(makers)(shape, depth - 1, chance))
        return self.made[-1]

    def generic(self, shape: Shape, depth: int, chance: float) -> Tensor:
        reduced = self.random.choice([0, 1, 1, 2] if self.level == "reduction" else [0, 0, 1])
        extents = [*shape, *(self.random.choice([2, 5, 9, None if None in self.sizes else 4]) for _ in range(reduced))]
        loops = ["parallel"] * len(shape) + ["reduction"] * reduced
        every = range(len(loops))
        indices = [self.random.sample(every, self.random.choice([len(loops), self.random.randint(0, len(loops))]))]
        indices += [list(every)]
        inputs = [self.tensor(tuple(extents[loop] for loop in own), depth) for own in indices]
        indices += [list(range(len(shape)))]
        outputs = [self.fill(shape) if reduced else self.empty(shape)]
        if self.random.random() < 0.2:
            indices += [indices[-1][::-1]]
            outputs += [self.empty(shape[::-1]) if not reduced else self.fill(shape[::-1])]
        dims = ", ".join(f"d{loop}" for loop in every)
        maps = ", ".join(f"affine_map<({dims}) -> ({', '.join(f'd{loop}' for loop in own)})>" for own in indices)
        body = "%p = arith.subf %x, %y : f32"
        if self.random.random() < 0.3:
            body = f"""%i = linalg.index {self.random.choice(every)} : index
              %j = arith.index_cast %i : index to i32
              %k = arith.sitofp %j : i32 to f32
              %l = arith.subf %x, %k : f32
              %p = arith.addf %l, %y : f32"""
        results = range(len(outputs))
        body += "".join(f"\n%s{at} = arith.addf %p, {f'%o{at}' if reduced else '%half'} : f32" for at in results)
        config, name = self.config(loops, chance), f"%v{len(self.lines)}"
        self.lines.append(f"""{name}:{len(outputs)} = linalg.generic
          {{indexing_maps = [{maps}], iterator_types = {str(loops).replace("'", '"')}}}
          ins({typed(inputs)}) outs({typed(outputs)}) {config and f"attrs = {config}"} {{
          ^bb0(%x: f32, %y: f32, {", ".join(f"%o{at}: f32" for at in results)}):
            {body}
            linalg.yield {", ".join(f"%s{at}" for at in results)} : {", ".join("f32" for _ in results)}
          }} -> ({", ".join(output.type for output in outputs)})""")
        self.made += [Tensor(f"{name}#1", shape[::-1])] * (len(outputs) - 1)
        return Tensor(f"{name}#0", shape)

    def transpose(self, shape: Shape, depth: int, chance: float) -> Tensor:
        order = self.random.sample(range(len(shape)), len(shape))
        source = self.tensor(tuple(shape[order.index(dim)] for dim in range(len(shape))), depth)
        operands = f"ins({typed([source])}) outs({typed([self.empty(shape)])})"
        return self.emit(
            shape, f"linalg.transpose {operands} permutation = {order} {self.config(['parallel'] * len(shape), chance)}"
        )

    def matmul(self, shape: Shape, depth: int, chance: float) -> Tensor:
        inner = self.size()
        inputs = [self.tensor((shape[0], inner), depth), self.tensor((inner, shape[1]), depth)]
        config = self.config(["parallel", "parallel", "reduction"], chance)
        return self.emit(
            shape, f"linalg.matmul {config} ins({typed(inputs)}) outs({typed([self.fill(shape)])}) -> RESULT"
        )

    def convolution(self, shape: Shape, depth: int, chance: float) -> Tensor:
        stride, dilation, window, channels = (self.random.randint(1, 3) for _ in range(4))
        width = ((shape[1] or 1) - 1) * stride + (window - 1) * dilation + 1
        inputs = [self.tensor((shape[0], width, channels), depth), self.tensor((window, channels, shape[2]), depth)]
        attrs = [f"strides = dense<{stride}> : tensor<1xi64>", f"dilations = dense<{dilation}> : tensor<1xi64>"]
        attrs += filter(None, [self.config(["parallel"] * 3 + ["reduction"] * 2, chance)[1:-1]])
        operands = f"ins({typed(inputs)}) outs({typed([self.fill(shape)])})"
        return self.emit(shape, f"linalg.conv_1d_nwc_wcf {{{', '.join(attrs)}}} {operands} -> RESULT")

    def pad(self, shape: Shape, depth: int, _chance: float) -> Tensor:
        padded = [size or 1 for size in shape]
        low = [self.random.choice([0, 0, 1, 5]) % size for size in padded]
        high = [self.random.choice([0, 1, 3, 6]) % (size - before) for size, before in zip(padded, low, strict=True)]
        source = self.tensor(tuple(size - a - b for size, a, b in zip(padded, low, high, strict=True)), depth)
        block = ", ".join(f"%i{dim}: index" for dim in range(len(shape)))
        body = f"{{ ^bb0({block}): tensor.yield %half : f32 }}"
        return self.emit(shape, f"tensor.pad {source.name} low{low} high{high} {body} : {source.type} to RESULT")


def program(seed: int, level: str | None) -> str:
    """A function with tile sizes for `level`, or large tensors if there is none. `iree_oracle.py` can run it."""
    chooser = random.Random(seed)
    sizes: list[int | None] = [1, 4, 7, 12] if level else [1, 3, 8, 12, 70]
    builder = Builder(chooser, sizes + [None] * (seed % 3 == 0), level)
    root = builder.computed(tuple(builder.size() for _ in range(chooser.randint(1, 3))), 3, 1)
    last = builder.generic(root.shape, 0, 0) if chooser.random() < 0.4 else root
    results = list(dict.fromkeys([last, chooser.choice(builder.made), root]))[: chooser.randint(1, 3)]
    results = results if last is root else list(dict.fromkeys([*results, root]))
    arguments = [Tensor("%a", (None,)), *builder.arguments]
    inputs = ", ".join(
        "".join(f"{size or 5}x" for size in tensor.shape) + "f32" if tensor.shape else "f32" for tensor in arguments
    )
    return "\n".join(
        [
            f"// inputs: {inputs}",
            f"func.func @f({', '.join(f'{tensor.name}: {tensor.type}' for tensor in arguments)})",
            f"    -> ({', '.join(result.type for result in results)}) {{",
            "%zero = arith.constant 0 : index",
            "%half = arith.constant 0.5 : f32",
            "%n = tensor.dim %a, %zero : tensor<?xf32>",
            *builder.lines,
            f"return {typed(results)}\n}}\n",
        ]
    )
