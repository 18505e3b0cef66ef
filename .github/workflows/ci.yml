name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  run:
    runs-on: ubuntu-24.04
    # The oldest Rust that the crates allow, and root for the apt-get in .ci/install-tools.
    container: rust:1.95-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Complete the container
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          rustup component add clippy rustfmt
          apt-get update --quiet=2
          apt-get install --quiet=2 --yes --no-install-recommends python3-venv
      - run: .ci/run
