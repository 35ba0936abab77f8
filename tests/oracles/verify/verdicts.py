"""`rewarp verify` on the wrong and right rules in tests/verify.

A wrong rule runs with the default settings, and has to be refuted in time with a small program.
A right one gets fewer programs than by default, unless `--all` is given.
"""

from __future__ import annotations

import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

STATUS = {"passed": 0, "refuted": 1, "undecided": 3}
MOST_SECONDS = 10
MOST_OPS = 10


def count_ops(report: str) -> int:
    """In the counterexample, with its terminators but without its module and function."""
    program = re.search(r"^program:\n((?:  .*\n)*)", report, re.MULTILINE)
    assert program, report
    lines = program[1].splitlines()
    return sum(not re.match(r"\s*([#}^]|module|(func|tt)\.func)", line) for line in lines)


def main() -> int:
    faults, seconds, sizes, others = [], [], [], 0
    with tempfile.TemporaryDirectory() as folder:
        for file in sorted(Path("tests/verify").iterdir()):
            for part in file.read_text().split("// ----- ")[1:]:
                title, _, text = part.partition("\n")
                verdict = re.split("[ :]", title)[0]
                path = Path(folder, "rules").with_suffix(file.suffix)
                path.write_text(text)
                cases = [] if verdict == "refuted" or "--all" in sys.argv else ["--cases", "20"]
                start = resource.getrusage(resource.RUSAGE_CHILDREN)
                command = [os.environ["REWARP"], "verify", "--rules", path, *cases]
                done = subprocess.run(command, capture_output=True, text=True, check=False)
                end = resource.getrusage(resource.RUSAGE_CHILDREN)
                if done.returncode != STATUS[verdict]:
                    faults.append(f"{file}: {title}\n{done.stdout}{done.stderr}")
                elif verdict == "refuted":
                    seconds.append(end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime)
                    sizes.append(count_ops(done.stdout))
                    if seconds[-1] > MOST_SECONDS or sizes[-1] > MOST_OPS:
                        faults.append(f"{file}: {title}: {seconds[-1]:.1f} s, {sizes[-1]} ops\n{done.stdout}")
                else:
                    others += 1
    print(*faults, sep="\n", end="")
    print(
        f"refuted {len(seconds)} wrong rules in a median of {statistics.median(seconds):.2f} s of CPU time "
        f"(at most {max(seconds):.2f} s), with a median of {statistics.median(sizes):.0f} ops (at most {max(sizes)}); "
        f"{others} others got their verdicts; {len(faults)} faults"
    )
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
