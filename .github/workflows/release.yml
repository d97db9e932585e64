name: Release

on:
  push:
    tags: ["v*"]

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
          # The oldest image, so that the binary asks for an old glibc.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: windows-2022, target: x86_64-pc-windows-msvc, suffix: .exe }
          - { os: macos-14, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      NAME: butai-${{ github.ref_name }}-${{ matrix.target }}
      PROGRAM: target/release/butai${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo build --release --locked -p butai
      - run: '"$PROGRAM" demo'
      - name: Archive
        run: |
          mkdir "$NAME" dist
          cp -R "$PROGRAM" README.md LICENSE-* docs "$NAME"
          if [[ $RUNNER_OS == Windows ]]; then 7z a "dist/$NAME.zip" "$NAME"; else tar czf "dist/$NAME.tar.gz" "$NAME"; fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  draft:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum butai-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes butai-* SHA256SUMS
