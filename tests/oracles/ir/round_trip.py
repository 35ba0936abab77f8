"""Checks that Triton reads rewarp's output as it reads the input, in custom and in generic form.

Run it with the Python that has the Triton in question: 3.9, 3.6 or triton-xpu.
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

SHARED = Path(os.environ["SHARED"])
CORPUS = SHARED / "corpus"
SAMPLES = Path(__file__).parents[2] / "ir"
SOURCES = {
    "3.9": ["triton/3.9/*/*", "upstream/triton/**/*.mlir"],
    "3.6": ["triton/3.6/*/*"],
    "xpu": ["intel/*.ttgir", "upstream/intel/*.mlir"],
}
SAMPLED = 4  # Without --all, the oracle sees one corpus file in this many.
sys.path.insert(0, str(SHARED / "tools"))

Print = Callable[[Path], str]


def oracle(version: str) -> tuple[Print, Print | None]:
    """How the compiler prints a file in custom form, and in generic form if it can."""
    if version == "xpu":
        import xpu_oracle

        return lambda path: xpu_oracle.transform(path.read_text(), ["cse"]), None
    import triton_oracle

    context = triton_oracle.new_context()

    def custom(path: Path) -> str:
        # Ops without a location get the file's name, so only a file that has locations shows them.
        return triton_oracle.show(triton_oracle.parse(path, context), triton_oracle.has_locations(path))

    return custom, lambda path: triton_oracle.cmd_generic(path, argparse.Namespace())


def attempt(action: Print, path: Path) -> str | None:
    try:
        return action(path)
    except RuntimeError:
        return None


def rewarp(files: list[Path], out: Path, *flags: str) -> Path:
    command = [os.environ["REWARP"], "opt", "--out-dir", out, *flags, *files]
    done = subprocess.run(command, check=False, capture_output=True)
    print(done.stderr.decode()[:2000], end="")
    return out


def read(path: Path) -> str | None:
    return path.read_text() if path.exists() else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version", choices=SOURCES)
    parser.add_argument("--all", action="store_true")
    args = parser.parse_args()
    custom, generic = oracle(args.version)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # MLIR reports there what is rejected on purpose.
    sys.stderr = sys.stdout
    passed: Counter[str] = Counter()
    tried: Counter[str] = Counter()

    def check(what: str, path: Path, holds: bool) -> None:
        tried[what] += 1
        passed[what] += holds
        if not holds:
            print(f"FAIL {what}: {path.name}")

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for part in ("in", "theirs"):
            (folder / part).mkdir()
        originals = [path for pattern in SOURCES[args.version] for path in sorted(CORPUS.glob(pattern))]
        expected: dict[Path, str] = {}
        exact: list[Path] = []
        for number, original in enumerate([*originals, *SAMPLES.glob(f"triton-{args.version}.*")]):
            is_lit_test = original.suffix == ".mlir"
            for index, chunk in enumerate(re.split(r"(?m)^\s*// -----\s*$", original.read_text())):
                path = folder / "in" / f"{original.parent.name}.{index}.{original.name}"
                path.write_text(chunk)
                if args.version != "xpu" and not is_lit_test and " loc(" not in chunk:
                    exact.append(path)
                wanted = args.all or is_lit_test or original.parent == SAMPLES or number % SAMPLED == 0
                if wanted and (text := attempt(custom, path)) is not None:
                    expected[path] = text

        ours = rewarp(sorted({*exact, *expected}), folder / "custom")
        ours_generic = rewarp(list(expected), folder / "generic", "--generic")
        for path in exact:
            check("byte for byte", path, read(ours / path.name) == path.read_text())
        outputs = {"custom form": ours, "through --generic": ours_generic}
        if generic:
            for path in expected:
                (folder / "theirs" / path.name).write_text(generic(path))
            outputs["from generic form"] = rewarp(sorted((folder / "theirs").iterdir()), folder / "back")
        for what, out in outputs.items():
            for path, text in expected.items():
                check(what, path, (out / path.name).exists() and attempt(custom, out / path.name) == text)

    print(f"{args.version}: " + ", ".join(f"{what} {passed[what]} of {count}" for what, count in tried.items()))
    return int(passed != tried or not tried)


if __name__ == "__main__":
    sys.exit(main())
