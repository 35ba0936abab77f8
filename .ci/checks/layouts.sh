#!/usr/bin/env bash
# Layouts and costs against Triton's recorded rows, and against new ones. `--all` draws many more.
set -euo pipefail
[ -d "$SHARED" ] || exit 77

if [[ ${1:-} == --all ]]; then rows=100 every=1; else rows=5 every=6; fi
oracles=tests/oracles/layouts
agree() { "$PY39" $oracles/agreement.py "$@"; }

agree bases "$SHARED"/layouts/{bases,dpas}.jsonl
agree conversions "$SHARED/layouts/lowering.jsonl"
agree times "$SHARED/layouts/h100.jsonl"
cargo run --quiet -p rewarp-nvidia --example calibrate -- "$SHARED/layouts/h100.jsonl" | tail -1
"$PYXPU" $oracles/intel_rows.py corpus | agree classes /dev/stdin
"$PYXPU" $oracles/intel_rows.py "$rows" 1 2> /dev/null | agree random-classes /dev/stdin

for target in cuda:{75,80,89,90,100,120} hip:gfx{90a,942,950,1100,1201,1250}; do
  "$PY39" $oracles/fresh_rows.py conversions "$target" "$rows" 1
done | agree conversions /dev/stdin
for target in cuda:90 hip:gfx942; do
  cargo run --quiet --example random_views -- "$target" $((rows + 23)) | "$PY39" $oracles/fit.py
done
"$PY39" $oracles/kernels.py 3.9/cuda-90 "$every"
