"""`rewarp verify` on the wrong and right rules in tests/verify.

A wrong rule runs with the default settings, and has to be refuted with a small program.
A right one gets fewer programs than by default, unless `--all` is given. One that is titled `missed` is wrong, but
`verify` is known to pass it; `--all` says whether that is still so.
"""

from __future__ import annotations

import argparse
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

STATUS = {"passed": 0, "refuted": 1, "undecided": 3}
MOST_OPS = 25


def count_ops(report: str) -> int:
    """In the counterexample, with its terminators but without its module and function."""
    program = re.search(r"^program:\n((?:  .*\n)*)", report, re.MULTILINE)
    assert program, report
    lines = program[1].splitlines()
    return sum(not re.match(r"\s*([#}^]|module|(func|tt)\.func)", line) for line in lines)


def parts(file: Path) -> Iterator[tuple[str, str]]:
    """Each title and rule file. A part that is a line `// OLD => NEW` edits the last whole one."""
    whole = ""
    for part in file.read_text().split("// ----- ")[1:]:
        title, _, text = part.partition("\n")
        if edit := re.fullmatch(r"// (.*?) => (.*)", text.strip()):
            assert edit[1] in whole, f"{file}: {title}: nothing to edit"
            yield title, whole.replace(edit[1], edit[2], 1)
        else:
            whole = text
            yield title, text


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(Path("tests/verify").iterdir()))
    parser.add_argument("--all", action="store_true")
    parser.add_argument("--seed", default="0")
    parser.add_argument("--only", default="", help="a regular expression for the titles to run, with their times")
    args = parser.parse_args()
    faults, seconds, sizes, others = [], [], [], 0
    with tempfile.TemporaryDirectory() as folder:
        for file in args.files:
            for title, text in parts(file):
                if not re.search(args.only, title):
                    continue
                verdict = re.split("[ :]", title)[0]
                if verdict == "missed" and not args.all:
                    continue
                path = Path(folder, "rules").with_suffix(file.suffix)
                path.write_text(text)
                cases = [] if verdict == "refuted" or args.all else ["--cases", "20"]
                start = resource.getrusage(resource.RUSAGE_CHILDREN)
                command = [os.environ["REWARP"], "verify", "--rules", str(path), "--seed", args.seed, *cases]
                done = subprocess.run(command, capture_output=True, text=True, check=False)
                end = resource.getrusage(resource.RUSAGE_CHILDREN)
                spent = end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime
                if args.only:
                    print(f"{spent:6.2f} s  {title}", flush=True)
                if verdict == "missed":
                    print(f"{'now refuted' if done.returncode == 1 else 'still missed'}: {file}: {title}")
                elif done.returncode != STATUS[verdict]:
                    faults.append(f"{file}: {title}\n{done.stdout}{done.stderr}")
                elif verdict == "refuted":
                    seconds.append(spent)
                    sizes.append(count_ops(done.stdout))
                    if sizes[-1] > MOST_OPS:
                        faults.append(f"{file}: {title}: {spent:.1f} s, {sizes[-1]} ops\n{done.stdout}")
                else:
                    others += 1
    refuted, seconds, sizes = len(seconds), seconds or [0.0], sizes or [0]
    print(*faults, sep="\n", end="")
    print(
        f"refuted {refuted} wrong rules in a median of {statistics.median(seconds):.2f} s of CPU time "
        f"(at most {max(seconds):.2f} s), with a median of {statistics.median(sizes):.0f} ops (at most {max(sizes)}); "
        f"{others} others got their verdicts; {len(faults)} faults"
    )
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
