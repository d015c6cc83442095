# Builds the addon for every target, packs them into one tarball, tries that on each, and drafts a release with it.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # napi's toolchain links against glibc 2.17, so the binary also loads on old systems.
          - { target: x86_64-unknown-linux-gnu, os: ubuntu-24.04, flags: --use-napi-cross }
          - { target: aarch64-unknown-linux-gnu, os: ubuntu-24.04, flags: --use-napi-cross }
          - { target: x86_64-unknown-linux-musl, os: ubuntu-24.04, flags: --cross-compile }
          - { target: aarch64-unknown-linux-musl, os: ubuntu-24.04, flags: --cross-compile }
          - { target: x86_64-apple-darwin, os: macos-15 }
          - { target: aarch64-apple-darwin, os: macos-15 }
          # With the C runtime linked in, Windows needs no redistributable.
          - { target: x86_64-pc-windows-msvc, os: windows-2025, rustflags: -C target-feature=+crt-static }
          - { target: aarch64-pc-windows-msvc, os: windows-2025, rustflags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: dtolnay/rust-toolchain@stable
        with:
          targets: ${{ matrix.target }}
      - name: Install Zig from its makers' package
        if: endsWith(matrix.target, 'musl')
        run: |
          python3 -m pip install --target "$RUNNER_TEMP/zig" ziglang==0.14.1
          echo "$RUNNER_TEMP/zig/ziglang" >>"$GITHUB_PATH"
      - run: npm ci --ignore-scripts
      - run: npm run build:addon -- --target ${{ matrix.target }} ${{ matrix.flags }}
        env:
          RUSTFLAGS: ${{ matrix.rustflags }}
      - uses: actions/upload-artifact@v7
        with:
          name: binary-${{ matrix.target }}
          path: dist/*.node
          if-no-files-found: error

  pack:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci --ignore-scripts
      - uses: actions/download-artifact@v8
        with:
          pattern: binary-*
          merge-multiple: true
          path: dist
      - uses: dtolnay/rust-toolchain@stable
        with:
          components: rust-src
      - run: npm run build:scripts && npm run build:web -- --build-std && npm run tarball
        env:
          RUSTC_BOOTSTRAP: 1
      - uses: actions/upload-artifact@v7
        with:
          name: tarball
          path: "*.tgz"
          if-no-files-found: error

  check:
    needs: pack
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2025, windows-11-arm]
    runs-on: ${{ matrix.os }}
    steps:
      # In a folder of its own, so that the package's name resolves to the tarball and not to the checkout.
      - uses: actions/checkout@v5
        with:
          path: source
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: actions/download-artifact@v8
        with:
          name: tarball
      - run: |
          echo '{ "private": true }' >package.json
          npm install ./*.tgz
          node source/scripts/check-installed.js
      - name: The same on musl
        if: runner.os == 'Linux'
        run: docker run --rm --volume "$PWD:/project" --workdir /project node:20-alpine node source/scripts/check-installed.js

  draft:
    if: github.ref_type == 'tag'
    needs: check
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: tarball
      - run: gh release create "$GITHUB_REF_NAME" ./*.tgz --draft --generate-notes --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
