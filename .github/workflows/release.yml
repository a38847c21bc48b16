name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          # These build in a container of Ubuntu 22.04, so that the binary needs no newer glibc than 2.35.
          - { runner: ubuntu-24.04, container: "buildpack-deps:jammy", target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, container: "buildpack-deps:jammy", target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: x86_64-apple-darwin }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      - name: Check that the tag is the crate's version
        run: grep -qF "version = \"${GITHUB_REF_NAME#v}\"" <(sed -n '/^version = /p' Cargo.toml)
      - name: Install rustup, which the container lacks
        if: matrix.container
        run: |
          curl --proto '=https' --fail --silent --show-error https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          echo "$HOME/.cargo/bin" >>"$GITHUB_PATH"
      - run: rustup toolchain install 1.95 --profile minimal --target "$TARGET" --no-self-update
      - name: Install Python, which the container lacks
        if: matrix.container
        run: apt-get update -qq && apt-get install -qq python3-pip
      - if: ${{ !matrix.container }}
        uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python3 -m pip install 'maturin>=1.9,<2'
      - name: Build the binary, and the wheel that holds it
        run: python3 -m maturin build --release --all-features --target "$TARGET" --out dist
        env:
          RUSTUP_TOOLCHAIN: "1.95"
      - name: Check that the binary needs no newer glibc than 2.35
        if: matrix.container
        run: |
          newest=$({ objdump -T "target/$TARGET/release/lodemap" | grep -o 'GLIBC_[0-9.]*'; echo GLIBC_2.35; } | sort -V | tail -n 1)
          [ "$newest" = GLIBC_2.35 ]
      - run: bash action/package.sh "target/$TARGET/release" "$TARGET" dist
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - run: python3 packaging/assemble.py dist "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes --prerelease="$IS_CANDIDATE"
        env:
          # A release candidate, such as v1.2.0-rc.1, must not become the `latest` that the action downloads.
          IS_CANDIDATE: ${{ contains(github.ref_name, '-') }}
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
