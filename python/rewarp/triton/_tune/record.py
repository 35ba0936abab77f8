"""Records a program's distinct launches, each with a copy of its arguments as they were just before it."""

from __future__ import annotations

import atexit
import functools
import json
import os
import shutil
import sys
import threading
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from rewarp.triton._patching import missing, when_imported, wrap
from rewarp.triton._tune.launches import Launch
from rewarp.triton._tuned import KEYED_OPTIONS

MOST_LAUNCHES_OF_A_KERNEL = 8
MOST_BYTES_OF_A_LAUNCH = 4 << 30
DISK_LEFT_FREE = 2 << 30
SCALARS = {"i1", "i8", "i16", "i32", "i64", "u1", "u8", "u16", "u32", "u64", "fp32", "fp64"}

# Launches made by these try out configurations, most of which the program will never use.
AUTOTUNERS = {
    "triton.runtime.autotuner": ("Autotuner", "_bench"),
    "torch._inductor.runtime.triton_heuristics": ("CachingAutotuner", "bench"),
    "torch._inductor.runtime.benchmarking": ("InductorBenchmarker", "benchmark_gpu"),
    "torch._inductor.autotune_process": ("BenchmarkRequest", "benchmark"),
}


class Unrecordable(Exception):
    pass


@functools.cache
def start(folder: str) -> None:
    # Inductor's own launcher goes around Triton's.
    os.environ["TORCHINDUCTOR_USE_STATIC_CUDA_LAUNCHER"] = "0"
    recorder = Recorder(Path(folder))
    when_imported("triton.compiler.compiler", lambda module: recorder.watch(module.CompiledKernel))
    for name, (owner, method) in AUTOTUNERS.items():
        when_imported(name, functools.partial(recorder.ignore_within, owner, method))
    atexit.register(recorder.save_counts)


