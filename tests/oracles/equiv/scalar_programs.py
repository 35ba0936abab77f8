"""Compares the interpreter with mlir-runner on random arith, math, scf and cf programs.

The programs have no undefined behaviour, poison or unspecified bits, by construction.
"""

from __future__ import annotations

import argparse
import math
import random
import sys

from harness import SHARED, disagreement, float_literal

sys.path.insert(0, str(SHARED / "tools"))
import iree_oracle

INTEGERS = ("i1", "i5", "i8", "i16", "i32", "i37", "i64", "i128")
FLOATS = ("f16", "f32", "f64")
WRAPPING = ["addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"]
DIVIDING = ["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"]
ROUNDING = ["absf", "sqrt", "floor", "ceil", "round", "roundeven", "trunc"]
TRANSCENDENTAL = ["exp", "exp2", "log", "log2", "log10", "sin", "cos", "tanh", "erf", "atan", "expm1", "log1p", "cbrt"]
INTEGER_ORDERS = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
FLOAT_ORDERS = [
    "false",
    "oeq",
    "ogt",
    "oge",
    "olt",
    "ole",
    "one",
    "ord",
    "ueq",
    "ugt",
    "uge",
    "ult",
    "ule",
    "une",
    "uno",
    "true",
]


def width(type_: str) -> int:
    return int(type_[1:])


