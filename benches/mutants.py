"""Mutation testing of `rewarp verify`: how many wrong versions of the shipped rules does it refute?

A mutant changes one comparison, constant or guard of a pack, or of a library that the pack uses. Many
mutants are still right, as when a guard becomes stricter. So each one that is not refuted has to have a
label in mutants.tsv, which says whether it is `right` or `wrong`, and why. The labels are model-labelled.

    REWARP=target/release/rewarp python benches/mutants.py --sample 40
"""

from __future__ import annotations

import argparse
import collections
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

RULES = Path("rules")
LABELS = Path(__file__).with_suffix(".tsv")
COMPARISONS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "=="}
ITEM = re.compile(r"(Pattern|fn|Analysis|Constraint|Rewrite|let|Test|Hint|Pass|Option|Property|type|Op)\b *(\w*)")
STATUS = {0: "passed", 1: "refuted", 3: "undecided"}


@dataclass(frozen=True)
class Mutant:
    file: str
    line: int
    item: str
    old: str
    new: str

    @property
    def key(self) -> tuple[str, str, str]:
        """Stays the same while other lines of the file change."""
        return self.file, self.item, self.new.strip()


def edits(code: str) -> Iterator[str]:
    """Each version of a line with one comparison, constant or guard changed."""
    masked = re.sub(r'"[^"]*"|//.*', lambda found: "_" * len(found[0]), code)
    for found in re.finditer(r"(?<= )(<=|>=|==|!=|<|>)(?= (?!none))", masked):
        yield code[: found.start()] + COMPARISONS[found[0]] + code[found.end() :]
    for found in re.finditer(r"(?<![\w.\[])\d+(?![\w.\]])", masked):
        yield code[: found.start()] + str(int(found[0]) + 1) + code[found.end() :]
    for found in re.finditer(r" && ", masked):
        yield code[: found.start()] + " || " + code[found.end() :]
    if guard := re.search(r"\bwhere [^;]*;", masked):
        yield code[: guard.start()] + "where true;" + code[guard.end() :]


def mutants(file: str) -> Iterator[Mutant]:
    kind = name = ""
    for number, code in enumerate((RULES / file).read_text().splitlines()):
        if item := ITEM.match(code):
            kind, name = item.groups()
        if kind in ("Pattern", "fn", "Analysis", "Constraint", "Rewrite"):
            yield from (Mutant(file, number, f"{kind} {name}", code, new) for new in edits(code))


def closure(file: str) -> list[str]:
    """The file and the built-in files that it includes."""
    files = [file]
    for including in files:
        for name in re.findall(r'^#include "(.*)"', (RULES / including).read_text(), re.MULTILINE):
            beside = os.path.normpath(Path(including).parent / name)
            found = beside if (RULES / beside).exists() else name
            if found not in files and (RULES / found).exists():
                files.append(found)
    return files


def users(pack: str, item: str) -> list[str]:
    """The pack's named patterns that reach an item, going by the names that their text mentions."""
    words: dict[str, set[str]] = collections.defaultdict(set)
    for file in closure(f"{pack}.rw"):
        current = ""
        for code in (RULES / file).read_text().splitlines():
            if found := ITEM.match(code):
                current = " ".join(found.groups())
            words[current] |= set(re.findall(r"\w+", code.partition("//")[0]))
    reached = [item]
    for known in reached:
        name = known.split()[1]
        callers = (other for other in words if name in words[other] and not other.startswith(("Test", "Hint", "Pass")))
        reached += [other for other in callers if other not in reached and len(other.split()) == 2]
    return [known.split()[1] for known in reached if known.startswith("Pattern ")]


def verdict(mutant: Mutant, pack: str, rules: list[str], options: list[str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(RULES, Path(folder, "rules"))
        lines = (copy / mutant.file).read_text().splitlines()
        lines[mutant.line] = mutant.new
        (copy / mutant.file).write_text("\n".join(lines) + "\n")
        found = set()
        for rule in rules:
            command = [os.environ["REWARP"], "verify", "--rules", pack, "--rule", rule, *options]
            environment = os.environ | {"REWARP_RULES": str(copy)}
            done = subprocess.run(command, env=environment, capture_output=True, check=False)
            if done.returncode == 1:
                return "refuted"
            found.add(STATUS.get(done.returncode, "invalid"))
    return next(status for status in ("passed", "undecided", "invalid") if status in found)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("packs", nargs="*", default=["arith/simplify", "triton/fold"])
    parser.add_argument("--sample", type=int, help="how many mutants to take; by default all")
    parser.add_argument("--seed", default="0", help="chooses the sample, and the programs")
    parser.add_argument("--cases", help="passed on to `rewarp verify`")
    args = parser.parse_args()
    options = ["--seed", args.seed, *(["--cases", args.cases] if args.cases else [])]
    everything = {
        mutant: pack for pack in reversed(args.packs) for file in closure(f"{pack}.rw") for mutant in mutants(file)
    }
    reaching = {key: users(*key) for key in {(pack, mutant.item) for mutant, pack in everything.items()}}
    live = [mutant for mutant, pack in everything.items() if reaching[pack, mutant.item]]
    # By a hash of each, so that a change to the rules leaves most of the sample as it is.
    live.sort(key=lambda mutant: hashlib.sha256(repr((args.seed, mutant.key)).encode()).digest())
    rows = (line.split("\t") for line in LABELS.read_text().splitlines()[1:])
    labels = {(file, item, line): label for file, item, line, label, _ in rows}
    counts: collections.Counter[str] = collections.Counter()
    for mutant in live[: args.sample]:
        pack, label = everything[mutant], labels.get(mutant.key, "unlabelled")
        found = verdict(mutant, pack, reaching[pack, mutant.item], options)
        outcome = found if found in ("refuted", "invalid") else label
        outcome = "refuted, but labelled right" if (found, label) == ("refuted", "right") else outcome
        counts[outcome] += 1
        if outcome not in ("refuted", "invalid", "right"):
            print(*mutant.key, f"{outcome}, {found}", f"was: {mutant.old.strip()}", sep="\t", flush=True)
    wrong = counts["refuted"] + counts["wrong"] + counts["unlabelled"]
    print(f"{counts.total()} of {len(live)} mutants: {dict(sorted(counts.items()))}")
    print(f"refuted {counts['refuted']} of {wrong} that are wrong or have no label")
    return int(counts["unlabelled"] + counts["refuted, but labelled right"] > 0)


if __name__ == "__main__":
    sys.exit(main())
