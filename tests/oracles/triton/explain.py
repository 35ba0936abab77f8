"""Asks why each conversion is left in the `3.9/cuda-90` corpus, and checks the answers by overruling them."""

from __future__ import annotations

import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

CORPUS = Path(os.environ["SHARED"], "corpus/triton/3.9/cuda-90")
PACK = ("--rules", "triton/layouts")
MOST_LINES = 60
# Of the overruled choices, this share has to change the total as it was said to. The total is added up op by op, and
# so lacks the prices that only a change has, such as that of new copies.
LEAST_AGREEING = 0.8


def rewarp(*arguments: str | Path, text: str = "") -> subprocess.CompletedProcess[str]:
    done = subprocess.run([os.environ["REWARP"], *arguments], input=text, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done


def total(ir: str) -> float:
    remarks = rewarp("opt", "--rules", Path(__file__).with_name("choice_price.rw"), text=ir).stderr
    return sum(map(float, re.findall(r"Remark: total (\S+)", remarks)))


def section(answer: str, value: str) -> str:
    """What an answer says about the conversion that gives this value."""
    parts = [part for part in answer.split("\n\n") if f"\n  {value} = ttg.convert_layout" in part]
    return "\n".join(parts)


def kind(reason: str) -> str:
    if "An alternative costs" in reason or "finds a way" in reason:
        return "priced"
    return "demanded" if re.search(r"; since |leaves it alone|required:", reason) else "unexplained"


def overrule(ir: str, line: int) -> tuple[float, float] | None:
    """For a conversion in the rules' own result: the extra price that is stated, and the one that comes about."""
    answer = rewarp("explain", *PACK, "--at", f"{line} ttg.convert_layout", text=ir).stdout
    stated = [float(ns.replace(",", "")) for ns in re.findall(r"An alternative costs (\S+) ns more", answer)]
    setting = re.search(r"To overrule it: --set '(.*)'", answer)
    if not stated or not setting:
        return None
    return min(stated), total(rewarp("opt", *PACK, "--set", setting[1], text=ir).stdout) - total(ir)


def main() -> None:
    kinds: Counter[str] = Counter()
    longest, trials = 0, []
    for path in sorted([*CORPUS.glob("*.coalesced.ttgir"), *CORPUS.glob("*.matmul.ttgir")]):
        result = rewarp("opt", path, *PACK).stdout
        listing = rewarp("explain", path, *PACK).stdout.partition("the flag that asks why:")[2]
        left = re.findall(r"^  (%\S+) .*: --at '(.*)'$", listing, re.MULTILINE)
        assert len(left) == result.count("ttg.convert_layout"), path
        for value, place in left:
            answer = rewarp("explain", path, *PACK, "--at", place).stdout
            longest = max(longest, answer.count("\n"))
            kinds[found := kind(section(answer, value))] += 1
            if found == "unexplained":
                print(f"no reason for {value} at {place} in {path.name}")

        if rewarp("opt", *PACK, text=result).stdout == result:
            lines = [number for number, line in enumerate(result.splitlines(), 1) if "ttg.convert_layout" in line]
            sample = lines if "--all" in sys.argv else lines[-1:]
            trials += [(path.name, line, *trial) for line in sample if (trial := overrule(result, line))]

    others = [trial for trial in trials if abs(trial[3] - trial[2]) > max(1, 0.01 * trial[2])]
    for name, line, stated, found_ns in others:
        print(f"line {line} of the result of {name}: {stated:,.0f} ns stated, {found_ns:,.0f} ns found")
    print(f"{kinds.total()} conversions left: {dict(kinds)}; the longest answer has {longest} lines")
    print(f"{len(trials) - len(others)} of {len(trials)} overruled choices change the total as stated")
    assert not kinds["unexplained"] and longest <= MOST_LINES
    assert trials and len(others) <= (1 - LEAST_AGREEING) * len(trials)


if __name__ == "__main__":
    main()
