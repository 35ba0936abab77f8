"""Switching rules on never breaks a program that stock Triton runs."""

from __future__ import annotations

import textwrap
from pathlib import Path
from typing import Any

import pytest
import sample_kernels
import triton
from conftest import ENDLESS, MULTIPLY, PASS, UNKNOWN_TO_TRITON, WriteRule, both_backends, python, without_gpu
from rewarp import RewarpError
from rewarp.triton import FallbackWarning, RemarkWarning, install
from sample_kernels import arithmetic, compiled
from triton.backends.nvidia.compiler import CUDABackend

pytestmark = without_gpu


@pytest.mark.parametrize("replacement, cause", [(ENDLESS, "Add"), (UNKNOWN_TO_TRITON, "Triton refuses")])
def test_a_kernel_falls_back_with_one_warning(rule: WriteRule, replacement: str, cause: str) -> None:
    stock = compiled().asm["ptx"]
    install(rule(replacement), replace=PASS)
    with pytest.warns(FallbackWarning, match=f"(?s)left add to .*{cause}") as warnings:
        kernels = compiled(), compiled(num_warps=2)
    assert len(warnings) == 1
    assert kernels[0].asm["ptx"] == stock

    sample_kernels.add.device_caches.clear()
    install(rule(replacement), replace=PASS)
    with pytest.warns(FallbackWarning, match=cause):
        assert compiled().hash == kernels[0].hash

    install(rule(replacement), replace=PASS, strict=True)
    with pytest.raises(RewarpError, match=f"(?s)cannot rewrite add: .*{cause}"):
        compiled()


def test_a_pass_of_another_backend_is_not_passed_over_in_silence(rule: WriteRule) -> None:
    install(rule(MULTIPLY), after="block_pingpong")
    with pytest.warns(FallbackWarning, match="does not run block_pingpong"):
        assert arithmetic() == {"add"}


@both_backends
def test_a_failure_in_the_lowering_falls_back(rule: WriteRule) -> None:
    # Valid TTGIR that no backend lowers.
    path = rule("op<math.atan2>(a, b)")
    with install(path), pytest.warns(FallbackWarning, match="a later pass of Triton's fails"):
        assert arithmetic() == {"add"}
    with install(path, strict=True), pytest.raises(RewarpError, match="cannot rewrite add: a later pass"):
        compiled()


def fail_in_ptxas(monkeypatch: pytest.MonkeyPatch, instruction: str, error: Exception) -> None:
    assemble = CUDABackend.make_cubin

    def make_cubin(backend: Any, ptx: str, *rest: Any) -> Any:
        if instruction in ptx:
            raise error
        return assemble(backend, ptx, *rest)

    monkeypatch.setattr(CUDABackend, "make_cubin", make_cubin)


@pytest.mark.parametrize("error", [KeyError("odd"), OSError("odd")])
def test_any_exception_down_to_the_binary_falls_back(
    rule: WriteRule, monkeypatch: pytest.MonkeyPatch, error: Exception
) -> None:
    fail_in_ptxas(monkeypatch, "mul.f32", error)
    with install(rule(MULTIPLY)), pytest.warns(FallbackWarning, match="odd"):
        kernel = compiled()
    assert arithmetic(kernel) == {"add"} and "arith.mulf" not in kernel.asm["ttgir"]


@pytest.mark.parametrize("strict", [False, True])
def test_a_failure_that_stock_shares_is_tritons(rule: WriteRule, monkeypatch: pytest.MonkeyPatch, strict: bool) -> None:
    fail_in_ptxas(monkeypatch, ".f32", KeyError("odd"))
    with install(rule(MULTIPLY), strict=strict), pytest.raises(KeyError, match="odd"):
        compiled()


def test_strict_lets_trouble_with_a_file_through(rule: WriteRule, monkeypatch: pytest.MonkeyPatch) -> None:
    fail_in_ptxas(monkeypatch, "mul.f32", FileExistsError())
    with install(rule(MULTIPLY), strict=True), pytest.raises(FileExistsError):
        compiled()


def hoarding(folder: Path, kilobytes: int) -> Path:
    """Writes a rule that reads the left side of an addition back from a buffer of this size."""
    shared = "#ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>, #ttg.shared_memory, mutable"
    path = folder / f"{kilobytes}.rw"
    path.write_text(f"""
        Pattern Hoard {{
          let add = op<arith.addf>(a: Value, b: Value) -> (t: Type);
          rewrite add with {{
            let all = op<ttg.local_alloc>() -> (type<"!ttg.memdesc<{kilobytes * 4}x64xf32, {shared}>">);
            let zero = op<arith.constant> {{value = attr<"0 : i32">}} -> (type<"i32">);
            let row = op<ttg.memdesc_index>(all, zero) -> (type<"!ttg.memdesc<64xf32, {shared}>">);
            op<ttg.local_store>(a, row);
            replace add with op<arith.mulf>(op<ttg.local_load>(row, none) -> (t), b);
          }};
        }}""")
    return path


@pytest.mark.parametrize("backend, limit", [("ada", 99), ("rdna4", 64), ("unlisted", 48)], indirect=["backend"])
def test_a_kernel_that_outgrows_shared_memory_falls_back(tmp_path: Path, limit: int) -> None:
    with install(hoarding(tmp_path, limit), strict=True):
        assert compiled().metadata.shared == limit * 1024
    message = f"need {(limit + 1) * 1024} bytes of shared memory in place of 0"
    with install(hoarding(tmp_path, limit + 1)), pytest.warns(FallbackWarning, match=message):
        assert compiled().metadata.shared == 0
    with install(hoarding(tmp_path, limit + 1), strict=True), pytest.raises(RewarpError, match=message):
        compiled()


