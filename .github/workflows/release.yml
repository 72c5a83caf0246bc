name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        # `.ci/dist all` builds the first four on one machine. Here each is built where it can run.
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, tries: archive uv pipx }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, tries: archive uv pipx }
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl, tries: musl }
          - { runner: macos-15, target: aarch64-apple-darwin, tries: archive uv pipx }
          - { runner: macos-15-intel, target: x86_64-apple-darwin, tries: archive uv pipx }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag is the version
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: rustup default stable && rustup update stable
      - name: Allow the empty root in which the static program is tried
        if: matrix.tries == 'musl'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/dist ${{ matrix.target }} && .ci/test-install ${{ matrix.tries }}
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.target }}
          path: target/dist/

  draft:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" dist/*
        env:
          GH_TOKEN: ${{ github.token }}
