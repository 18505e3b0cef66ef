name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

jobs:
  notes:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: .ci/release-notes "$GITHUB_REF_NAME" >notes.md
      - uses: actions/upload-artifact@v4
        with:
          name: notes
          path: notes.md

  ci:
    needs: notes
    uses: ./.github/workflows/ci.yml

  archive:
    needs: notes
    strategy:
      matrix:
        # A Linux binary needs the glibc that it was built with, or a later one.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-15]
    runs-on: ${{ matrix.runner }}
    env:
      RUSTUP_TOOLCHAIN: "1.95"
      CARGO_PROFILE_RELEASE_STRIP: symbols
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo build --release --locked
      - run: .ci/archive target/release/kubesift dist
      - uses: actions/upload-artifact@v4
        with:
          name: archive-${{ matrix.runner }}
          path: dist

  release:
    needs: [ci, archive]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: helm package operator/chart --destination dist
      - run: sha256sum kubesift-* >SHA256SUMS
        working-directory: dist
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file dist/notes.md dist/kubesift-* dist/SHA256SUMS

  # Last, because a published crate cannot be taken back.
  crates:
    needs: release
    runs-on: ubuntu-24.04
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      # The verifying build runs dependencies' build scripts, which are not to see the token.
      - run: cargo package --locked
      - run: cargo publish --locked --no-verify
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
