name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: gcc:16
      # ThreadSanitizer disables address space randomisation, which the default seccomp profile forbids.
      options: --security-opt seccomp=unconfined
    steps:
      - uses: actions/checkout@v7
      - run: git config --global --add safe.directory '*'
      - uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: micromamba create --yes --prefix /opt/cmake --channel conda-forge cmake=4.4
      - run: echo /opt/cmake/bin >> "$GITHUB_PATH"
      - run: bash .ci/run
