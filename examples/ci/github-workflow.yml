# Copy to .github/workflows/shakedown.yml, and set the two variables below.
name: Shakedown

on: [push, pull_request]

permissions:
  contents: read

env:
  # The folder with your .mlir files and their vectors.
  DESIGNS: designs
  # A checkout of Shakedown inside your repository, such as a submodule.
  SHAKEDOWN_SOURCE: third_party/shakedown
  SHAKEDOWN_CACHE: ${{ github.workspace }}/.shakedown-cache

jobs:
  check:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true

      - name: Install Verilator and Shakedown
        run: |
          sh "$SHAKEDOWN_SOURCE/scripts/install-tools.sh" verilator c++
          cargo install --locked --path "$SHAKEDOWN_SOURCE"

      - name: Keep compiled models between runs
        uses: actions/cache@v4
        with:
          path: ${{ env.SHAKEDOWN_CACHE }}
          key: shakedown-${{ matrix.shard }}-${{ github.sha }}
          restore-keys: shakedown-${{ matrix.shard }}-

      - name: Check
        run: >
          shakedown check "$DESIGNS" --junit junit.xml
          --shard ${{ matrix.shard }}/${{ strategy.job-total }}

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: junit-${{ matrix.shard }}
          path: junit.xml
