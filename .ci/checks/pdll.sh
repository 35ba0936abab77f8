#!/usr/bin/env bash
# `.pdll` files against LLVM: the corpus and 25 generated rule sets, or 200 with `--all`.
# It needs MLIR's .td files, from libmlir-22-dev.
set -euo pipefail
[ -d "$SHARED" ] || exit 77

"$PY39" tests/oracles/pdll/differential.py "$@"
