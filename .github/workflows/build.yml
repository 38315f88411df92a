name: Test and bundle

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # Qt's wheels lack the GNU licenses, and only Linux has them on its disk.
  license-texts:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/upload-artifact@v4
        with:
          name: license-texts
          path: /usr/share/common-licenses

  build:
    needs: license-texts
    strategy:
      fail-fast: false
      matrix:
        # A Linux bundle runs on systems no older than the one that built it.
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install system packages
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          python packaging/launch.py packages | xargs sudo apt-get install -y --no-install-recommends
      - name: Test and check
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Test
        if: runner.os != 'Linux'
        run: python packaging/launch.py test
      - uses: actions/download-artifact@v4
        with:
          name: license-texts
          path: build/license-texts
      - name: Bundle
        run: python packaging/launch.py bundle --gnu-texts build/license-texts
      - name: Try the bundle
        run: |
          program=dist/ml-playground/playground
          if [ "$RUNNER_OS" = macOS ]; then
            program="dist/ml-playground/ML Playground.app/Contents/MacOS/playground"
          fi
          "$program" run svm iris
          "$program" render gmm faithful -o build/gmm.png
          "$program" handout 4 -o build/trees.pdf
      - uses: actions/upload-artifact@v4
        with:
          name: ml-playground-${{ matrix.os }}
          path: dist/ml-playground-*
          if-no-files-found: error
