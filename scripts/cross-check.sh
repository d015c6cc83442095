#!/usr/bin/env bash
# Type-checks the Rust for Windows, macOS and ARM, on Linux x64. Usage: npm run check:cross
# Two targets reach the code that Linux x64 does not compile: one is Windows, and the other is both macOS and ARM.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/cross-tools.sh

use_cross_rust
# The macros and build scripts are compiled once for both, and for `npm run build:cross`.
check() { cargo check --locked --release --lib "$@"; }
check --target x86_64-pc-windows-msvc
check --target aarch64-apple-darwin -Zbuild-std
