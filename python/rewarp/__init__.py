"""Rewrite rules for GPU compilers' IR. `rewarp.triton` runs them inside Triton and torch.compile."""

from rewarp._analysis import Cost, LineCost, Verdict, cost, equiv, verify
from rewarp._command import RewarpError, opt

__all__ = ["Cost", "LineCost", "RewarpError", "Verdict", "cost", "equiv", "opt", "verify"]
