"""Prints how Intel's Triton lowers single conversions, as JSON lines: those of its corpus, or random ones.

    intel_rows.py corpus | intel_rows.py COUNT SEED
"""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random

import draw

SHARED = Path(os.environ["SHARED"])
sys.path.append(str(SHARED / "tools"))
import xpu_oracle as oracle  # type: ignore[import-not-found]

Case = tuple[int, str, str]


def expand(text: str, aliases: dict[str, str]) -> str:
    return re.sub(r"#\w+\b(?!\.)", lambda alias: expand(aliases[alias[0]], aliases), text)


def corpus() -> Iterator[Case]:
    for path in sorted((SHARED / "corpus/intel").glob("*.ttgir")):
        if path.stem.endswith((".before", ".after")):
            text = path.read_text()
            aliases = dict(re.findall(r"^(#\w+) = (.*)", text, re.MULTILINE))
            warps = int(re.findall(r'"ttg.num-warps" = (\d+)', text)[0])
            for source, result in re.findall(r"ttg\.convert_layout \S+ : (.*) -> (.*)", text):
                yield warps, expand(source, aliases), expand(result, aliases)


def random_cases(count: int, seed: str) -> Iterator[Case]:
    rng = Random(seed)
    for _ in range(count):
        warps = 1 << rng.randrange(4)
        yield warps, *draw.pair(rng, draw.Machine("xpu", warps))


def show(warps: int, source: str, result: str) -> None:
    body = (
        f"tt.func private @f(%x: {source}) -> {result} {{\n"
        f"%y = ttg.convert_layout %x : {source} -> {result}\ntt.return %y : {result}\n}}"
    )
    counts = oracle.counts(oracle.lower(draw.Machine("xpu", warps).module(body)))
    stores = counts["shared_stores"] + counts["block_writes"]
    kind = "shared" if stores else "shuffle" if counts["shuffles"] else "registers"
    row = {"target": "xpu:pvc", "num_warps": warps, "src": source, "dst": result, "kind": kind}
    print(json.dumps({**row, **counts, "shared_stores": stores}), flush=True)


def main(count: str, seed: str = "0") -> None:
    for case in dict.fromkeys(corpus() if count == "corpus" else random_cases(int(count), seed)):
        # A failed assertion in Triton aborts the process.
        if os.fork() == 0:
            try:
                show(*case)
            finally:
                os._exit(0)
        if os.wait()[1] and count == "corpus":
            sys.exit(f"Intel's Triton could not lower {case}")


if __name__ == "__main__":
    main(*sys.argv[1:])
