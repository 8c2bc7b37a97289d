name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  checks:
    runs-on: ubuntu-22.04  # Later images have no Python 3.7.
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # One step installs from this clone's git URL.
      - uses: actions/setup-python@v5
        with:
          python-version: |
            3.7
            3.9
            3.12
      - run: bash .ci/run
        env:
          LEXSCORE_WITHOUT_DATA: 1
