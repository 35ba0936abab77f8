"""`rewarp prove` on rules whose verdicts are known: those in tests/prove/guards.rw, and the wrong ones of `verify`.

No wrong rule may be proved, and no right one refuted. Without `--all`, it takes every fifth of `verify`'s.
"""

from __future__ import annotations

import argparse
import collections
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from verdicts import parts

VERDICTS = {0: "proved", 1: "refuted", 3: "undecided"}
GUARDS = Path("tests/prove/guards.rw")
SCALAR = [Path("tests/verify", name) for name in ("integers.rw", "floats.rw")]
LEAST_DECIDED = {GUARDS: 0.7, **dict.fromkeys(SCALAR, 0.9)}


def cases(every: int) -> Iterator[tuple[Path, str, str]]:
    yield from ((GUARDS, *part) for part in parts(GUARDS))
    for file in sorted(Path("tests/verify").iterdir()):
        yield from [(file, *part) for part in parts(file) if part[0].startswith(("refuted", "missed"))][::every]
    for file in sorted(Path(os.environ["SHARED"], "faults/checker/wrong").glob("*.rw"))[::every]:
        yield file.parent, f"refuted: {file.stem}", file.read_text()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true")
    is_whole = parser.parse_args().all
    counts: dict[Path, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    faults = []
    with tempfile.TemporaryDirectory() as folder:
        for file, title, text in cases(1 if is_whole else 5):
            path = Path(folder, "rules").with_suffix(file.suffix or ".rw")
            path.write_text(text)
            command = [os.environ["REWARP"], "prove", "--rules", path, "--timeout", "20" if is_whole else "5"]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            verdict = VERDICTS.get(done.returncode, "an error")
            counts[file][verdict] += 1
            if verdict == "undecided" and file in LEAST_DECIDED:
                print(f"undecided: {file}: {title}")
            elif verdict != "undecided" and not title.replace("missed", "refuted").startswith(verdict):
                faults.append(f"{file}: {title}: {verdict}\n{done.stdout}{done.stderr}")
    for file, count in counts.items():
        print(f"{file}: {dict(count)}")
        if is_whole and 1 - count["undecided"] / count.total() < LEAST_DECIDED.get(file, 0):
            faults.append(f"{file}: too few are decided")
    print(*faults, sep="\n", end="")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
