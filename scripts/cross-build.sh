#!/usr/bin/env bash
# Builds the addon for other platforms into dist/, on Linux x64, so that `npm run tarball` packs them all.
# Usage: npm run build:cross -- [PLATFORM]...
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/cross-tools.sh

platforms=("$@")
[ $# -gt 0 ] || platforms=(linux-{x64,arm64}-{gnu,musl} darwin-{x64,arm64} win32-{x64,arm64}-msvc)

use_cross_rust
use_zig

# On a MinGW target napi's build scripts insist on a libnode to link, though the addon looks up Node's functions when
# it loads. An empty one serves.
export LIBNODE_PATH=$tools/empty-libnode
if [ ! -e "$LIBNODE_PATH/libnode.dll" ]; then
  mkdir -p "$LIBNODE_PATH"
  printf '!<arch>\n' >"$LIBNODE_PATH/libnode.a"
  touch "$LIBNODE_PATH/libnode.dll"
fi

# Without this list, Zig exports every symbol from a DLL, which can be more than the format allows.
printf 'EXPORTS\nnapi_register_module_v1\n' >"$tools/addon.def"

mkdir -p dist
for platform in "${platforms[@]}"; do
  arch=x86_64 glibc='' flags='' link=()
  [[ $platform == *-arm64* ]] && arch=aarch64
  case $platform in
    # Node 20 itself needs glibc 2.28.
    linux-x64-gnu | linux-arm64-gnu) target=$arch-unknown-linux-gnu glibc=.2.28 library=libcpuprof.so ;;
    linux-x64-musl | linux-arm64-musl) target=$arch-unknown-linux-musl flags=-Ctarget-feature=-crt-static library=libcpuprof.so ;;
    darwin-x64 | darwin-arm64) target=$arch-apple-darwin library=libcpuprof.dylib ;;
    # MSVC's libraries may not be passed on. Only C functions cross to Node, so a MinGW build takes the same name.
    win32-x64-msvc | win32-arm64-msvc) target=$arch-pc-windows-gnullvm library=cpuprof.dll link=("-Clink-arg=$tools/addon.def") ;;
    *)
      echo "There is no platform $platform. docs/install.md lists them." >&2
      exit 2
      ;;
  esac
  RUSTFLAGS=$flags cargo-zigbuild rustc --locked --release --lib -Zbuild-std --target "$target$glibc" -- "${link[@]}"
  # A running process may have the old binary mapped, so it is unlinked and not overwritten.
  cp --remove-destination "$CARGO_TARGET_DIR/$target/release/$library" "dist/cpuprof.$platform.node"
  echo "dist/cpuprof.$platform.node"
done
