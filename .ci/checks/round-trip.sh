#!/usr/bin/env bash
# Triton and MLIR read our output as they read the input. `--all` takes no samples.
set -euo pipefail

mlir() { mlir-opt --allow-unregistered-dialect "$@"; }
diff <(mlir tests/ir/core.mlir) <("$REWARP" opt --generic tests/ir/core.mlir | mlir)
diff <(mlir tests/ir/core.mlir) <(mlir --mlir-print-op-generic tests/ir/core.mlir | "$REWARP" opt | mlir)

[ -d "$SHARED" ] || exit 77
"$PY39" tests/oracles/ir/round_trip.py 3.9 "$@"
"$PY36" tests/oracles/ir/round_trip.py 3.6 "$@"
"$PYXPU" tests/oracles/ir/round_trip.py xpu "$@"
