#!/usr/bin/env bash
# The Triton packs against Triton. `--all` runs `equiv` on every output, and scores every folder.
set -euo pipefail
[ -d "$SHARED" ] || exit 77

"$PY39" tests/oracles/triton/packs.py 3.9 "$@"
"$PY36" tests/oracles/triton/packs.py 3.6 "$@"
"$PYXPU" tests/oracles/triton/packs.py intel "$@"
"$PY39" tests/oracles/triton/upstream.py
"$PY39" benches/layout_scores.py 3.9/cuda-90
if [ "${1:-}" = --all ]; then
  "$PY39" benches/layout_scores.py 3.9/hip-gfx942
  "$PY36" benches/layout_scores.py 3.6/cuda-90
fi
