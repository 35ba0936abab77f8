#!/usr/bin/env bash
# IREE's dialects and the IREE packs, against iree-opt and mlir-runner. `--all` takes no samples.
set -euo pipefail

"$PY39" tests/oracles/iree/round_trip.py "$@"

[ -d "$SHARED" ] || exit 77
"$PY39" tests/oracles/iree/packs.py "$@"
