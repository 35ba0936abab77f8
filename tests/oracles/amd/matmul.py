"""Compares `amd/matmul` with Triton 3.9's accelerate-matmul, and fails on any difference in a dot's types.

    matmul.py corpus | upstream | random COUNT | lower EVERY | chains
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random

import random_dots

SHARED = Path(os.environ["SHARED"])
sys.path.append(str(SHARED / "tools"))
import triton_oracle as oracle  # type: ignore[import-not-found]

CORPUS = SHARED / "corpus/triton/3.9"
SEPARATOR = "\n// -----\n"
Verdicts = Iterator[tuple[str, bool]]


def rewrite(text: str, *flags: str, rules: str = "amd/matmul") -> str:
    command = [os.environ["REWARP"], "opt", "--rules", rules, *flags]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def options(arch: str, size: int | str, kpack: int | str) -> list[str]:
    return ["--target", f"hip:{arch}", "--set", f"matrix_instruction_size={size}", "--set", f"kpack={kpack}"]


def dots(text: str) -> list[tuple[str, str]]:
    """The name and the types of each dot, with aliases spelled out."""
    aliases = dict(re.findall(r"^(#\w+) = (.*)", text, re.MULTILINE))

    def expand(part: str) -> str:
        return re.sub(r"#\w+\b(?!\.)", lambda alias: expand(aliases[alias[0]]), part)

    found = re.findall(r"= (tt\.dot\w*) .*? : (tensor<.*?)(?: loc\(.*)?$", text, re.MULTILINE)
    return [(name, expand(types)) for name, types in found]


def parse(text: str) -> oracle.Module:
    with tempfile.NamedTemporaryFile("w", suffix=".ttgir") as file:
        file.write(text)
        file.flush()
        return oracle.parse(Path(file.name))


def reprinted(text: str) -> str:
    """Verified by Triton, and with its aliases in place of the input's."""
    return str(parse(text).str_nodebug())


def kernels() -> list[Path]:
    return [path for path in sorted(CORPUS.glob("hip-*/*.premma.ttgir")) if "tt.dot_scaled" not in path.read_text()]


def corpus() -> Verdicts:
    for path in kernels():
        ours = reprinted(rewrite(path.read_text()))
        yield str(path), dots(ours) == dots(Path(str(path).replace(".premma.", ".matmul.")).read_text())


def lowered(text: str) -> str:
    module = parse(text)
    compiler = oracle.compiler_for(module, argparse.Namespace(target=None, num_warps=4, num_stages=2))
    oracle.apply(module, compiler.pipeline()[compiler.position("matmul") :])
    return str(oracle.lower(module, compiler))


def lower(every: str) -> Verdicts:
    for path in kernels()[:: int(every)]:
        counts, notes = oracle.isolated(lambda: lowered(rewrite(path.read_text())), 300)  # noqa: B023
        yield f"{path}: {notes}", counts is not None


def upstream() -> Verdicts:
    """Runs each RUN line of Triton's own tests through FileCheck, without the chunks that hold a scaled dot."""
    for path in sorted((SHARED / "corpus/upstream/triton/amd").glob("*.mlir")):
        head, *named = re.split(r"^//--- (\w+)\.mlir\n", path.read_text(), flags=re.MULTILINE)
        parts = dict(zip(named[::2], named[1::2], strict=False))
        for run in re.findall(r"RUN: triton-opt (.*)", head):
            text = parts["common"] + parts[re.findall(r"run-(\w+)", run)[0]] if parts else head
            settings = dict(re.findall(r"([\w-]+)=(\w+)", run))
            flags = options(settings["gfx-arch"], settings.get("matrix-instruction-size", 0), settings.get("kPack", 1))
            prefixes = (re.findall(r"check-prefixes[ =](\S+)", run) or ["CHECK"])[0]
            for number, chunk in enumerate(text.split(SEPARATOR)):
                checked = any(re.search(rf"// {prefix}(-LABEL|-NOT|{{LITERAL}})?:", chunk) for prefix in prefixes.split(","))
                if checked and not re.search(r"^[^/\n]*tt\.dot_scaled", chunk, re.MULTILINE):
                    with tempfile.NamedTemporaryFile("w") as checks:
                        checks.write(chunk)
                        checks.flush()
                        command = ["FileCheck", checks.name, "--allow-unused-prefixes", f"--check-prefixes={prefixes}"]
                        done = subprocess.run(command, input=reprinted(rewrite(chunk, *flags)), text=True, check=False)
                    yield f"{path.name}, chunk {number}, {flags}", done.returncode == 0


def accelerated(text: str, arch: str, size: int, kpack: int) -> str:
    module = parse(text)
    oracle.apply(module, [oracle.Pass("", oracle.amd.passes.ttgpuir.add_accelerate_matmul, (arch, size, kpack))])
    return str(module.str_nodebug())


def random(count: str) -> Verdicts:
    for seed in range(int(count)):
        rng = Random(seed)
        arch = rng.choice(["gfx90a", "gfx942", "gfx950", "gfx1100"])
        # Triton allows no packing on gfx950.
        size, kpack = rng.choice([0, 0, 0, 16, 32]), 1 if arch == "gfx950" else rng.choice([1, 2])
        text = random_dots.module(rng, arch)
        theirs, _ = oracle.isolated(lambda: accelerated(text, arch, size, kpack), 60)  # noqa: B023
        if theirs is not None:
            ours = dots(reprinted(rewrite(text, *options(arch, size, kpack))))
            differing = [pair for pair in zip(dots(theirs), ours, strict=True) if pair[0] != pair[1]]
            yield f"seed {seed}, {options(arch, size, kpack)}: {differing[:1]}", dots(theirs) == ours


def chains() -> Verdicts:
    chained = {"chain_into_a": True, "attention_fwd": True, "chain_into_b": False, "chain_into_acc": False}
    for name, expected in chained.items():
        ours = rewrite((CORPUS / f"hip-gfx942/classic_{name}.premma.ttgir").read_text(), rules="amd/chain-dot")
        lowered(ours)
        yield name, {f"isTransposed = {str(expected).lower()}" in types for _, types in dots(ours)} == {True}


def main(name: str, *arguments: str) -> int:
    verdicts = list(globals()[name](*arguments))
    failures = [what for what, good in verdicts if not good]
    print(*failures, f"{name}: {len(verdicts) - len(failures)} of {len(verdicts)} agree", sep="\n")
    return int(bool(failures) or not verdicts)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
