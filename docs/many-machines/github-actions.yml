# A sweep in eight shards. Copy this to .github/workflows/ in a clone of Tabletop.
name: sweep
on: workflow_dispatch

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4, 5, 6, 7, 8]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - run: go install ./cmd/tabletop
      - run: tabletop sweep chaos --seeds 1..100000 --shard ${{ matrix.shard }}/8 --out out
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: out
          overwrite: true

  merge:
    needs: shard
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - run: go install ./cmd/tabletop
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
      - run: tabletop merge shards/* --out out
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: report
          path: out
          overwrite: true
