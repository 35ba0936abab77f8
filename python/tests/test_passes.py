"""The commands that test Triton's own passes."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

import triton

# Triton 3.6 moves the load behind the store.
SWAP = """
import triton, triton.language as tl
from triton.backends.compiler import GPUTarget

@triton.jit
def swap(x, out, flag):
    i, wanted = tl.arange(0, 128), flag > 0
    old = tl.load(x + i, mask=wanted)
    tl.store(x + i, 0.0)
    tl.store(out + i, old if wanted else tl.full((128,), 1.0, tl.float32))

source = triton.compiler.ASTSource(swap, {"x": "*fp32", "out": "*fp32", "flag": "i32"})
triton.compile(source, target=GPUTarget("cuda", 90, 32))
"""
IS_FAULTY = triton.__version__.startswith("3.6.")


def command(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    line = [sys.executable, "-m", "rewarp.triton", *arguments]
    return subprocess.run(line, capture_output=True, text=True, check=False, timeout=300)


def test_check_names_the_pass_that_breaks_a_kernel(tmp_path: Path) -> None:
    (tmp_path / "swap.py").write_text(SWAP)
    done = command("check", tmp_path / "swap.py")
    verdicts = {words[2]: words[1] for words in map(str.split, done.stdout.splitlines()) if words[-1:] == ["@swap"]}
    assert verdicts["tritongpu-coalesce"] == "same" and "tt.func" not in done.stderr
    if IS_FAULTY:
        assert (done.returncode, verdicts["triton-combine"]) == (1, "different")
    elif triton.__version__.startswith("3.9."):
        assert done.returncode == 0


def test_check_refuses_a_program_without_kernels(tmp_path: Path) -> None:
    (tmp_path / "idle.py").write_text("")
    done = command("check", tmp_path / "idle.py")
    assert done.returncode == 2 and "compiled no such kernel" in done.stderr


def test_check_does_not_pass_what_it_has_not_seen(tmp_path: Path) -> None:
    (tmp_path / "copy_kernel.py").write_text(SWAP.replace("tl.store(x + i, 0.0)", "") + "raise SystemExit(7)")
    done = command("check", "--kernel=other", tmp_path / "copy_kernel.py")
    assert done.returncode == 2 and "compiled no such kernel" in done.stderr
    done = command("check", tmp_path / "copy_kernel.py")
    assert done.returncode == 2 and "status 7" in done.stderr and " 0 different" in done.stdout


def test_fuzz_runs_a_pass_and_compares_its_output() -> None:
    done = command("fuzz", "cse", "--seconds=5")
    assert done.returncode == 0 and "found nothing: " in done.stdout, done.stdout + done.stderr


def test_fuzz_lists_the_passes_for_a_wrong_name() -> None:
    done = command("fuzz", "coalesse")
    assert done.returncode == 2 and "coalesce, " in done.stderr
