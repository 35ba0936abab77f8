"""Rewrite rules for GPU compilers' IR. `rewarp.triton` runs them inside Triton and torch.compile."""

from rewarp._command import RewarpError, opt

__all__ = ["RewarpError", "opt"]
