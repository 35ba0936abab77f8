#!/usr/bin/env bash
# The shared memory that `rewarp cost` gives, against Triton's. `--all` compiles more kernels for each target.
set -euo pipefail
[ -d "$SHARED" ] || exit 77

if [[ ${1:-} == --all ]]; then every=1; else every=12; fi
compare=tests/oracles/layouts/shared_memory.py

"$PY39" $compare recorded
for python in "$PY36" "$PY39"; do
  "$python" $compare compiled $every cuda:{75,86,89,103,120}
  "$python" $compare compiled $every hip:gfx{942,1151,1200,1201,1250}
done
