#!/usr/bin/env bash
# Verifies every shipped pack, seeded, and checks `verify` itself: on rules that are known to be wrong or right,
# and its programs against the real compilers. `--all` takes the default numbers of programs, and fuzzes too.
set -euo pipefail

cases=(--cases 20)
[ "${1:-}" != --all ] || cases=()
for file in rules/*/*.rw; do
  case $file in rules/dialects/* | rules/lib/* | rules/tiling/* | *.test.rw) continue ;; esac
  # Its parts are each checked.
  [ "$file" != rules/triton/fast.rw ] || [ "${1:-}" = --all ] || continue
  pack=${file#rules/}
  pack=${pack%.rw}
  report=$("$REWARP" verify --rules "$pack" --seed 1 "${cases[@]}") || { echo "$report"; exit 1; }
  echo "$pack: ${report##*$'\n'}"
  [ "${1:-}" != --all ] || "$REWARP" fuzz --rules "$pack" --seed 1 --seconds 20
done

"$PY39" tests/oracles/verify/verdicts.py "$@"
"$PY39" tests/oracles/verify/valid_programs.py "$@"
