# Sourced by the scripts that compile for other platforms. It installs their tools in CPUPROF_CROSS_TOOLS, once.
# The tools come from conda-forge and PyPI, so they leave the machine's own Rust alone and need no rustup.

tools=${CPUPROF_CROSS_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/cpuprof-cross}
rust_version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)

# Usage: conda_install FOLDER [ARGUMENT]... A folder that an interrupted install left is replaced.
conda_install() {
  local folder=$tools/$1
  shift
  [ -e "$folder/installed" ] && return
  if ! command -v micromamba >/dev/null; then
    echo "$0 needs micromamba, to install its tools from conda-forge." >&2
    exit 1
  fi
  rm -rf "$folder"
  micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@"
  touch "$folder/installed"
}

# conda-forge has no standard library for most of the targets, so Cargo compiles it from source with `-Zbuild-std`.
# RUSTC_BOOTSTRAP lets a stable Rust take that flag.
use_cross_rust() {
  conda_install "rust-$rust_version" --no-deps "rust=$rust_version" "rust-src=$rust_version" \
    "rust-std-x86_64-unknown-linux-gnu=$rust_version" "rust-std-x86_64-pc-windows-msvc=$rust_version"
  export PATH=$tools/rust-$rust_version/bin:$PATH RUSTC_BOOTSTRAP=1 CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}/cross
}

# Zig links for every target, and against any version of glibc.
use_zig() {
  conda_install zig-0.15 zig=0.15.2
  [ -x "$tools/zigbuild/bin/cargo-zigbuild" ] ||
    python3 -m pip install --quiet --no-deps --target "$tools/zigbuild" cargo-zigbuild==0.24.0
  export PATH=$PATH:$tools/zigbuild/bin CARGO_ZIGBUILD_ZIG_PATH=$tools/zig-0.15/bin/zig
}
