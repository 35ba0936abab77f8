"""Confirms each fault in mlir/ with LLVM's own tools, and that `rewarp equiv` sees the wrong results too.

In a file that `gives` a number, `@main` must return that under mlir-runner, and not after any of its `passes`.
On any other file, each of the passes must fail, or print what cannot be read.
"""

from __future__ import annotations

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

# Lowering must not fold what the passes fold, so each constant is hidden behind a call first.
CONSTANT = re.compile(r"^( *)(%\w+) = (arith\.constant .* : (f32|tensor<\w+>))$", re.MULTILINE)
UNPACK = """module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %packs = transform.structured.match ops{["linalg.pack"]} in %root : (!transform.any_op) -> !transform.op<"linalg.pack">
    %pad, %expand, %transpose = transform.structured.lower_pack %packs : (!transform.op<"linalg.pack">)
      -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    transform.yield
  }
}"""
LOWERING = [
    "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops",
    "--convert-bufferization-to-memref",
    "--convert-linalg-to-loops",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-math-to-libm",
    "--convert-scf-to-cf",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]


def run(*command: str | Path, text: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


def result(text: str) -> str:
    getters = []

    def hide(found: re.Match[str]) -> str:
        indent, name, constant, ty = found.groups()
        getters.append(f"func.func @get{len(getters)}() -> {ty} {{\n%c = {constant}\nreturn %c : {ty}\n}}\n")
        return f"{indent}{name} = func.call @get{len(getters) - 1}() : () -> {ty}"

    text = CONSTANT.sub(hide, run("mlir-opt", text=text).stdout).rstrip().removesuffix("}") + "".join(getters) + "}"
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as script:
        print(UNPACK, file=script, flush=True)
        unpack = [f"--transform-preload-library=transform-library-paths={script.name}", "--transform-interpreter"]
        lowered = run("mlir-opt", *unpack * ("linalg.pack" in text), *LOWERING, text=text)
    library = next(Path(shutil.which("mlir-runner") or "").resolve().parents[1].glob("lib/libmlir_c_runner_utils.*"))
    ran = run("mlir-runner", f"--shared-libs={library}", "--entry-point-result=i64", text=lowered.stdout)
    if ran.returncode < 0:
        return signal.Signals(-ran.returncode).name
    if lowered.returncode or ran.returncode:
        sys.exit(f"cannot run a reproducer: {lowered.stderr}{ran.stderr}")
    return ran.stdout.strip()


def is_confirmed(path: Path, name: str) -> bool:
    text = path.read_text()
    after, gives = run("mlir-opt", f"--{name}", path), re.search(r"// gives: (.*)", text)
    if not gives:
        status = after.returncode or run("mlir-opt", text=after.stdout).returncode
        print(f"{path.stem}, {name}: ends with status {status}")
        return status != 0 and run("mlir-opt", path).returncode == 0
    right, wrong = result(text), result(after.stdout)
    status = run(os.environ["REWARP"], "equiv", path, "-", text=after.stdout).returncode
    print(f"{path.stem}, {name}: {right} becomes {wrong}; equiv ends with status {status}")
    return right == gives[1] != wrong and status == 1


def main() -> int:
    unconfirmed = [
        f"{path.stem} ({name})"
        for path in sorted(Path(__file__).with_name("mlir").iterdir())
        for name in re.findall(r"// passes: (.*)", path.read_text())[0].split()
        if not is_confirmed(path, name)
    ]
    print(f"not confirmed: {', '.join(unconfirmed) or 'none'}")
    return int(bool(unconfirmed))


if __name__ == "__main__":
    sys.exit(main())
