"""Tunes launches that were recorded earlier, and writes the file that `install(tuned=...)` takes.

python tune_records.py --out tuned.json RECORDS.jsonl.xz...
"""

from __future__ import annotations

import sys
import time
from pathlib import Path

from rewarp.triton._tune import command

if __name__ == "__main__":
    parser = command.parser_for("tune_records.py", "Picks the rules of recorded kernels by measurement.")
    parser.add_argument("records", nargs="+", type=Path, help="JSON lines, which may be compressed with xz")
    args, began = parser.parse_args(), time.monotonic()
    status = command.tune(args, lambda: args.records)
    print(f"Tuning took {time.monotonic() - began:.0f} s.")
    sys.exit(status)
