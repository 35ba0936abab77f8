#!/usr/bin/env bash
# The interpreter against mlir-runner and Triton's, and `equiv` on the corpus. `--all` takes no samples.
set -euo pipefail

TRITON_DEFAULT_FP_FUSION=1 "$PY39" tests/oracles/equiv/triton_kernels.py

[ -d "$SHARED" ] || exit 77
"$PY39" tests/oracles/equiv/scalar_programs.py "$@"
"$PY39" tests/oracles/equiv/iree_cases.py "$@"
"$PY39" tests/oracles/equiv/corpus_kernels.py "$@"
"$PY39" tests/oracles/equiv/corpus_passes.py "$@"
