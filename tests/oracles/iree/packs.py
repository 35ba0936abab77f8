"""`iree/tile-large` and `iree/tile-level` against IREE's own passes, and against execution.

By default only a sample is executed. --all executes every case, and takes more random programs.
"""

import csv
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from programs import program
from tools import CORPUS, SHARED, chunks, iree_opt, report, rewarp_opt

ALL = "--all" in sys.argv
SETTINGS = [("tile-large", "skip=named"), ("tile-level", "level=reduction"), ("tile-level", "level=thread")]
LOOP = re.compile(r"scf\.for(?:all)? ")


@dataclass(frozen=True)
class Case:
    name: str
    text: str
    columns: dict[str, str]
    expected: str


def cases(folder: str) -> list[Case]:
    def read(name: str) -> str:
        path = CORPUS / folder / name
        return path.read_text() if path.exists() else ""

    rows = csv.DictReader(read("cases.tsv").splitlines(), delimiter="\t")
    return [Case(row["name"], read(f"{row['name']}.mlir"), row, read(f"{row['name']}.expected.mlir")) for row in rows]


def rewritten(texts: Sequence[str], pack: str, *settings: str) -> list[str]:
    return rewarp_opt(texts, "--rules", f"iree/{pack}", *(f"--set={setting}" for setting in settings))


def canonical(texts: Sequence[str], *passes: str) -> list[str]:
    pipeline = ",".join([*passes, "canonicalize", "cse"])
    return iree_opt(texts, f"--pass-pipeline=builtin.module(func.func({pipeline}))")


def steps(text: str) -> list[int]:
    return [int(step) for step in re.findall(r"scf\.for .* step %c(\d+)", text)]


def computes_the_same(before: str, after: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, "before.mlir"), Path(folder, "after.mlir")]
        for path, text in zip(paths, [before, after], strict=True):
            path.write_text(text)
        command = [sys.executable, SHARED / "tools/iree_oracle.py", "same", *paths]
        return subprocess.run(command, capture_output=True, check=False).returncode == 0


def executes(what: str, outputs: dict[str, tuple[str, str]], every: int) -> bool:
    """IREE accepts every output, and a sample of them computes what its input does."""
    accepted = iree_opt([after for _, after in outputs.values()])
    refused = [name for name, text in zip(outputs, accepted, strict=True) if "func.func" not in text]
    sample = list(outputs)[:: 1 if ALL else every]
    wrong = [name for name in sample if not computes_the_same(*outputs[name])]
    return report(f"{what}: valid", refused, len(outputs)) & report(f"{what}: same results", wrong, len(sample))


def tile_large() -> bool:
    every = cases("tile-large")
    texts = [case.text for case in every]
    assert {case.columns["max_vector_size"] for case in every} == {"64"}
    named, default = rewritten(texts, "tile-large", "skip=named"), rewritten(texts, "tile-large")
    # Where the packs differ from stock IREE: the tile sizes, or none for an input that stays.
    ours = {"long_1d": [64], "floordiv_map": []}
    by_default = {
        "yield_transpose": [],
        "named_broadcast": [],
        "yield_after_compute": [1, 42],
        "converting_copy": [1, 64],
    }
    assert set(by_default) == {case.name for case in every if case.columns["pr_20088"] != "same"}
    whole, outputs = True, {}
    for skip, results, special in [("named", named, ours), ("yield-only", default, ours | by_default)]:
        pairs = zip(every, canonical(results), strict=True)
        unlike = [
            case.name
            for case, text in pairs
            if (steps(text) != special[case.name] if case.name in special else text != case.expected.strip())
        ]
        whole &= report(f"tile-large, skip={skip}: as expected", unlike, len(every))
        outputs |= {f"{case.name} skip={skip}": (case.text, text) for case, text in zip(every, results, strict=True)}
    return whole & executes("tile-large", outputs, 15)


