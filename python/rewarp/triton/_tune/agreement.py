"""Do a candidate's outputs agree with stock's?

Another order of additions changes a result by about as much as rounding its inputs otherwise would. So stock is also
run on inputs that are off by a rounding error, and a candidate may differ by a few times what that does. This allows
for atomics, and for outputs that are nothing but rounding noise, with no tolerance that depends on the kernel.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import torch

Buffers = list[Any]
NOISE_FACTOR = 4
FLOAT32_EPSILON = 2.0**-23


class Reference:
    def __init__(self, inputs: Buffers, stock: Callable[[Buffers], None]) -> None:
        self._inputs, self._stock = inputs, stock
        self._expected = _run(stock, inputs)

    def disagreement(self, candidate: Callable[[Buffers], None]) -> str | None:
        for index, got in enumerate(_run(candidate, self._inputs)):
            differs = _differs(self._expected[index], got)
            if differs.any() and not self._is_noise(index, got, differs):
                return f"{int(differs.sum())} of the {got.numel()} elements of buffer {index} differ"
        return None

    @functools.cached_property
    def _disturbed(self) -> tuple[Buffers, Buffers]:
        inputs = [_disturb(buffer) for buffer in self._inputs]
        return inputs, _run(self._stock, inputs)

    def _is_noise(self, index: int, got: Any, differs: Any) -> bool:
        expected = self._expected[index]
        if not expected.is_floating_point():
            # Such as a mask or a position that hangs on a comparison of floats.
            return int(differs.sum()) <= NOISE_FACTOR * int(_differs(expected, self._disturbed[1][index]).sum())
        epsilon = torch.finfo(expected.dtype).eps
        expected, got = _widened(expected), _widened(got)
        excess = ((got - expected).abs() - 2 * epsilon * expected.abs())[differs].clamp_min(0).double()
        if not excess.isfinite().all():
            return False
        if not excess.any():
            return True
        before, after = (buffers[index] for buffers in self._disturbed)
        # A buffer may already hold the result, from an earlier launch.
        written = _differs(self._inputs[index], self._expected[index]) | _differs(before, after)
        expected, after = expected[written].double(), _widened(after)[written].double()
        noise = NOISE_FACTOR * (after - expected).abs() + 64 * min(epsilon, FLOAT32_EPSILON) * expected.abs()
        noise = noise[noise.isfinite()]
        return bool(noise.numel() and excess.max() <= noise.max() and excess.norm() <= noise.norm())


def _run(kernel: Callable[[Buffers], None], inputs: Buffers) -> Buffers:
    buffers = [buffer.clone() for buffer in inputs]
    kernel(buffers)
    return buffers


def _widened(floats: Any) -> Any:
    return floats if floats.dtype == torch.float64 else floats.float()


def _differs(a: Any, b: Any) -> Any:
    if not a.is_floating_point():
        bits = {1: torch.int8, 2: torch.int16, 4: torch.int32}.get(a.element_size(), torch.int64)
        return a.view(bits) != b.view(bits)
    a, b = _widened(a), _widened(b)
    return (a != b) & ~(a.isnan() & b.isnan())


def _disturb(buffer: Any) -> Any:
    """Narrow floats are added up in wider ones, so they need to move less."""
    if not buffer.is_floating_point():
        return buffer
    step = torch.finfo(buffer.dtype).eps * (4 if buffer.element_size() >= 4 else 0.25)
    wide = _widened(buffer)
    return (wide * (1 + step * torch.randn_like(wide))).to(buffer.dtype)
