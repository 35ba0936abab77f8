"""What to run on each shape of input that the corpus's `make_shapes.py` writes."""

from __future__ import annotations

# By a shape's name, or by the start of it: rewarp's arguments, and the smaller size.
JOBS = {
    "tt_nest": ("opt -r triton/layouts", 20),
    "tt_layouts": ("opt -r triton/layouts", 50),
    "tt_": ("opt -r triton/layouts", 200),
    "amd_": ("opt -r amd/matmul", 500),
    "intel_": ("opt -r intel/reduction", 200),
    "lin_": ("opt -r iree/tile-level --set level=thread", 200),
    "add2d": ("opt -r iree/tile-large", 1024),
    "matmul2d": ("opt -r iree/tile-large", 1024),
    "aligned": ("opt -r aligned.rw", 5000),
    "dump_errors": ("opt -r arith/simplify", 200),
    "rw_tests": ("test", 1000),
    "rw_": ("check", 1000),
    "": ("opt -r arith/simplify", 5000),
}


def shape_job(shape: str) -> tuple[str, int]:
    return next(job for start, job in JOBS.items() if shape.startswith(start))
