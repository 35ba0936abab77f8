"""The Triton packs against Triton: every output verifies and computes what its input does.

usage: packs.py 3.9|3.6|intel [--all], under the Python that has that Triton.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from pathlib import Path

SHARED, REWARP = Path(os.environ["SHARED"]), os.environ["REWARP"]
PACKS = ("triton/fold", "triton/hoist-ext", "triton/layouts")
UNDECIDED = 3
# Of the outputs that `equiv` runs on. Past this, "no difference" would say little.
MAX_UNDECIDED_SHARE = 0.1


def inputs(version: str) -> list[list[Path]]:
    """The files of each folder that are not before layouts were assigned."""
    if version == "intel":
        return [sorted((SHARED / "corpus/intel").glob("*.ttgir"))]
    return [sorted(folder.glob("*.ttgir")) for folder in sorted((SHARED / "corpus/triton" / version).iterdir())]


def main() -> int:
    version, everything = sys.argv[1], "--all" in sys.argv
    oracle = SHARED / "tools" / ("xpu_oracle.py" if version == "intel" else "triton_oracle.py")
    faults = all_checked = all_undecided = 0
    for pack in PACKS:
        changed = checked = undecided = 0
        for files in inputs(version):
            with tempfile.TemporaryDirectory() as out, tempfile.TemporaryDirectory() as plain:
                subprocess.run([REWARP, "opt", *files, "--rules", pack, "--out-dir", out], check=True)
                subprocess.run([REWARP, "opt", *files, "--out-dir", plain], check=True)
                pairs = [(f, Path(out, f.name)) for f in files]
                pairs = [(f, new) for f, new in pairs if new.read_text() != Path(plain, f.name).read_text()]
                changed += len(pairs)
                if pairs:
                    verify = [sys.executable, oracle, "verify", *(new for _, new in pairs)]
                    faults += subprocess.run(verify, stdout=subprocess.DEVNULL, check=False).returncode != 0
                for old, new in pairs if everything else pairs[::20]:
                    done = subprocess.run([REWARP, "equiv", old, new], capture_output=True, text=True, check=False)
                    checked += 1
                    undecided += done.returncode == UNDECIDED
                    if done.returncode not in (0, UNDECIDED):
                        faults += 1
                        print(f"{pack} changes what {old} computes:\n{done.stdout}{done.stderr}")
        print(f"{version} {pack}: changes {changed} files; equiv ran on {checked}, {undecided} undecided")
        faults += version == "3.9" and changed == 0
        all_checked, all_undecided = all_checked + checked, all_undecided + undecided
    if all_checked == 0 or all_undecided > MAX_UNDECIDED_SHARE * all_checked:
        faults += 1
        print(f"{version}: only {all_checked - all_undecided} of {all_checked} outputs were shown to be the same")
    return int(faults > 0)


if __name__ == "__main__":
    raise SystemExit(main())