class Program:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.lines: list[str] = []
        self.count = 0
        self.parameters = [(self.name(), type_) for type_ in (*INTEGERS, *FLOATS, *INTEGERS, *FLOATS)]
        self.values = list(self.parameters)

    def name(self) -> str:
        self.count += 1
        return f"%v{self.count}"

    def emit(self, text: str) -> str:
        name = self.name()
        self.lines.append(f"{name} = {text}")
        return name

    def constant(self, value: object, type_: str) -> str:
        return self.emit(f"arith.constant {value} : {type_}")

    def literal(self, type_: str) -> str:
        rng = self.rng
        if type_ in FLOATS:
            edges = [0.0, -0.0, 1.0, 0.5, -2.5, math.nan, math.inf, -math.inf, 65504.0, 6e-8]
            return float_literal(rng.choice(edges) if rng.random() < 0.3 else rng.gauss(0, 9), type_)
        low = -(1 << width(type_) - 1)
        return str(max(low, min(~low, rng.choice([0, 1, -1, low, ~low, rng.randint(-99, 99), rng.randint(low, ~low)]))))

    def pick(self, type_: str) -> str:
        return self.rng.choice([name for name, its in self.values if its == type_][-4:])

    def choose(self, flag: str, yes: str, no: str, type_: str) -> str:
        return self.emit(f"arith.select {flag}, {yes}, {no} : {type_}")

    def number(self, type_: str) -> str:
        """Neither NaN, whose bits are open, nor -0.0, which `maxnumf` may take for 0.0."""
        x, zero = self.pick(type_), self.constant("0.0", type_)
        return self.choose(self.emit(f"arith.cmpf one, {x}, {zero} : {type_}"), x, zero, type_)

    def integer(self, t: str) -> str:
        rng, a, b = self.rng, self.pick(t), self.pick(t)
        other = rng.choice(INTEGERS)
        match rng.randrange(9):
            case 0 if t != "i1":
                small = self.emit(
                    f"arith.cmpi ule, {self.emit(f'arith.addi {b}, {self.constant(1, t)} : {t}')}, {self.constant(1, t)} : {t}"
                )
                op = rng.choice(DIVIDING)
                if (op, t) == ("floordivsi", "i128"):
                    op = "divsi"  # The runner's result is 2^64 too large where it has to round down.
                return self.emit(f"arith.{op} {a}, {self.choose(small, self.constant(3, t), b, t)} : {t}")
            case 1 if t != "i1":
                amount = self.emit(f"arith.remui {b}, {self.constant(width(t), t)} : {t}")
                return self.emit(f"arith.{rng.choice(['shli', 'shrsi', 'shrui'])} {a}, {amount} : {t}")
            case 2 if other != t:
                op = "trunci" if width(other) > width(t) else rng.choice(["extsi", "extui"])
                return self.emit(f"arith.{op} {self.pick(other)} : {other} to {t}")
            case 3 if t != "i1":
                return self.emit(f"math.{rng.choice(['absi', 'ctlz', 'cttz', 'ctpop'])} {a} : {t}")
            case 4 if t != "i1":
                pair = self.name()
                self.lines.append(f"{pair}:2 = arith.{rng.choice(['mulsi', 'mului'])}_extended {a}, {b} : {t}")
                return f"{pair}#{rng.randrange(2)}"
            case 5 if t in ("i16", "i32", "i64"):
                return self.emit(f"arith.bitcast {self.number('f' + t[1:])} : f{t[1:]} to {t}")
            case 6 if t in ("i8", "i32", "i64"):
                f, op = rng.choice(FLOATS), rng.choice(["fptosi", "fptoui"])
                x = self.pick(f) if op == "fptosi" else self.emit(f"math.absf {self.pick(f)} : {f}")
                fits = self.emit(
                    f"arith.cmpf olt, {self.emit(f'math.absf {x} : {f}')}, {self.constant('127.0', f)} : {f}"
                )
                return self.emit(f"arith.{op} {self.choose(fits, x, self.constant('1.5', f), f)} : {f} to {t}")
            case 0 | 1 | 3 if t == "i1":
                return self.emit(
                    f"arith.cmpi {rng.choice(INTEGER_ORDERS)}, {self.pick(other)}, {self.pick(other)} : {other}"
                )
            case 4 | 5 | 6 if t == "i1":
                f = rng.choice(FLOATS)
                return self.emit(f"arith.cmpf {rng.choice(FLOAT_ORDERS)}, {self.pick(f)}, {self.pick(f)} : {f}")
        return self.emit(f"arith.{rng.choice(WRAPPING)} {a}, {b} : {t}")

    def floating(self, t: str) -> str:
        rng, a, b = self.rng, self.pick(t), self.pick(t)
        other = rng.choice(FLOATS)
        match rng.randrange(11):
            case 0 if other != t:
                return self.emit(
                    f"arith.{'truncf' if width(other) > width(t) else 'extf'} {self.pick(other)} : {other} to {t}"
                )
            case 1:
                source = rng.choice(INTEGERS[:-1] if t != "f16" else INTEGERS[:4])
                return self.emit(f"arith.{rng.choice(['sitofp', 'uitofp'])} {self.pick(source)} : {source} to {t}")
            case 2:
                return self.emit(f"math.{rng.choice(ROUNDING)} {a} : {t}")
            case 3:
                return self.emit(f"arith.{rng.choice(['maxnumf', 'minnumf'])} {self.number(t)}, {self.number(t)} : {t}")
            case 4 if t != "f16":
                return self.emit(f"math.fma {a}, {b}, {self.pick(t)} : {t}")
            case 5 if t == "f32":
                # Libraries differ in the last place of an f64, which rounding to f32 hides.
                op = rng.choice(TRANSCENDENTAL)
                # The runner loses the sign of -0.0 in log1p.
                wide = self.emit(f"math.{op} {self.number('f64') if op == 'log1p' else self.pick('f64')} : f64")
                return self.emit(f"arith.truncf {wide} : f64 to f32")
            case 6:
                return self.emit(rng.choice([f"arith.negf {a} : {t}", f"math.copysign {a}, {self.number(t)} : {t}"]))
        return self.emit(
            f"arith.{rng.choice(['addf', 'subf', 'mulf', 'divf', 'remf', 'maximumf', 'minimumf'])} {a}, {b} : {t}"
        )

    def body(self, t: str, depth: int, arguments: list[tuple[str, str]]) -> str:
        """Some statements in a scope of their own, and the value they end with."""
        outer = list(self.values)
        self.values += arguments
        for _ in range(self.rng.randint(0, 3)):
            self.statement(self.rng.choice(INTEGERS + FLOATS), depth + 1)
        result = self.statement(t, depth + 1)
        self.values = outer
        return result

    def control(self, t: str, depth: int) -> str:
        carried, counter, first = self.name(), self.name(), self.pick(t)
        bounds = [self.constant(self.rng.randint(low, high), "i32") for low, high in ((-3, 2), (-1, 6), (1, 3))]
        match self.rng.randrange(4):
            case 0:
                result = self.emit(f"scf.if {self.pick('i1')} -> {t} {{")
                self.lines.append(f"scf.yield {self.body(t, depth, [])} : {t} }} else {{")
                self.lines.append(f"scf.yield {self.body(t, depth, [])} : {t} }}")
            case 1:
                result = self.emit(
                    f"scf.for {counter} = {bounds[0]} to {bounds[1]} step {bounds[2]} iter_args({carried} = {first}) -> {t} : i32 {{"
                )
                self.lines.append(f"scf.yield {self.body(t, depth, [(counter, 'i32'), (carried, t)])} : {t} }}")
            case 2:
                loop = self.name()
                self.lines.append(
                    f"{loop}:2 = scf.while ({counter} = {bounds[0]}, {carried} = {first}) : (i32, {t}) -> (i32, {t}) {{"
                )
                more = self.emit(f"arith.cmpi slt, {counter}, {bounds[1]} : i32")
                self.lines.append(
                    f"scf.condition({more}) {counter}, {carried} : i32, {t} }} do {{ ^bb0({counter}: i32, {carried}: {t}):"
                )
                step = self.emit(f"arith.addi {counter}, {bounds[2]} : i32")
                self.lines.append(
                    f"scf.yield {step}, {self.body(t, depth, [(counter, 'i32'), (carried, t)])} : i32, {t} }}"
                )
                result = f"{loop}#1"
            case _:
                result = self.emit(f"scf.execute_region -> {t} {{")
                self.lines.append(f"cf.cond_br {self.pick('i1')}, ^work, ^done({first} : {t}) ^work:")
                self.lines.append(f"cf.br ^done({self.body(t, depth, [])} : {t})")
                self.lines.append(f"^done({carried}: {t}): scf.yield {carried} : {t} }}")
        return result

    def statement(self, t: str, depth: int) -> str:
        if depth < 2 and self.rng.random() < 0.15:
            value = self.control(t, depth)
        elif self.rng.random() < 0.08:
            value = self.choose(self.pick("i1"), self.pick(t), self.pick(t), t)
        else:
            value = self.floating(t) if t in FLOATS else self.integer(t)
        self.values.append((value, t))
        return value

    def words(self, value: str, t: str) -> list[str]:
        """A value as i64s, all NaNs alike."""
        if t in FLOATS:
            value = value if t == "f64" else self.emit(f"arith.extf {value} : {t} to f64")
            is_nan = self.emit(f"arith.cmpf uno, {value}, {value} : f64")
            return [
                self.choose(is_nan, self.constant(-1, "i64"), self.emit(f"arith.bitcast {value} : f64 to i64"), "i64")
            ]
        if t == "i128":
            high = self.emit(f"arith.shrui {value}, {self.constant(64, t)} : {t}")
            return [self.emit(f"arith.trunci {half} : i128 to i64") for half in (value, high)]
        return [value if t == "i64" else self.emit(f"arith.extui {value} : {t} to i64")]

    def functions(self, name: str) -> tuple[str, int]:
        """A function, and a public one that calls it with constants; and the number of results."""
        types = [self.rng.choice(INTEGERS + FLOATS) for _ in range(12)]
        results = [word for t in types for word in self.words(self.statement(t, 0), t)]
        returned = ", ".join(["i64"] * len(results))
        parameters = ", ".join(f"{value}: {t}" for value, t in self.parameters)
        text = [
            f"func.func private @{name}_of({parameters}) -> ({returned}) {{",
            *self.lines,
            f"return {', '.join(results)} : {returned} }}",
        ]
        self.lines = []
        arguments = ", ".join(self.constant(self.literal(t), t) for _, t in self.parameters)
        call = f"%r:{len(results)} = call @{name}_of({arguments}) : ({', '.join(t for _, t in self.parameters)}) -> ({returned})"
        names = ", ".join(f"%r#{n}" for n in range(len(results)))
        text += [f"func.func @{name}() -> ({returned}) {{", *self.lines, call, f"return {names} : {returned} }}"]
        return "\n".join(text), len(results)


