name: Build and test the apps

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  app:
    strategy:
      fail-fast: false
      matrix:
        # The Linux app runs wherever the C library is no older than the one that built it.
        system: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"

      - name: Install Qt's libraries and the fonts
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          cd scripts
          sudo python3 -c "import bootstrap as b; b.install_system_packages(b.missing_packages())"
      - name: Install the fonts and NSIS
        if: runner.os == 'Windows'
        run: choco install --yes inter jetbrainsmono nsis
      - name: Install the fonts
        if: runner.os == 'macOS'
        run: brew install --cask font-inter font-jetbrains-mono

      - name: Build the app
        run: python scripts/bundle.py
      - name: Run the tests, also those of the app
        run: python scripts/test.py
        env:
          BPE_VIZ_APP: dist/bpe-viz
          BPE_VIZ_EXAMPLES: "40"

      - uses: actions/upload-artifact@v4
        with:
          name: bpe-viz-${{ runner.os }}
          path: dist/bpe-viz-*
