"""Seeded random tensor types with Triton's layouts, written independently of rewarp's own sampler."""

from __future__ import annotations

import math
from dataclasses import dataclass
from random import Random

ELEMENTS = ["i8", "f16", "bf16", "f32", "f32", "i32", "i64", "i1", "!tt.ptr<f32>"]


@dataclass(frozen=True)
class Machine:
    """What a layout has to fit: the target, and the number of warps."""

    target: str
    warps: int

    @property
    def lanes(self) -> int:
        return 64 if self.target.startswith("hip:gfx9") else 16 if self.target == "xpu" else 32

    def module(self, body: str) -> str:
        intel = "ttig.min_sg_size = 16 : i32, ttig.support_dpas, " if self.target == "xpu" else ""
        return (
            f'module attributes {{{intel}"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = {self.warps} : i32, '
            f'ttg.target = "{self.target}", "ttg.threads-per-warp" = {self.lanes} : i32}} {{\n{body}\n}}\n'
        )


def tensor(shape: list[int], element: str, encoding: str) -> str:
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}, {encoding}>"


def factors(rng: Random, total: int, rank: int) -> list[int]:
    """`rank` powers of two whose product is `total`, often lopsided."""
    sizes, dim = [1] * rank, rng.randrange(rank)
    while math.prod(sizes) < total:
        dim = rng.randrange(rank) if rng.random() < 0.5 else dim
        sizes[dim] *= 2
    return sizes


def shape(rng: Random, machine: Machine) -> list[int]:
    elements = max(machine.lanes * machine.warps << rng.randrange(8) >> 2, 2)
    return factors(rng, elements, rng.choice([1, 2, 2, 2, 2, 3]))


def blocked(rng: Random, machine: Machine, rank: int) -> str:
    return (
        f"#ttg.blocked<{{sizePerThread = {factors(rng, 1 << rng.randrange(5), rank)}, "
        f"threadsPerWarp = {factors(rng, machine.lanes, rank)}, warpsPerCTA = {factors(rng, machine.warps, rank)}, "
        f"order = {rng.sample(range(rank), rank)}}}>"
    )


def linear(bases: list[list[int]], machine: Machine) -> str:
    """The last bases are the warps', those before them the lanes', and the rest the registers'."""
    warp = len(bases) - (machine.warps.bit_length() - 1)
    lane = warp - (machine.lanes.bit_length() - 1)
    return f"#ttg.linear<{{register = {bases[:lane]}, lane = {bases[lane:warp]}, warp = {bases[warp:]}, block = []}}>"


def bases(rng: Random, machine: Machine, sizes: list[int]) -> list[list[int]]:
    dims = range(len(sizes))
    units = [[1 << bit if d == dim else 0 for d in dims] for dim in dims for bit in range(sizes[dim].bit_length() - 1)]
    threads = (machine.lanes * machine.warps).bit_length() - 1
    rng.shuffle(units)
    held = max(threads - rng.choice([0, 0, 0, 1, 2]), 0)
    spread = units[:held]
    spread += [[0] * len(sizes)] * (threads - len(spread))
    rng.shuffle(spread)
    return units[held:] + spread


