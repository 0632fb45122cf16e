name: ci

on: [push, pull_request]

permissions:
  contents: read

jobs:
  stage:
    runs-on: ubuntu-latest
    # The formatter's and the linter's verdicts depend on their versions.
    container: debian:12
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        stage: [test, lint, demos, model, layout, matrix]
    steps:
      - uses: actions/checkout@v4
      - run: ci/all ${{ matrix.stage }}
