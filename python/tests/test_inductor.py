"""Each place where rewarp ties into torch.compile, with PyTorch's own code around it. Needs torch, but no GPU."""

from __future__ import annotations

import itertools
import os
from pathlib import Path
from typing import Any

import pytest
from conftest import ENDLESS, MULTIPLY, SUBTRACT, WriteRule, without_gpu
from rewarp.triton import FallbackWarning, install

torch = pytest.importorskip("torch")
pytestmark = without_gpu


def test_the_hash_in_generated_kernels_follows_the_setup(rule: WriteRule) -> None:
    from torch.utils import _triton

    def backend_hash() -> str:
        return str(_triton.triton_hash_with_backend())

    stock, hashes = backend_hash(), []
    for replacement in (MULTIPLY, SUBTRACT, MULTIPLY):
        with install(rule(replacement)):
            hashes.append(backend_hash())
    assert stock != hashes[0] == hashes[2] != hashes[1] and backend_hash() == stock


def product(x: Any) -> Any:
    """Inductor calls a library for this and for its gradient, so it needs no compiler."""
    return torch.compile(lambda x, y: x @ y)(x, torch.ones(4, 4))


@pytest.fixture
def counters() -> Any:
    from torch._dynamo.utils import counters

    with torch._inductor.config.patch({"cpp.vec_isa_ok": False}):
        torch.compiler.reset()
        counters.clear()
        yield counters


@pytest.mark.parametrize("group, event", [("inductor", "fxgraph_cache_miss"), ("aot_autograd", "autograd_cache_miss")])
def test_graphs_are_cached_for_each_setup(rule: WriteRule, counters: Any, group: str, event: str) -> None:
    def misses() -> int:
        product(torch.ones(4, 4))
        return int(counters[group][event])

    assert misses() == 1
    for replacement, expected in ((MULTIPLY, 2), (SUBTRACT, 3), (MULTIPLY, 3)):
        with install(rule(replacement)):
            assert misses() == expected
        assert misses() == expected


def test_a_backward_graph_compiled_under_other_rules_is_not_kept(rule: WriteRule, counters: Any) -> None:
    def forward() -> Any:
        return product(torch.ones(4, 4, requires_grad=True))

    output = forward()
    with install(rule(MULTIPLY)):
        output.backward(torch.ones(4, 4))
    assert counters["aot_autograd"]["autograd_cache_saved"] == 0
    forward().backward(torch.ones(4, 4))
    assert counters["aot_autograd"]["autograd_cache_saved"] == 1


# Inductor's own kernels ask for a GPU as they load. This one has what a worker calls, and gives back what it saw.
KERNEL = f"""
import os, sys, types
sys.path.append({str(Path(__file__).parent)!r})
import sample_kernels
sample_kernels.use("cuda")
kernel = types.SimpleNamespace(precompile=dict, prepare_for_pickle=dict)
kernel.seen = os.getpid(), sample_kernels.arithmetic()
"""


def test_workers_follow_the_setup_and_their_warnings_come_back(rule: WriteRule) -> None:
    from torch._inductor import async_compile
    from torch._inductor.async_compile import AsyncCompile, CompiledTritonKernels

    def in_worker() -> Any:
        CompiledTritonKernels.cache_clear()
        kernel, _ = AsyncCompile().triton("kernel", f"{KERNEL}# {next(serial)}").future.result()
        assert kernel.seen[0] != os.getpid()
        return kernel.seen[1]

    serial = itertools.count()
    with torch._inductor.config.patch(compile_threads=2):
        AsyncCompile.wait_pool_ready()
        assert in_worker() == {"add"}
        with install(rule(MULTIPLY), strict=True):
            assert in_worker() == {"mul"}
        assert in_worker() == {"add"}
        with install(rule(ENDLESS)), pytest.warns(FallbackWarning, match="left add to"):
            assert in_worker() == {"add"}
    async_compile.shutdown_compile_workers()