def fuse_pad() -> bool:
    every, outputs = cases("fuse-pad"), {}
    for level in ["reduction", "thread"]:
        own = [case for case in every if case.columns["level"] == level]
        for guard in ["auto", "never", "always"]:
            results = rewritten([case.text for case in own], "tile-level", f"level={level}", f"pad_guard={guard}")
            outputs |= {f"{case.name} {guard}": (case.text, text) for case, text in zip(own, results, strict=True)}
    outside, misguarded = [], []
    for case in every:
        is_fusable = case.name != "index_dependent_pad"
        wanted = {"auto": case.columns["empty_slice_possible"] != "no", "never": False, "always": is_fusable}
        for guard, is_guarded in wanted.items():
            text = outputs[f"{case.name} {guard}"][1]
            ahead, *loops = LOOP.split(text)
            outside += [f"{case.name} {guard}"] * (not loops or ("tensor.pad" in ahead) == is_fusable)
            misguarded += [f"{case.name} {guard}"] * (("scf.if" in text) != is_guarded)
    placed = report("fuse-pad: fusable pads inside the loop", outside, len(outputs))
    return (
        placed & report("fuse-pad: guarded where needed", misguarded, len(outputs)) & executes("fuse-pad", outputs, 7)
    )


def dispatch() -> bool:
    every, refused, unlike = cases("dispatch"), [], []
    large = [case for case in every if "tile-large" in case.columns["next_pass"]]
    texts = [case.text for case in every]
    for pack, setting in SETTINGS:
        for case, text in zip(every, canonical(rewritten(texts, pack, setting)), strict=True):
            refused += [f"{case.name} {setting}"] * ("func.func" not in text)
            # IREE also tiles this one's `map_store`.
            if pack == "tile-large" and case in large and "map_store" not in text:
                unlike += [case.name] * (text != case.expected.strip())
    compared = sum("map_store" not in case.text for case in large)
    return report("dispatch: valid", refused, len(SETTINGS) * len(every)) & report(
        "dispatch: as IREE tiles it", unlike, compared
    )


def tiles(text: str) -> list[tuple[str, str, str]]:
    """The loops and the linalg ops in loops, each with its indentation and its last type."""
    op = r"^( {4,}(?=\S+ = scf)| {6,})%\S+ = (scf\.for|linalg\.(?!index)\w+).*?(tensor<[^>]*>)[^<\n]*$"
    return sorted(re.findall(op, text, re.MULTILINE))


def upstream() -> bool:
    paths = sorted((SHARED / "corpus/upstream/iree").glob("*.mlir"))
    texts = [chunk for path in paths for chunk in chunks(path.read_text())]
    texts = [text for text in iree_opt(texts) if "func.func" in text]
    refused = [
        f"{number} {setting}"
        for pack, setting in SETTINGS
        for number, text in enumerate(iree_opt(rewritten(texts, pack, setting)))
        if "func.func" not in text
    ]
    return report("IREE's lit tests: valid", refused, len(SETTINGS) * len(texts))


def like_iree() -> bool:
    """On static shapes, `tile-large` builds the loops that IREE builds, around the same tiles."""
    seeds = [seed for seed in range(300 if ALL else 45) if seed % 3]
    texts = [program(seed, None) for seed in seeds]
    ours = canonical(rewritten(texts, "tile-large", "skip=named"))
    theirs = canonical(texts, "iree-codegen-tile-large-tensors")
    unlike = [f"seed {seed}" for seed, a, b in zip(seeds, ours, theirs, strict=True) if tiles(a) != tiles(b)]
    return report("random programs: tiled as IREE tiles them", unlike, len(seeds))


def random_programs() -> bool:
    seeds, whole = range(100 if ALL else 30), True
    for level in [None, "reduction", "thread"]:
        texts = [program(seed, level) for seed in seeds]
        results = rewritten(texts, *(["tile-level", f"level={level}"] if level else ["tile-large", "skip=named"]))
        outputs = {f"seed {seed}": pair for seed, pair in zip(seeds, zip(texts, results, strict=True), strict=True)}
        whole &= executes(f"random programs, {level or 'large'}", outputs, 15)
    return whole


if __name__ == "__main__":
    sys.exit(int(not all([tile_large(), fuse_pad(), dispatch(), upstream(), like_iree(), random_programs()])))
