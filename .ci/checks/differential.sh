#!/usr/bin/env bash
# Random kernels through the real Triton with `triton/fast`, and the kernels that once broke. `--all` draws 2,000 for
# each release and target.
set -euo pipefail

# The package, with the command that has been built.
site=$(mktemp -d)
trap 'rm -rf "$site"' EXIT
mkdir "$site"/{bin,rewarp-0.dist-info}
cp -r python/rewarp "$site"
cp "$REWARP" "$site/bin/rewarp"
printf 'Name: rewarp\nVersion: 0\n' > "$site/rewarp-0.dist-info/METADATA"
export PYTHONPATH=$site TRITON_DEFAULT_FP_FUSION=1

count=40 pythons=("$PY36" "$PY39") first=1000
[ "${1:-}" != --all ] || count=2000 pythons=("$PY36" "$PY37" "$PY38" "$PY39")
draw() {
  "$1" tests/oracles/differential/run.py "${@:2}" --count $count --first $first --steps 5 --elements 1024
  first=$((first + 2000))
}
for python in "${pythons[@]}"; do draw "$python" simulate cuda:80 cuda:89; done
for target in gfx942 gfx950 gfx1201; do draw "$PY39" lower hip:$target; done

[ -d "$SHARED" ] || exit 77
for python in "$PY36" "$PY39"; do "$python" tests/oracles/differential/known_faults.py; done
