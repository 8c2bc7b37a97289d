name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  checks:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0  # One step installs from this clone's git URL.
      - uses: actions/setup-python@v7
        with:
          python-version: |
            3.9
            3.11
            3.12
      - name: Python 3.7, which setup-python lacks on this image
        run: |
          "$CONDA/bin/conda" create -q -y -p "$RUNNER_TEMP/old" --override-channels -c conda-forge python=3.7
          sudo ln -s "$RUNNER_TEMP/old/bin/python3.7" /usr/local/bin/
      - run: bash .ci/run
        env:
          LEXSCORE_WITHOUT_DATA: 1
  participants:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: '3.12'
      - run: python -m pip install .
      - run: bash .ci/installed participant
        shell: bash
