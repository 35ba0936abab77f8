#!/usr/bin/env bash
# Builds the wheel, installs it in a fresh environment, and compiles kernels through it with each Triton.
# `--all` adds the Tritons between, the oldest and newest PyTorch, and installing from the Git URL.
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

# Runs the tests with the packages of another Python.
test_with() {
  local packages
  packages=$("$1" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
  PYTHONPATH=$packages "$work/bin/pytest" --quiet -p no:cacheprovider "${@:2}"
}

test_with "$PY36"
test_with "$PY39"

if [ "${1:-}" = --all ]; then
  test_with "$PY37"
  test_with "$PY38"

  # Each brings the Triton that it is built for.
  for version in 2.11.0 2.16.0; do
    environment=$(dirname "$PY39")/../../torch$version
    python3 -m venv "$environment"
    "$environment/bin/pip" install --quiet --no-compile "torch==$version" numpy
    test_with "$environment/bin/python" python/tests/test_inductor.py
  done

  # The two ways to install with no checkout. Each is a build of its own.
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