@pytest.mark.parametrize("backend", ["ada"], indirect=True)
def test_a_kernel_too_large_for_stock_too_is_left_to_the_launch() -> None:
    with install("triton/fold", strict=True):
        assert compiled(sample_kernels.product, num_stages=8).metadata.shared > 99 * 1024


def test_rules_that_cannot_replace_a_pass_leave_it_to_run() -> None:
    stock = compiled(sample_kernels.product)
    with install("amd/matmul"), pytest.warns(FallbackWarning, match="needs one of the targets"):
        assert compiled(sample_kernels.product).asm["ptx"] == stock.asm["ptx"]
    with install("amd/matmul", strict=True), pytest.raises(RewarpError, match="needs one of the targets"):
        compiled(sample_kernels.product)


@pytest.mark.parametrize("backend", ["rdna4"], indirect=True)
def test_layouts_are_chosen_on_rdna4() -> None:
    stock = compiled(sample_kernels.product)
    install("triton/layouts", strict=True)
    ours = compiled(sample_kernels.product)
    assert ours.asm["ttgir"].count("convert_layout") <= stock.asm["ttgir"].count("convert_layout")


def test_a_remark_is_given_once_and_also_from_the_cache(tmp_path: Path) -> None:
    path = tmp_path / "remark.rw"
    path.write_text("""
        Pattern Add { let add = op<arith.addf>(a: Value, b: Value); where a == b else "the sides differ"; erase add; }
    """)
    for _ in range(2):
        sample_kernels.add.device_caches.clear()
        with install(path, strict=True), pytest.warns(RemarkWarning, match="(?s)on add:.*the sides differ") as given:
            compiled(), compiled(num_warps=2)
        assert len(given) == 1


def test_the_rules_know_the_installed_version(tmp_path: Path) -> None:
    path = tmp_path / "version.rw"
    path.write_text("""
        #include "triton/lib/version.rw"
        Pattern Add { let add = op<arith.addf>; where false else show(triton_release()); erase add; }
    """)
    major, minor = triton.__version__.split(".")[:2]
    with install(path), pytest.warns(RemarkWarning, match=f"{major}, {minor}"):
        compiled()


def script(*parts: str) -> str:
    head = f"import sys; sys.path.append({str(Path(__file__).parent)!r})\nimport triton, rewarp.triton\n"
    return head + "\n".join(map(textwrap.dedent, parts))


DECORATE = """
    from triton._C.libtriton import ir, passes
    from triton.backends.nvidia.compiler import CUDABackend
    inner = CUDABackend.make_ttgir
    def make_ttgir(module, *rest):
        module = inner(module, *rest)
        manager = ir.pass_manager(module.context)
        passes.common.add_cse(manager)
        manager.run(module, "more")
        print("arith.mulf" in str(module), end=" ")
        return module
    CUDABackend.make_ttgir = staticmethod(make_ttgir)
"""


@pytest.mark.parametrize("order", [1, -1])
def test_another_tool_may_decorate_the_stage(rule: WriteRule, order: int) -> None:
    steps = [DECORATE, "rewarp.triton.install(sys.argv[1], after='coalesce', strict=True)"][::order]
    run = "import sample_kernels as k; k.use('cuda'); print(*k.arithmetic())"
    assert python("-c", script(*steps, run), rule(MULTIPLY)) == "True mul"


@pytest.mark.parametrize(
    "damage, message",
    [
        ("triton.__version__ = '3.4.0'", "Triton 3.4.0 is not supported: rewarp needs 3.6 or later"),
        ("del triton.runtime.jit.compute_cache_key", "it has no triton.runtime.jit.compute_cache_key"),
        ("sys.modules['torch'] = type('', (), {'__version__': '2.4.1'})", "PyTorch 2.4.1 is not supported"),
    ],
)
def test_what_is_not_supported_is_refused_by_name_and_left_unchanged(damage: str, message: str) -> None:
    attempt = """
        from triton.backends.nvidia.compiler import CUDABackend as backend
        state = lambda: (triton.compile.__code__, backend.make_ttgir.__code__, dict(vars(backend)), [*sys.meta_path])
        before = state()
        try:
            rewarp.triton.install("triton/fold")
        except rewarp.RewarpError as error:
            print(error, state() == before)
    """
    output = python("-c", script(damage, attempt))
    assert message in output and output.endswith("True")


def test_a_pytorch_that_is_imported_later_and_lacks_a_part_switches_the_rules_off(
    rule: WriteRule, tmp_path: Path
) -> None:
    (tmp_path / "torch.py").write_text("__version__ = '9.0.0'")
    run = """
        import warnings, sample_kernels as k
        rewarp.triton.install(sys.argv[1])
        with warnings.catch_warnings(record=True) as given:
            sys.path.insert(0, sys.argv[2])
            import torch
        del sys.modules["torch"]
        k.use("cuda")
        print(given[0].message, *k.arithmetic())
    """
    output = python("-c", script(run), rule(MULTIPLY), tmp_path)
    assert output.endswith("PyTorch 9.0.0 is not supported: it has no torch.compiler.reset add")
