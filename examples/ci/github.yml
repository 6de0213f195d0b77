name: include graph
on: pull_request
permissions:
  contents: read
  security-events: write
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Install Doxygen and differ
        env:
          DIFFER_PACKAGE: ${{ vars.DIFFER_PACKAGE }}
        run: sudo apt-get update && sudo apt-get install -y doxygen && pipx install "$DIFFER_PACKAGE"
      - run: doxygen
      - name: Check against snapshots/baseline.json
        run: >
          differ check --against baseline --format github
          --report markdown="$GITHUB_STEP_SUMMARY"
          --report sarif=differ.sarif --report html=differ.html
      - if: always() && hashFiles('differ.sarif') != ''
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: differ.sarif
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: include-graph
          path: differ.html
