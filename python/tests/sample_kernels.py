"""Kernels for the tests, and a driver that lets Triton compile them with no GPU. As a script, it prints assembly."""

from __future__ import annotations

import sys
from typing import Any

import triton
import triton.language as tl
from triton.backends.amd.compiler import HIPBackend
from triton.backends.compiler import GPUTarget
from triton.runtime.jit import MockTensor

TARGETS = {
    "cuda": GPUTarget("cuda", 90, 32),
    "hip": GPUTarget("hip", "gfx942", 64),
    "ada": GPUTarget("cuda", 89, 32),
    "rdna4": GPUTarget("hip", "gfx1201", 32),
    "unlisted": GPUTarget("hip", "gfx1101", 32),
}


@triton.jit
def add(x, y, out):
    at = tl.arange(0, 64)
    tl.store(out + at, tl.load(x + at) + tl.load(y + at))


@triton.jit
def product(x, y, out):
    rows, columns = tl.arange(0, 64)[:, None], tl.arange(0, 64)[None, :]
    total = tl.zeros((64, 64), tl.float32)
    for step in range(0, 512, 64):
        left, right = tl.load(x + rows * 512 + step + columns), tl.load(y + (step + rows) * 64 + columns)
        total = tl.dot(left.to(tl.float16), right.to(tl.float16), total)
    tl.store(out + rows * 64 + columns, total - tl.max(total, 1)[:, None])


class Driver:
    def __init__(self, backend: str) -> None:
        self.backend = backend

    def get_current_target(self) -> Any:
        return TARGETS[self.backend]

    def get_current_device(self) -> str:
        return self.backend

    def get_current_stream(self, device: str) -> int:
        return 0


def use(backend: str) -> None:
    HIPBackend.is_within_2gb = staticmethod(lambda _: True)  # It would import torch.
    triton.runtime.driver.set_active(Driver(backend))


def compiled(kernel: Any = add, **options: int) -> Any:
    """As a launch would get it, through the caches in memory and on disk."""
    return kernel.warmup(*[MockTensor(tl.float32)] * 3, grid=(1,), **options)


def arithmetic(kernel: Any = None) -> set[str]:
    """Which float instructions the assembly has, by default that of `add`."""
    asm = (kernel or compiled()).asm
    text = asm.get("ptx") or asm["amdgcn"]
    return {name for name in ("add", "sub", "mul") if f"{name}.f32" in text or f"v_{name}_f32" in text}


if __name__ == "__main__":
    use(sys.argv[1])
    print(*arithmetic())
