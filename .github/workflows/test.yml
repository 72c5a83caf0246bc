name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        parts: [lint macos, test, agents, install]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - name: Install system packages
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap fish mandoc original-awk ripgrep shellcheck socat zsh
          # The agents' tests run in a network namespace of their own.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: rustup default stable && rustup update stable
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.parts }}
          workspaces: |
            . -> target
            . -> target/macos
      # Stable Rust is given no macOS target, so the `macos` part checks with the oldest supported Rust.
      - run: .ci/run ${{ matrix.parts }}

  # This needs the internet, which `.ci/run` does not.
  advisories:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - run: . .ci/tools.sh && need cargo-deny 0.19.0 && cargo deny --locked check advisories

  macos:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup default stable && rustup update stable
      - uses: Swatinem/rust-cache@v2
      # With the system's own bash 3.2, awk and BSD tools.
      - run: .ci/dist && .ci/test-install
      - run: cargo test --locked --test cli caveman_prompts
      - name: Install the GNU tools that the other tests call
        run: |
          brew install bash coreutils findutils fish flock gnu-sed
          for package in coreutils findutils gnu-sed; do
            echo "$(brew --prefix "$package")/libexec/gnubin" >>"$GITHUB_PATH"
          done
      - run: cargo test --locked --no-fail-fast
