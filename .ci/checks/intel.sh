#!/usr/bin/env bash
# intel/reduction against Intel's pass. `--all` takes every kernel, and draws more layouts.
set -euo pipefail
[ -d "$SHARED" ] || exit 77

if [[ ${1:-} == --all ]]; then count=12 every=1; else count=2 every=7; fi
"$PYXPU" tests/oracles/intel/reduction.py "$every" "$count"
