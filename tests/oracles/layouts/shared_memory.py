"""Compares the shared memory that `rewarp cost` gives with what Triton allocates.

    shared_memory.py recorded
        The corpus's finished kernels, against its table of what Triton allocated.
    shared_memory.py compiled EVERY TARGET...
        Every EVERYth of the corpus's TTIR for the installed Triton, compiled for each target: finished, and as it is
        before reduce-data-duplication.
"""

from __future__ import annotations

import csv
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

SHARED = Path(os.environ["SHARED"])
CORPUS = SHARED / "corpus/triton"
LEAST = {"finished": 0.95, "unstaged": 0.85}


def agrees(title: str, stage: str, version: str, expected: dict[Path, int]) -> bool:
    command = [os.environ["REWARP"], "cost", "--json", "--triton-version", version, *map(str, expected)]
    kernels = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["kernels"]
    ours = {Path(kernel["file"]): kernel["shared_bytes"] for kernel in kernels}
    wrong = [path for path in expected if ours[path] != expected[path]]
    print(f"{title}, Triton {version}, {stage}: {len(expected) - len(wrong)} of {len(expected)} equal")
    for path in wrong:
        print(f"  {path.name}: {ours[path]}, not {expected[path]}")
    return len(wrong) <= (1 - LEAST[stage]) * len(expected)


def recorded() -> list[bool]:
    groups: dict[tuple[str, str], dict[Path, int]] = defaultdict(dict)
    with open(CORPUS / "baseline.tsv", encoding="utf-8") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            if row["file"].endswith(".final.ttgir") and row["shared_bytes"].isdigit():
                version, target, _ = row["file"].split("/")
                groups[version, target.split("-")[0]][CORPUS / row["file"]] = int(row["shared_bytes"])
    return [agrees(vendor, "finished", version, expected) for (version, vendor), expected in groups.items()]


def compiled(every: str, *targets: str) -> list[bool]:
    sys.path.append(str(SHARED / "tools"))
    import triton  # type: ignore[import-not-found]
    import triton_oracle as oracle  # type: ignore[import-not-found]

    def allocate(source: Path, target: str, stem: Path) -> str:
        compiler, module = oracle.Compiler(target, num_warps=4, num_stages=2), oracle.parse(source)
        passes = compiler.pipeline()
        cut = [step.name for step in passes].index("reduce_data_duplication")
        for stage, part in ("unstaged", passes[:cut]), ("finished", passes[cut:]):
            oracle.apply(module, part)
            Path(f"{stem}.{stage}.ttgir").write_text(module.str_nodebug())
        metadata = dict(vars(compiler.options))
        compiler.stages["llir"](module, metadata)
        return str(metadata["shared"])

    version = ".".join(triton.__version__.split(".")[:2])
    sources = sorted(CORPUS.glob(f"{version}/*/*.ttir"))
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(os.environ.get("OUT", temporary))
        expected = {}
        for offset, target in enumerate(targets):
            for source in sources[offset % int(every) :: int(every)]:
                stem = folder / f"{source.stem}.{target.split(':')[1]}"
                # Triton refuses some kernels for some targets, such as those with types that it lacks.
                if shared := oracle.isolated(lambda: allocate(source, target, stem), 60)[0]:  # noqa: B023
                    expected[stem] = int(shared)
        return [
            agrees(" ".join(targets), stage, version, {Path(f"{stem}.{stage}.ttgir"): n for stem, n in expected.items()})
            for stage in LEAST
        ]


if __name__ == "__main__":
    results = recorded() if sys.argv[1] == "recorded" else compiled(*sys.argv[2:])
    sys.exit(not (results and all(results)))
