#!/usr/bin/env bash
# The faults that fuzzing found in MLIR and Triton, each shown without our interpreter. `--all` adds the Tritons between.
set -euo pipefail

"$PY39" tests/upstream/confirm_mlir.py

pythons=("$PY36" "$PY39")
[ "${1:-}" != --all ] || pythons+=("$PY37" "$PY38")
for python in "${pythons[@]}"; do
  "$python" tests/upstream/confirm_triton.py
  "$python" tests/upstream/confirm_triton_failures.py
done
