"""Runs one block of an integer kernel's PTX.

A register is 32 unsigned 64-bit numbers, one for each lane. Each warp runs alone up to the next barrier, so a missing
barrier shows as a wrong result.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

U64 = np.uint64
LANES = np.arange(32)
ZERO, ALL_LANES = np.zeros(32, U64), np.ones(32, bool)
SHARED_BYTES = 1 << 18
BINARY = {
    "add": np.add,
    "sub": np.subtract,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "min": np.minimum,
    "max": np.maximum,
}
FLOAT_BINARY = {"add.f32": np.add, "sub.f32": np.subtract, "min.f32": np.fmin, "max.f32": np.fmax}
COMPARISONS = {
    **dict.fromkeys(["lt", "lo"], np.less),
    **dict.fromkeys(["le", "ls"], np.less_equal),
    **dict.fromkeys(["gt", "hi"], np.greater),
    **dict.fromkeys(["ge", "hs"], np.greater_equal),
    "eq": np.equal,
    "ne": np.not_equal,
}
# Copies are done at once, so there is nothing to wait for.
NO_EFFECT = re.compile(r"fence|membar|bar\.warp|cp\.async\.(commit|wait)")


class Unsupported(Exception):
    """The kernel has an instruction that is not simulated."""


class Instruction(NamedTuple):
    guard: str | None
    opcode: str
    modifiers: list[str]
    operands: list[str]
    bits: int
    signed: bool


def parse(ptx: str) -> tuple[list[Instruction], dict[str, int]]:
    """The instructions, and where each label is among them."""
    body = re.split(r"\n\t\.(?:file|section)", ptx[ptx.index("\n{", ptx.index(".visible .entry")) :])[0]
    body = re.sub(r"//.*|^\s*\.(loc|pragma).*", "", body, flags=re.MULTILINE)
    code: list[Instruction] = []
    labels = {}
    for statement in body.split(";"):
        while label := re.match(r"[\s{}]*([\w$]+):\s", statement):
            labels[label[1]] = len(code)
            statement = statement[label.end() :]
        parts = re.match(r"[\s{}]*(?:@(\S+)\s+)?([a-z][\w.:]*)(.*)", statement, re.DOTALL)
        if parts and not NO_EFFECT.match(parts[2]):
            opcode, *modifiers = parts[2].split(".")
            operands = [operand.strip() for operand in re.findall(r"\{[^}]*\}|\[[^\]]*\]|[^,\s][^,]*", parts[3])]
            kind = modifiers[-1] if modifiers else ""
            if (
                opcode not in ("mov", "ld", "st", "selp")
                and parts[2] not in FLOAT_BINARY
                and re.search(r"\.b?f\d", parts[2])
            ):
                raise Unsupported(parts[2])
            bits = int(width[1]) if (width := re.fullmatch(r"[bsuf](\d+)(x2)?", kind)) else 1
            code.append(Instruction(parts[1], opcode, modifiers, operands, bits, kind.startswith("s")))
    return code, labels


@functools.cache
def ones(bits: int) -> np.uint64:
    return U64((1 << bits) - 1)


def sign_extended(value: np.ndarray, bits: int) -> np.ndarray:
    return (value << U64(64 - bits)).view(np.int64) >> (64 - bits)


def members(vector: str) -> list[str]:
    return [name.strip() for name in vector.strip("{}").split(",")]


def read(memory: np.ndarray, addresses: np.ndarray, size: int) -> np.ndarray:
    return memory.view(f"u{size}")[addresses // size].astype(U64)


def write(memory: np.ndarray, addresses: np.ndarray, values: np.ndarray, size: int) -> None:
    memory.view(f"u{size}")[addresses // size] = values


class Warp:
    """The method `do_X` runs the opcode X in the lanes that are `active`."""

    def __init__(self, index: int, arguments: list[int], memory: np.ndarray, shared: np.ndarray) -> None:
        self.arguments, self.memory, self.shared, self.active = arguments, memory, shared, ALL_LANES
        self.registers = {"%tid.x": (LANES + 32 * index).astype(U64), "%laneid": LANES.astype(U64)}

    def run(self, code: list[Instruction], labels: dict[str, int]) -> Iterator[bool]:
        """Pauses at each barrier. Lanes that a branch has parted meet again, as the hindmost always go first."""
        waiting, at, running = {}, 0, ALL_LANES
        while True:
            if waiting and at >= (first := min(waiting)):
                waiting[at] = waiting.get(at, False) | running
                at, running = first, waiting.pop(first)
                running = ALL_LANES if running.all() else running
            if at == len(code):
                return
            step, self.active = code[at], running
            at += 1
            if step.guard:
                self.active = running & (self.get(step.guard) != 0)
                if not self.active.any():
                    continue
            if step.opcode in ("bra", "ret"):
                if (others := running & ~self.active).any():
                    waiting[at], running = waiting.get(at, False) | others, self.active
                at = labels[step.operands[0]] if step.operands else len(code)
            elif step.opcode in ("bar", "barrier"):
                yield True
            elif step.opcode in BINARY:
                self.binary(step, *step.operands)
            else:
                getattr(self, f"do_{step.opcode}", self.refuse)(step, *step.operands)

    def refuse(self, step: Instruction, *_: str) -> None:
        raise Unsupported(".".join([step.opcode, *step.modifiers]))

    def get(self, operand: str) -> np.ndarray:
        if (value := self.registers.get(operand)) is not None:
            return value
        if operand[0] == "!":
            return self.get(operand[1:]) ^ U64(1)
        if operand[0] == "[" or "+" in operand:
            return sum((self.get(term.strip()) for term in operand.strip("[]").split("+")), ZERO)
        if operand[0] == "%" or operand[0].isalpha():  # The block's index, the start of shared memory, or undefined.
            return ZERO
        number = int(operand.replace("0f", "0x", 1) if operand.startswith("0f") else operand.rstrip("U"), 0)
        return self.registers.setdefault(operand, np.full(32, number % 2**64, U64))

    def typed(self, step: Instruction, operand: str) -> np.ndarray:
        return sign_extended(self.get(operand), step.bits) if step.signed else self.get(operand) & ones(step.bits)

    def put(self, register: str, value: np.ndarray, bits: int) -> None:
        value = value.astype(U64) & ones(bits)
        self.registers[register] = (
            value if self.active is ALL_LANES else np.where(self.active, value, self.get(register))
        )

    # Arithmetic

    def binary(self, step: Instruction, to: str, a: str, b: str) -> None:
        if step.modifiers == ["f32"]:
            x, y = (self.get(operand).astype(np.uint32).view(np.float32) for operand in (a, b))
            return self.put(to, FLOAT_BINARY[f"{step.opcode}.f32"](x, y).view(np.uint32), 32)
        combine = BINARY[step.opcode]
        if not step.modifiers[-1].endswith("x2"):
            return self.put(to, combine(self.typed(step, a), self.typed(step, b)), step.bits)
        halves = []
        for shift in (U64(0), U64(16)):
            x, y = (self.get(operand) >> shift & ones(16) for operand in (a, b))
            x, y = (sign_extended(x, 16), sign_extended(y, 16)) if step.signed else (x, y)
            halves.append((combine(x, y).astype(U64) & ones(16)) << shift)
        return self.put(to, halves[0] | halves[1], 32)

    def do_mad(self, step: Instruction, to: str, a: str, b: str, addend: str = "0") -> None:
        product = self.typed(step, a) * self.typed(step, b)
        product = product >> product.dtype.type(step.bits) if "hi" in step.modifiers else product
        self.put(to, product.astype(U64) + self.get(addend), step.bits * (2 if "wide" in step.modifiers else 1))

    do_mul = do_mad

    def do_div(self, step: Instruction, to: str, a: str, b: str) -> None:
        dividend, divisor = self.typed(step, a), self.typed(step, b)
        divisor = divisor + (divisor == 0)
        remainder = np.fmod(dividend, divisor)
        self.put(to, remainder if step.opcode == "rem" else (dividend - remainder) // divisor, step.bits)

    do_rem = do_div

    def do_shl(self, step: Instruction, to: str, a: str, by: str) -> None:
        value = self.typed(step, a)
        distance = np.minimum(self.get(by) & ones(32), U64(63)).astype(value.dtype)
        self.put(to, value << distance if step.opcode == "shl" else value >> distance, step.bits)

    do_shr = do_shl

    def concatenated(self, low: str, high: str) -> np.ndarray:
        return self.get(high) << U64(32) | self.get(low) & ones(32)

    def do_shf(self, step: Instruction, to: str, low: str, high: str, by: str) -> None:
        value, distance = self.concatenated(low, high), self.get(by) & U64(31)
        self.put(to, value << distance >> U64(32) if "l" in step.modifiers else value >> distance, 32)

    def do_not(self, step: Instruction, to: str, a: str) -> None:
        self.put(to, ~self.get(a), step.bits)

    def do_neg(self, step: Instruction, to: str, a: str) -> None:
        self.put(to, ZERO - self.get(a), step.bits)

    def do_abs(self, step: Instruction, to: str, a: str) -> None:
        self.put(to, abs(self.typed(step, a)), step.bits)

    def do_popc(self, step: Instruction, to: str, a: str) -> None:
        self.put(to, np.bitwise_count(self.typed(step, a)), 32)

    def do_setp(self, step: Instruction, to: str, a: str, b: str) -> None:
        self.put(to, COMPARISONS[step.modifiers[0]](self.typed(step, a), self.typed(step, b)), 1)

    def do_selp(self, step: Instruction, to: str, a: str, b: str, condition: str) -> None:
        self.put(to, np.where(self.get(condition), self.get(a), self.get(b)), step.bits)

    def do_bfe(self, step: Instruction, to: str, a: str, start: str, length: str) -> None:
        bits = int(self.get(length)[0])
        field = self.get(a) >> (self.get(start) & U64(255)) & ones(bits)
        self.put(to, sign_extended(field, bits) if step.signed else field, step.bits)

    def do_bfi(self, step: Instruction, to: str, field: str, into: str, start: str, length: str) -> None:
        mask = ones(int(self.get(length)[0])) << self.get(start)
        self.put(to, self.get(into) & ~mask | self.get(field) << self.get(start) & mask, step.bits)

    def do_prmt(self, step: Instruction, to: str, low: str, high: str, selectors: str) -> None:
        if len(step.modifiers) > 1:
            self.refuse(step)
        source, result = self.concatenated(low, high), ZERO
        for place in range(4):
            selector = self.get(selectors) >> U64(4 * place)
            byte = source >> (selector & U64(7)) * U64(8) & U64(255)
            result = result | np.where(selector & U64(8), (byte >> U64(7)) * U64(255), byte) << U64(8 * place)
        self.put(to, result, 32)

    def do_lop3(self, _: Instruction, to: str, a: str, b: str, c: str, table: str) -> None:
        x, y, z, result = self.get(a), self.get(b), self.get(c), ZERO
        for row in range(8):
            if int(table, 0) >> row & 1:
                result = result | (x if row & 4 else ~x) & (y if row & 2 else ~y) & (z if row & 1 else ~z)
        self.put(to, result, 32)

    def do_mov(self, step: Instruction, to: str, source: str) -> None:
        sources, targets = members(source), members(to)
        part = step.bits // len(sources)
        value = sum((self.get(name) & ones(part)) << U64(index * part) for index, name in enumerate(sources))
        part = step.bits // len(targets)
        for index, name in enumerate(targets):
            self.put(name, value >> U64(index * part), part)

    do_cvta = do_mov

    def do_cvt(self, step: Instruction, to: str, a: str) -> None:
        kind, value = step.modifiers[-2], self.typed(step, a).astype(U64)
        self.put(to, sign_extended(value, int(kind[1:])) if kind[0] == "s" else value & ones(int(kind[1:])), 64)

    # Across lanes

    def do_shfl(self, step: Instruction, to: str, a: str, by: str, *_: str) -> None:
        offset = (self.get(by) & U64(31)).astype(int)
        lanes = {"bfly": LANES ^ offset, "idx": offset, "up": LANES - offset, "down": LANES + offset}[step.modifiers[1]]
        exists = (lanes >= 0) & (lanes < 32)
        for name, value in zip(to.split("|"), (self.get(a)[np.where(exists, lanes, LANES)], exists)):
            self.put(name, value, 32)

    def do_redux(self, step: Instruction, to: str, a: str, mask: str) -> None:
        value, combine = self.typed(step, a), BINARY[step.modifiers[1]]
        totals = {
            group: combine.reduce(value[int(group) >> LANES & 1 == 1]) for group in set(self.get(mask) & ones(32))
        }
        self.put(to, np.array([totals[group] for group in self.get(mask) & ones(32)]), 32)

    def do_vote(self, step: Instruction, to: str, condition: str, _: str) -> None:
        if "ballot" not in step.modifiers:
            self.refuse(step)
        self.put(to, ZERO + (self.get(condition) << LANES.astype(U64)).sum(), 32)

    def do_elect(self, _: Instruction, to: str, _mask: str) -> None:
        self.put(to.split("|")[1], LANES == 0, 1)

    def do_mma(self, step: Instruction, to: str, a: str, b: str, c: str) -> None:
        if not {"m16n8k32", "s8"} <= set(step.modifiers):
            self.refuse(step)
        left, right = np.zeros((16, 32), int), np.zeros((32, 8), int)
        group, member = LANES // 4, LANES % 4
        for byte in range(4):
            depth = member * 4 + byte
            for index, name in enumerate(members(a)):
                left[group + index % 2 * 8, depth + index // 2 * 16] = sign_extended(self.get(name) >> U64(8 * byte), 8)
            for index, name in enumerate(members(b)):
                right[depth + index * 16, group] = sign_extended(self.get(name) >> U64(8 * byte), 8)
        product, addends = left @ right, [sign_extended(self.get(name), 32) for name in members(c)]
        for index, name in enumerate(members(to)):
            total = product[group + index // 2 * 8, member * 2 + index % 2] + addends[index]
            self.put(name, total.clip(-(2**31), 2**31 - 1) if "satfinite" in step.modifiers else total, 32)

    # Memory

    def place(self, step: Instruction, operand: str) -> tuple[np.ndarray, np.ndarray]:
        """The memory that an instruction names, and the active lanes' addresses in it."""
        is_shared = any(word.startswith("shared") for word in step.modifiers)
        addresses = np.where(self.active, self.get(operand) & ones(32 if is_shared else 64), 0).astype(int)
        return self.shared if is_shared else self.memory, addresses

    def do_ld(self, step: Instruction, to: str, source: str, *_: str) -> None:
        if step.modifiers[0].startswith("param"):
            return self.put(to, ZERO + U64(self.arguments[int(source.rstrip("] ").split("_")[-1])]), step.bits)
        (memory, addresses), size = self.place(step, source), step.bits // 8
        for index, name in enumerate(members(to)):
            value = read(memory, addresses + index * size, size)
            self.put(name, sign_extended(value, step.bits) if step.signed else value, 64)
        return None

    def do_st(self, step: Instruction, to: str, source: str, *_: str) -> None:
        (memory, addresses), size = self.place(step, to), step.bits // 8
        for index, name in enumerate(members(source)):
            write(memory, addresses[self.active] + index * size, self.get(name)[self.active], size)

    def do_atom(self, step: Instruction, to: str, target: str, a: str) -> None:
        if "add" not in step.modifiers:
            self.refuse(step)
        (memory, addresses), size, old = self.place(step, target), step.bits // 8, ZERO.copy()
        for lane in LANES[self.active, None]:
            old[lane] = read(memory, addresses[lane], size)
            write(memory, addresses[lane], old[lane] + self.get(a)[lane], size)
        self.put(to, old, step.bits)

    def do_red(self, step: Instruction, target: str, a: str) -> None:
        self.do_atom(step, "_", target, a)

    def do_cp(self, step: Instruction, to: str, source: str, size: str, taken: str = "") -> None:
        targets, sources, counts = self.place(step, to)[1], self.get(source), self.get(taken or size)
        for lane in LANES[self.active]:
            target, start, count = targets[lane], int(sources[lane]), int(counts[lane])
            self.shared[target : target + int(size, 0)] = 0
            self.shared[target : target + count] = self.memory[np.arange(start, start + count)]

    def matrix_halves(self, step: Instruction, rows: str, matrix: int) -> list[np.ndarray]:
        """Where the two halves of each lane's register lie, in one of an instruction's 8x8 matrices."""
        if "m8n8" not in step.modifiers:
            self.refuse(step)
        starts = self.place(step, rows)[1][8 * matrix :]
        if "trans" in step.modifiers:
            return [starts[LANES % 4 * 2 + half] + LANES // 4 * 2 for half in (0, 1)]
        return [starts[LANES // 4] + LANES % 4 * 4 + 2 * half for half in (0, 1)]

    def do_ldmatrix(self, step: Instruction, to: str, rows: str) -> None:
        places = [self.matrix_halves(step, rows, matrix) for matrix in range(len(members(to)))]
        for name, (low, high) in zip(members(to), places):
            self.put(name, read(self.shared, low, 2) | read(self.shared, high, 2) << U64(16), 32)

    def do_stmatrix(self, step: Instruction, rows: str, source: str) -> None:
        for matrix, name in enumerate(members(source)):
            for half, addresses in enumerate(self.matrix_halves(step, rows, matrix)):
                write(self.shared, addresses, self.get(name) >> U64(16 * half), 2)


def simulate(ptx: str, warps: int, arguments: list[int], memory: np.ndarray, backwards: bool = False) -> None:
    """Changes `memory`, an array of bytes. A pointer among the arguments is an offset into it."""
    code, labels = parse(ptx)
    shared = np.full(SHARED_BYTES, 0xAB, np.uint8)
    # Triton adds two pointers to scratch memory.
    running = [Warp(index, [*arguments, 0, 0], memory, shared).run(code, labels) for index in range(warps)]
    if backwards:
        running.reverse()
    while running:
        running = [warp for warp in running if next(warp, False)]
