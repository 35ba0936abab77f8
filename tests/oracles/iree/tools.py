"""Running rewarp and iree-opt on many modules at once."""

import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

SHARED = Path(os.environ["SHARED"])
CORPUS = SHARED / "corpus/iree"
MARKER = "// -----"


def chunks(text: str) -> list[str]:
    """The modules of a lit test, or of a dump, whose headers start like the marker."""
    return re.split(rf"^{MARKER}.*$", text, flags=re.MULTILINE)


def each_chunk(command: Sequence[str], modules: Sequence[str]) -> list[str]:
    """What the command prints for each module; nothing for one that it refuses."""
    text = f"\n{MARKER}\n".join("".join(chunks(module)) for module in modules)
    run = subprocess.run([*command, "--split-input-file"], input=text, capture_output=True, text=True, check=False)
    outputs = [output.strip() for output in chunks(run.stdout)]
    if len(outputs) == len(modules):
        return outputs
    # A failure has cost us the pairing of outputs with inputs.
    half = len(modules) // 2
    return each_chunk(command, modules[:half]) + each_chunk(command, modules[half:])


def iree_opt(modules: Sequence[str], *flags: str) -> list[str]:
    command = ["iree-opt", "--mlir-disable-threading", "--mlir-print-local-scope", *flags]
    return each_chunk(command, modules)


def rewarp_opt(modules: Sequence[str], *flags: str) -> list[str]:
    return each_chunk([os.environ["REWARP"], "opt", *flags], modules)


def report(what: str, failures: Sequence[str], total: int) -> bool:
    """Prints a figure, and returns whether it is whole."""
    print(f"{what}: {total - len(failures)} of {total}")
    for failure in failures[:20]:
        print(f"  FAILED {failure}")
    return total > 0 and not failures
