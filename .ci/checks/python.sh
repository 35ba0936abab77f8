#!/usr/bin/env bash
# Builds the wheel, installs it in a fresh environment, and compiles kernels through it with each Triton.
# `--all` also installs from the Git URL.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
python3 -m venv "$work"
"$work/bin/pip" install --quiet --no-compile maturin mypy pytest ruff

"$work/bin/ruff" check --quiet python benches/gpu
"$work/bin/ruff" format --quiet --check python benches/gpu
"$work/bin/mypy" --cache-dir "$work/mypy"

"$work/bin/maturin" build --quiet --release --locked --out "$work/dist"
"$work/bin/pip" install --quiet --no-index "$work"/dist/*.whl

for python in "$PY36" "$PY39"; do
  packages=$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
  PYTHONPATH=$packages "$work/bin/pytest" --quiet -p no:cacheprovider
done

# The two ways to install with no checkout. Each is a build of its own.
if [ "${1:-}" = --all ]; then
  url=file://$PWD
  python3 -m venv "$work/pip"
  "$work/pip/bin/pip" install --quiet "git+$url"
  cargo install --quiet --locked --git "$url" rewarp --root "$work/cargo"
  cp examples/transpose.ttgir "$work"
  cd "$work"
  for command in bin/rewarp pip/bin/rewarp cargo/bin/rewarp; do
    "$command" opt transpose.ttgir --rules triton/layouts -o after.ttgir
    [ "$(grep -c convert_layout after.ttgir)" -lt "$(grep -c convert_layout transpose.ttgir)" ]
  done
fi
