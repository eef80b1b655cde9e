# Builds the archives and the wheels. For a tag such as v1.2.3, it also drafts a release with them.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # `cargo binstall` and the files of `init --ci` find a release by these two facts of Cargo.toml.
  names:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Check that Cargo.toml names this version and this repository
        if: github.ref_type == 'tag'
        run: |
          for line in "version = \"${GITHUB_REF_NAME#v}\"" "repository = \"$GITHUB_SERVER_URL/$GITHUB_REPOSITORY\""; do
            grep --fixed-strings --line-regexp "$line" Cargo.toml || {
              echo "::error file=Cargo.toml::[package] must have the line: $line"
              exit 1
            }
          done

  build:
    needs: names
    strategy:
      matrix:
        # Each builds for itself, so that it can run what it has built.
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      RUSTUP_TOOLCHAIN: 1.95.0
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
        with:
          version: 0.14.0
          enable-cache: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: scripts/package dist
      - name: Install the archive and the wheel, and run the demo of each
        run: scripts/test-install dist
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.runner }}
          path: dist
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: sha256sum --check -- *.sha256
      - name: Draft the release, for a person to publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "CHANGELOG.md says what has changed." ./*
