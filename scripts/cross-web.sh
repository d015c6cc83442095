#!/usr/bin/env bash
# Builds the page of `cpuprof viewer` where the machine's Rust has no wasm32 target. Usage: npm run build:web:cross
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/cross-tools.sh

use_cross_rust
node scripts/build-web.js --build-std
