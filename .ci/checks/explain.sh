#!/usr/bin/env bash
# `explain --at` on each conversion that `triton/layouts` leaves. `--all` overrules each one, not one in each kernel.
set -euo pipefail
[ -d "$SHARED" ] || exit 77

"$PY39" tests/oracles/triton/explain.py "$@"
