# Attaches the release files to a tag, as a draft release. It publishes to no registry.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    container: debian:12 # whose static libraries the build links
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: ./dev release
      - name: Check that the tag names this version
        run: test "$(build-release/cmake/killrate --version)" = "killrate ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  attach:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - name: Try the files in a bare root
        run: |
          sudo apt-get update
          sudo apt-get install -y debian-archive-keyring
          sudo env "PATH=$PATH" scripts/release/check.sh
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*