def check_batch(seeds: range) -> str | None:
    programs = {f"case{seed}": Program(seed).functions(f"case{seed}") for seed in seeds}
    source = "\n".join(text for text, _ in programs.values())
    word = iree_oracle.Type("i64", None)
    calls = [
        iree_oracle.Call(name, iree_oracle.Signature((), (word,) * count), ()) for name, (_, count) in programs.items()
    ]
    iree_oracle.BUFFERIZE = "symbol-dce"
    answers = []
    for call, results in zip(calls, iree_oracle.execute(iree_oracle.to_generic(source), calls, checks=False)):
        types, names = ", ".join(["i64"] * len(results)), ", ".join(f"%r{n}" for n in range(len(results)))
        constants = [f"%r{n} = arith.constant {result.values[0]} : i64" for n, result in enumerate(results)]
        answers += [f"func.func @{call.function}() -> ({types}) {{", *constants, f"return {names} : {types} }}"]
    return disagreement(source, "\n".join(answers))


def main() -> int:
    batch = 50
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="1,000 programs rather than 200")
    count = 1000 if parser.parse_args().all else 200
    failures = [report for start in range(0, count, batch) if (report := check_batch(range(start, start + batch)))]
    print(*failures, sep="\n")
    print(f"{count} scalar programs: {len(failures)} batches of {batch} disagree with mlir-runner")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
