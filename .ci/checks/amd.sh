#!/usr/bin/env bash
# The AMD packs against Triton's accelerate-matmul. `--all` lowers every kernel, and draws more dots.
set -euo pipefail
[ -d "$SHARED" ] || exit 77

if [[ ${1:-} == --all ]]; then count=700 every=1; else count=40 every=22; fi
compare() { "$PY39" tests/oracles/amd/matmul.py "$@"; }

compare corpus
compare upstream
compare chains
compare random "$count"
compare lower "$every"
