"""What `tune` tells its user."""

from __future__ import annotations

import math
import re
import statistics
import sys
from collections.abc import Sequence
from pathlib import Path

from rewarp.triton._tune.launches import Kernel
from rewarp.triton._tune.search import Candidate, Miscompile
from rewarp.triton._tuned import Entry

_ERASE_LINE = "\r\x1b[K"


def note(text: str) -> None:
    print(_ERASE_LINE * sys.stderr.isatty() + f"rewarp: {text}", file=sys.stderr, flush=True)


def progress(text: str, lasting: bool = True) -> None:
    """A terminal shows only the latest. A log gets those that are `lasting`."""
    if sys.stderr.isatty():
        print(_ERASE_LINE + text[:100], end="", file=sys.stderr, flush=True)
    elif lasting:
        print(text, file=sys.stderr, flush=True)


def miscompile(kernel: Kernel, found: Miscompile, out: Path) -> None:
    name = re.sub(
        r"[^\w=.-]+", "_", f"{kernel.name[:80]}-{kernel.key[:8]}-{str(found.candidate)[:120]}", flags=re.ASCII
    )
    folder = out.with_suffix(".miscompiles") / name
    folder.mkdir(parents=True, exist_ok=True)
    files = {"kernel.ttir": kernel.ttir, "stock.ttgir": found.stock.ttgir, "candidate.ttgir": found.binary.ttgir}
    for file, text in files.items():
        (folder / file).write_text(text, encoding="utf-8")
    note(f"likely miscompile of {kernel.name} with {found.candidate}: {found.how}; its IR is in {folder}")


def table(entries: Sequence[Entry]) -> str:
    entries = [entry for entry in entries if entry.stock_us > 0 and entry.tuned_us > 0]
    if not entries:
        return "No kernel was tuned."
    before, after = math.fsum(entry.stock_us for entry in entries), math.fsum(entry.tuned_us for entry in entries)

    def row(stock: float, tuned: float, text: str) -> str:
        return f"{stock:11.1f} {tuned:11.1f} {tuned / stock:6.3f} {stock / before:7.1%}  {text}"

    def winner(entry: Entry) -> Candidate:
        return Candidate(tuple(entry.options.items()) if entry.rules else None, entry.num_warps)

    ordered = sorted(entries, key=lambda entry: -entry.stock_us)
    mean = statistics.geometric_mean(entry.tuned_us / entry.stock_us for entry in entries)
    return "\n".join(
        [
            f"{'before, us':>11} {'after, us':>11} {'ratio':>6} {'share':>7}  kernel: what won",
            *(row(entry.stock_us, entry.tuned_us, f"{entry.name}: {winner(entry)}") for entry in ordered),
            row(before, after, f"total of {len(entries)}; the geometric mean of their ratios is {mean:.3f}"),
        ]
    )