def matrix(rng: Random, machine: Machine, rank: int) -> str:
    """The layout of a matrix unit's result, or of one of its operands."""
    warps, operands = factors(rng, machine.warps, rank), [0, 1]
    width = rng.choice([1, 2, 4, 8])
    if machine.target == "xpu":
        packing = rng.choice([1, 2, 4])
        parent = (
            f"#ttig.dpas<{{repeatCount = 8, systolicDepth = 8, executionSize = 16, opsPerChan = {packing}, "
            f"threadsPerWarp = 16, warpsPerCTA = {warps}, "
            f"repCluster = {[1] * (rank - 2) + [rng.choice([1, 2, 4]), rng.choice([1, 2])]}}}>"
        )
        operand = rng.choice(operands)
        operands, width = [operand], packing if operand else max(packing // 2, 1)
    elif machine.lanes == 64:
        instruction = rng.choice([[32, 32, 8], [16, 16, 16], [4, 64, 64], [64, 4, 64]])
        transposed = "true" if instruction[0] == 64 or rng.random() < 0.5 else "false"
        tiles = rng.choice(["", "", f", tilesPerWarp = {[1] * (rank - 2) + factors(rng, 4, 2)}"])
        version = {"hip:gfx90a": 2, "hip:gfx942": 3, "hip:gfx950": 4}[machine.target]
        parent = (
            f"#ttg.amd_mfma<{{version = {version}, warpsPerCTA = {warps}, instrShape = {instruction}, "
            f"isTransposed = {transposed}{tiles}}}>"
        )
    elif machine.target.startswith("hip"):
        if rank != 2 or machine.warps == 1:
            return blocked(rng, machine, rank)
        tiles_of_warps = [[0, 1 << bit] for bit in range(warps[1].bit_length() - 1)]
        tiles_of_warps += [[1 << bit, 0] for bit in range(warps[0].bit_length() - 1)]
        version = 1 if "gfx11" in machine.target else 2 if "gfx120" in machine.target else 3
        transposed, width = rng.choice(["true", "false"]), 16 if version == 1 else 8
        instruction = ", instrShape = [16, 16, 32]" if version == 3 else ""
        parent = (
            f"#ttg.amd_wmma<{{version = {version}, isTranspose = {transposed}, "
            f"ctaLayout = {{warp = {tiles_of_warps}}}{instruction}}}>"
        )
    elif machine.target == "cuda:90" and rank == 2 and machine.warps >= 4 and rng.random() < 0.5:
        warps, operands = factors(rng, machine.warps // 4, 2), [0]
        parent = (
            f"#ttg.nvidia_mma<{{versionMajor = 3, versionMinor = 0, warpsPerCTA = {[warps[0] * 4, warps[1]]}, "
            f"instrShape = [16, {8 << rng.randrange(5)}, 16]}}>"
        )
    else:
        parent = (
            f"#ttg.nvidia_mma<{{versionMajor = 2, versionMinor = 0, warpsPerCTA = {warps}, "
            f"instrShape = {[1] * (rank - 2) + [16, 8]}}}>"
        )
    if rng.random() < 0.6:
        return parent
    return f"#ttg.dot_op<{{opIdx = {rng.choice(operands)}, parent = {parent}, kWidth = {width}}}>"


def encoding(rng: Random, machine: Machine, sizes: list[int]) -> str:
    rank, kind = len(sizes), rng.random()
    if kind < 0.2 and rank < 4:
        dim = rng.randrange(rank + 1)
        return f"#ttg.slice<{{dim = {dim}, parent = {encoding(rng, machine, [*sizes[:dim], 1, *sizes[dim:]])}}}>"
    if kind < 0.5 and rank in (2, 3):
        return matrix(rng, machine, rank)
    if kind < 0.6 and machine.target != "xpu":
        return linear(bases(rng, machine, sizes), machine)
    return blocked(rng, machine, rank)


def pair(rng: Random, machine: Machine) -> tuple[str, str]:
    """Two types to convert between. Half are near each other, as unrelated layouts nearly always need memory."""
    sizes, element = shape(rng, machine), rng.choice(ELEMENTS)
    if rng.random() < 0.5:
        return tensor(sizes, element, encoding(rng, machine, sizes)), tensor(sizes, element, encoding(rng, machine, sizes))
    source = bases(rng, machine, sizes)
    result = list(source)
    reach = len(source) - (machine.warps.bit_length() - 1 if rng.random() < 0.7 else 0)
    for _ in range(rng.randrange(1, 4)):
        i, j = rng.randrange(reach), rng.randrange(reach)
        result[i], result[j] = result[j], result[i]
    return tensor(sizes, element, linear(source, machine)), tensor(sizes, element, linear(result, machine))
