"""Asks Triton's verifier and ours whether layouts fit their ops. Standard input holds one valid module on each line.

Each module is also tried with the layout of its result changed.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

sys.path.append(os.path.join(os.environ["SHARED"], "tools"))
import triton_oracle as oracle  # type: ignore[import-not-found]


def changed(rng: Random, module: str) -> str:
    """Reverses one list of numbers in the last type."""
    start = module.rindex("tensor<")
    lists = [found for found in re.finditer(r"(?<=\[)\d+(, \d+)+(?=\])", module) if found.start() > start]
    if not lists:
        return module
    found = rng.choice(lists)
    return module[: found.start()] + ", ".join(reversed(found[0].split(", "))) + module[found.end() :]


def verdicts(module: str) -> tuple[bool, bool]:
    with tempfile.NamedTemporaryFile("w", suffix=".ttgir") as file:
        file.write(module)
        file.flush()
        theirs, _ = oracle.isolated(lambda: str(oracle.parse(Path(file.name)).verify()), 20)
        ours = subprocess.run([os.environ["REWARP"], "opt", file.name], capture_output=True, check=False)
    return theirs == "True", ours.returncode == 0


def main() -> int:
    rng, counts = Random(0), Counter[str]()
    for module in sys.stdin:
        for text in dict.fromkeys([module, changed(rng, module)]):
            theirs, ours = verdicts(text)
            wrong = theirs != ours or (text == module and not theirs)
            counts["wrong" if wrong else "accepted" if ours else "rejected"] += 1
            if wrong:
                print(f"Triton accepts: {theirs}, we accept: {ours}: {text}", end="")
    print(f"fit: {dict(counts)}")
    return int(counts["wrong"] > 0 or not counts["accepted"] or not counts["rejected"])


if __name__ == "__main__":
    sys.exit(main())
