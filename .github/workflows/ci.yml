name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install 1.95.0 --component clippy,rustfmt && rustup default 1.95.0
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run

  other-systems:
    strategy:
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - uses: Swatinem/rust-cache@v2
      - run: cargo run --locked -- generate --check
