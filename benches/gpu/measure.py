"""Runs one kernel as Triton compiles it and as it does with rules: compares the results, and times both."""

from __future__ import annotations

import math
import shutil
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import rewarp.triton
import torch
import triton
from triton.tools.disasm import get_sass

Launch = Callable[..., object]

# Launches take turns on copies of their buffers that together exceed the L2 cache.
ROTATED_BYTES, MOST_COPIES = 128 << 20, 32
GRAPH_MICROSECONDS, ROUNDS = 1000, 21
TOLERANCE = {torch.float32: 1e-4, torch.float16: 1e-3, torch.bfloat16: 1e-2}


@dataclass
class Kernel:
    name: str
    arguments: Sequence[Any]
    compile: Callable[[], Launch]


@dataclass
class Result:
    name: str
    stock_us: float
    rewarp_us: float
    noise: float
    """How far two timings of one binary were apart, as a share."""
    changed: bool
    fell_back: bool
    error: float
    """The largest relative error of a buffer, in units of its type's tolerance."""


def copy_of(arguments: Sequence[Any]) -> list[Any]:
    """Tensors that share memory still do."""
    storages: dict[int, Any] = {}

    def copy(tensor: Any) -> Any:
        storage = tensor.untyped_storage()
        if storage.data_ptr() not in storages:
            storages[storage.data_ptr()] = storage.clone()
        return tensor.new_empty(0).set_(
            storages[storage.data_ptr()], tensor.storage_offset(), tensor.shape, tensor.stride()
        )

    return [copy(argument) if torch.is_tensor(argument) else argument for argument in arguments]


def relative_error(before: Any, stock: Any, ours: Any) -> float:
    if not stock.is_floating_point():
        return 0.0 if torch.equal(stock, ours) else math.inf
    tolerance = TOLERANCE.get(stock.dtype, 1e-2)
    before, stock, ours = before.double(), stock.double(), ours.double()
    differs = (stock != ours) & ~(stock.isnan() & ours.isnan())
    if not differs.any():
        return 0.0
    written = differs | ((stock != before) & stock.isfinite())
    error = float((stock - ours)[differs].norm() / stock[written].norm()) / tolerance
    return math.inf if math.isnan(error) else error


def record(launch: Launch, copies: list[list[Any]], count: int) -> Any:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.stream(torch.cuda.Stream()):
        graph.capture_begin()
        for turn in range(count):
            launch(*copies[turn % len(copies)])
        graph.capture_end()
    return graph


def microseconds(graph: Any) -> float:
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    graph.replay()  # Keeps the GPU busy while the timed replay is queued.
    start.record()
    graph.replay()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) * 1000


class Pair:
    """A kernel compiled both ways, with the same block sizes and options."""

    def __init__(self, kernel: Kernel, rules: list[str], dump: Path | None) -> None:
        self.kernel, folder = kernel, dump and dump / kernel.name[:200]
        self.stock, stock_code = self._compile(folder, "stock")
        try:
            with rewarp.triton.install(rules, replace="remove_layout_conversions", strict=True, dump=folder):
                self.ours, our_code = self._compile(folder, "rewarp")
            self.fell_back = False
        except rewarp.RewarpError as error:
            print(error)
            self.ours, our_code, self.fell_back = self.stock, stock_code, True
        self.changed = stock_code != our_code

    def _compile(self, folder: Path | None, side: str) -> tuple[Launch, str]:
        files: dict[str, str] = {}
        with triton.knobs.compilation.scope():
            triton.knobs.compilation.listener = lambda metadata_group, **_: files.update(metadata_group)
            launch = self.kernel.compile()
        by_suffix = {Path(name).suffix: Path(path) for name, path in files.items()}
        if folder is not None:
            folder.mkdir(parents=True, exist_ok=True)
            for suffix in (".ttir", ".ttgir", ".json"):
                shutil.copy(by_suffix[suffix], folder / f"{side}{suffix}")
        return launch, get_sass(by_suffix[".cubin"].read_bytes())

    def measure(self) -> Result:
        arguments = self.kernel.arguments
        stock, ours = copy_of(arguments), copy_of(arguments)
        self.stock(*stock)
        self.ours(*ours)
        buffers = [triple for triple in zip(arguments, stock, ours, strict=True) if torch.is_tensor(triple[0])]
        error = max(relative_error(*triple) for triple in buffers)

        size = sum(triple[0].nbytes for triple in buffers)
        copies = [stock] + [copy_of(arguments) for _ in range(min(ROTATED_BYTES // size, MOST_COPIES - 1))]
        lap = microseconds(record(self.stock, copies, len(copies)))
        count = len(copies) * math.ceil(GRAPH_MICROSECONDS / lap)
        graphs = [record(launch, copies, count) for launch in (self.stock, self.ours, self.ours, self.stock)]
        rounds = [[microseconds(graph) / count for graph in graphs] for _ in range(ROUNDS)]
        a, b, b_again, a_again = (statistics.median(times) for times in zip(*rounds, strict=True))
        noise = max(abs(a_again / a - 1), abs(b_again / b - 1))
        return Result(
            self.kernel.name, (a + a_again) / 2, (b + b_again) / 2, noise, self.changed, self.fell_back, error
        )