class Recorder:
    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._autotuners = 0
        self._launches: dict[str, dict[Any, tuple[Path, Launch]]] = {}
        """By kernel, then by what tells launches apart."""
        self._skipped: set[str] = set()

    def watch(self, compiled_kernel: Any) -> None:
        launcher_of = compiled_kernel.run.fget
        compiled_kernel.run = property(lambda kernel: functools.partial(self._launch, kernel, launcher_of(kernel)))

    def ignore_within(self, owner: str, method: str, module: Any) -> None:
        def ignoring(stock: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
            self._autotuners += 1
            try:
                return stock(*arguments, **keywords)
            finally:
                self._autotuners -= 1

        if not missing(module, [f"{owner}.{method}"]):
            wrap(getattr(module, owner), method, ignoring)

    def save_counts(self) -> None:
        for launches in self._launches.values():
            for path, launch in launches.values():
                _save(path, launch)

    def _launch(self, kernel: Any, launcher: Callable[..., Any], *arguments: Any) -> Any:
        # A grid; a stream, a function, two kinds of metadata and two hooks; then the kernel's own.
        grid, own = arguments[:3], arguments[9:]
        if not self._autotuners and kernel.hash not in self._skipped and all(grid):
            try:
                with self._lock:
                    self._note(kernel, [int(size) for size in grid], own)
            # Whatever goes wrong here, the program has to go on.
            except Exception as error:  # noqa: BLE001
                self._skipped.add(kernel.hash)
                # What is known of its other launches would not vouch for this one.
                for path, _ in self._launches.pop(kernel.hash, {}).values():
                    path.unlink(missing_ok=True)
                print(f"rewarp: {kernel.name} is not recorded: {error}", file=sys.stderr)
        return launcher(*arguments)

    def _note(self, kernel: Any, grid: list[int], own: tuple[Any, ...]) -> None:
        arguments = list(_passed(tuple(kernel.src.signature.values()), own))
        sizes = [
            tuple(value.shape) if hasattr(value, "shape") else value for kind, value in arguments if kind[0] != "f"
        ]
        launches, distinct = self._launches.setdefault(kernel.hash, {}), (*grid, *sizes)
        if distinct in launches:
            launches[distinct][1]["launches"] += 1
        elif len(launches) == MOST_LAUNCHES_OF_A_KERNEL:
            recorded = [launch for _, launch in launches.values()]
            next((launch for launch in recorded if launch["grid"] == grid), recorded[-1])["launches"] += 1
        elif not _is_capturing():
            path = self._folder / f"{uuid.uuid4().hex}.jsonl"
            launch = {**_compiled_from(kernel), "grid": grid, "launches": 1, **_snapshot(arguments, path)}
            _save(path, launch)
            launches[distinct] = path, launch


def _passed(kind: Any, value: Any) -> Iterator[tuple[str, Any]]:
    """The type and value of each parameter of the binary."""
    if isinstance(kind, tuple):
        for inner in zip(kind, value, strict=True):
            yield from _passed(*inner)
    elif kind.startswith("*"):
        # `triton.reinterpret` wraps a tensor.
        yield kind, getattr(value, "base", value)
    elif kind in SCALARS:
        yield kind, float(value) if kind[0] == "f" else int(value)
    elif kind != "constexpr":
        raise Unrecordable(f"it takes a {kind}")


def _is_capturing() -> bool:
    """Nothing can be copied while a CUDA graph is captured, and such launches have been warmed up before."""
    import torch

    return bool(torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing())


def _compiled_from(kernel: Any) -> Launch:
    metadata = kernel.metadata._asdict()
    if "ttir" not in kernel.asm:
        raise Unrecordable("it has no TTIR")
    if metadata["num_ctas"] > 1 or metadata.get("launch_cooperative_grid"):
        raise Unrecordable("its blocks are launched as a cluster or a cooperative grid")
    options = {name: metadata[name] for name in (*KEYED_OPTIONS, "enable_reflect_ftz") if name in metadata}
    # Warp specialization adds to the number in the metadata.
    options["num_warps"] = int(kernel.asm["ttgir"].partition('"ttg.num-warps" = ')[2].partition(" ")[0])
    return {"ttir": kernel.asm["ttir"], "options": options}


def _snapshot(arguments: list[tuple[str, Any]], path: Path) -> Launch:
    """A kernel may reach any part of a tensor's storage, and tensors that share one have to go on doing so."""
    import torch

    tensors = [value for kind, value in arguments if kind.startswith("*")]
    if not all(torch.is_tensor(tensor) for tensor in tensors):
        raise Unrecordable("it takes a pointer that is not a tensor")
    by_storage = {tensor.untyped_storage().data_ptr(): tensor for tensor in tensors}
    size = sum(tensor.untyped_storage().nbytes() for tensor in by_storage.values())
    if size > MOST_BYTES_OF_A_LAUNCH:
        raise Unrecordable(f"its tensors hold {size} bytes, and the most is {MOST_BYTES_OF_A_LAUNCH}")
    if size + DISK_LEFT_FREE > shutil.disk_usage(path.parent).free:
        raise Unrecordable(f"{path.parent} is nearly full; TMPDIR names another place")

    def buffer(index: int, tensor: Any) -> Launch:
        content = torch.empty(0, dtype=torch.uint8, device=tensor.device).set_(tensor.untyped_storage())
        file = path.with_suffix(f".{index}")
        file.write_bytes(content.cpu().numpy().data)
        return {"bytes": content.numel(), "dtype": str(tensor.dtype).removeprefix("torch."), "file": str(file)}

    def argument(kind: str, value: Any) -> Launch:
        if kind in SCALARS:
            return {"type": kind, "value": value}
        index = list(by_storage).index(value.untyped_storage().data_ptr())
        return {"buffer": index, "offset": value.storage_offset() * value.element_size()}

    buffers = [buffer(*numbered) for numbered in enumerate(by_storage.values())]
    return {"arguments": [argument(*typed) for typed in arguments], "buffers": buffers}


def _save(path: Path, launch: Launch) -> None:
    draft = path.with_suffix(".draft")
    draft.write_text(json.dumps(launch) + "\n", encoding="utf-8")
    draft.replace(path)
