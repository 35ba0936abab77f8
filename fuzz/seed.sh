#!/usr/bin/env bash
# Fills fuzz/corpus with small pieces of the project's own IR and rule files.
set -euo pipefail
cd "$(dirname "$0")"
mkdir -p corpus/ir corpus/rules

# Each function, after the aliases of its file.
find ../tests -name '*.mlir' -o -name '*.ttgir' | xargs awk '
  FNR == 1 { aliases = ""; close(out); out = "" }
  /^[#!].* = / { aliases = aliases $0 "\n"; next }
  /^ *(func|tt)\.func / { close(out); out = "corpus/ir/seed" ++count; printf "%s", aliases > out; match($0, /^ */); end = substr($0, 1, RLENGTH) "}" }
  out { print > out }
  out && $0 == end { close(out); out = "" }'

# Each paragraph.
find ../rules ../tests -name '*.rw' -o -name '*.pdll' | xargs awk -v RS= '
  { out = "corpus/rules/seed" ++count; print > out; close(out) }'
