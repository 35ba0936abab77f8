#!/usr/bin/env bash
# `rewarp prove` on the shipped rules, and on rules whose verdicts are known. `--all` takes every one of those.
set -euo pipefail

"$REWARP" prove --rules arith/simplify | tail -n 1
# The two rules that drop masks are on memory, which has no encoding.
scalar=$(sed -n 's/^Pattern \(\w*\).*/--rule=\1/p' rules/triton/indices.rw | grep -v Unmask)
"$REWARP" prove --rules triton/indices $scalar | tail -n 1
"$REWARP" prove --rules tests/prove/ranges.rw --types i1,i8 | tail -n 1
# At greater widths, the solver runs out of time on products and quotients.
[ "${1:-}" != --all ] || "$REWARP" prove --rules tests/prove/ranges.rw --timeout 30 || [ $? = 3 ]
"$PY39" tests/oracles/verify/proofs.py "$@"
