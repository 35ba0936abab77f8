#!/usr/bin/env bash
# IREE's dialects and the IREE packs, against iree-opt and mlir-runner. `--all` takes no samples.
set -euo pipefail

"$PY39" tests/oracles/iree/round_trip.py "$@"
"$PY39" tests/oracles/iree/packs.py "$@"
