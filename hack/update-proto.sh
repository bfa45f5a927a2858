#!/usr/bin/env bash
# Regenerates the code in protos/rust.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
exec cargo run --quiet -- generate "$@"
