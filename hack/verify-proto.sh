#!/usr/bin/env bash
# Fails, with a diff, if the code in protos/rust is stale.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
exec cargo run --quiet -- generate --check "$@"
