#!/usr/bin/env bash
# The page that `explain --html` writes, in headless Chromium.
set -euo pipefail

"$PY39" tests/oracles/page/check.py
