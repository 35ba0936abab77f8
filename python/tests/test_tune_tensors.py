"""The parts of `tune` that handle tensors. Needs torch, but no GPU."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
import sample_kernels
from conftest import python

torch = pytest.importorskip("torch")

from rewarp.triton._tune import launches
from rewarp.triton._tune.agreement import Reference
from rewarp.triton._tune.gpu import filled

PROGRAM = """
import sys, types, torch, triton, triton.language as tl
sys.path.append(sys.argv[1])
import sample_kernels

class Driver(sample_kernels.Driver):
    utils = types.SimpleNamespace(
        get_device_properties=lambda _: {"max_shared_mem": 1 << 16},
        load_binary=lambda *_: (1, 1, 0, 0, 1024),
        unload_module=id,
    )
    def launcher_cls(self, *_):
        return lambda *arguments: arguments[9].add_(1)
    def get_benchmarker(self):
        return lambda launch, quantiles: (launch(), [1.0] * 3)[1]

triton.runtime.driver.set_active(Driver("cuda"))

@triton.autotune([triton.Config({"BLOCK": 32}), triton.Config({"BLOCK": 64})], key=[])
@triton.jit
def scale(x, y, factor, pair, nothing, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK) + pair[0] + pair[1]
    tl.store(x + at, tl.load(y + at) * factor)

both = torch.arange(256.0)
for grid, factor in ((1, 0.5), (1, 0.25), (2, 0.5)):
    scale[grid,](both[:64], both[128:], factor, (1, 3), None)
print(both[0].item(), sys.argv[2:])
"""


def test_distinct_launches_are_recorded_with_their_arguments_as_they_were(tmp_path: Path) -> None:
    (tmp_path / "program.py").write_text(PROGRAM)
    command = "-m", "rewarp.triton", f"--record={tmp_path}", "--", tmp_path / "program.py", Path(__file__).parent
    assert python(*command, "--steps", "2") == "5.0 ['--steps', '2']"

    (kernel,) = launches.read(tmp_path.glob("*.jsonl"), sample_kernels.TARGETS["cuda"])
    first, second = sorted(kernel.launches, key=json.dumps)
    assert (kernel.name, kernel.options["num_warps"]) == ("scale", 4)
    assert [(launch["grid"], launch["launches"]) for launch in (first, second)] == [([1, 1, 1], 2), ([2, 1, 1], 1)]
    assert first["arguments"] == [
        {"buffer": 0, "offset": 0},
        {"buffer": 0, "offset": 512},
        {"type": "fp32", "value": 0.5},
        {"type": "i32", "value": 3},
    ]
    assert [filled(launch["buffers"][0], "cpu")[[0, 255]].tolist() for launch in (first, second)] == [
        [2, 255],
        [4, 255],
    ]


def verdict(dtype: Any, stock: Callable[[Any], Any], candidate: Callable[[Any], Any]) -> str | None:
    torch.manual_seed(0)
    x = torch.randn(256, 512).to(dtype)
    result = stock(x.float())
    output = torch.zeros_like(result, dtype=dtype if result.is_floating_point() else None)

    def kernel(function: Callable[[Any], Any]) -> Callable[[list[Any]], None]:
        return lambda buffers: buffers[1].copy_(function(buffers[0].float()))

    return Reference([x, output], kernel(stock)).disagreement(kernel(candidate))


def row_sums(x: Any) -> Any:
    return x.sum(1)


def row_sums_in_parts(x: Any) -> Any:
    return x.view(256, 32, 16).flip(1).sum(1).sum(1)


def centred(x: Any) -> Any:
    return x - x.mean(1, keepdim=True)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16])
def test_another_order_of_additions_agrees(dtype: Any) -> None:
    assert verdict(dtype, row_sums, row_sums_in_parts) is None
    # These sums would be zero, so all that is in them is rounding.
    assert verdict(dtype, lambda x: row_sums(centred(x)), lambda x: row_sums_in_parts(centred(x))) is None


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize(
    "stock, wrong",
    [
        (row_sums, lambda x: row_sums(x[:, 1:])),
        (row_sums, lambda x: row_sums(x) * 1.05),
        (torch.tanh, lambda x: x.tanh().index_put((torch.tensor(3), torch.tensor(5)), torch.tensor(1.5))),
        (torch.tanh, lambda x: x.tanh().index_put((torch.tensor(3), torch.tensor(5)), torch.tensor(torch.nan))),
        (lambda x: x.argmax(1), lambda x: x[:, :256].argmax(1)),
    ],
)
def test_a_wrong_result_disagrees(dtype: Any, stock: Any, wrong: Any) -> None:
    assert "of buffer 1 differ" in str(verdict(dtype, stock, wrong))


def test_a_buffer_is_drawn_from_its_range() -> None:
    indices = filled({"bytes": 8000, "dtype": "int64", "range": [-100, 9]}, "cpu")
    assert (indices.numel(), indices.min(), indices.max()) == (1000, 0, 9)
    floats = filled({"bytes": 2000, "dtype": "bfloat16", "range": [2, 4]}, "cpu")
    assert floats.numel() == 1000 and 2 <= floats.min() < floats.max() <= 4
