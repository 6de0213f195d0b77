# Checks each pull request against its merge base. Save it in .github/workflows/.
name: include graph
on: pull_request
env:
  # Where pip finds differ: a wheel, or a git+ URL. Forks get no repository variables.
  DIFFER_PACKAGE: ""
  # Set this to true in a private repository that has code scanning.
  CODE_SCANNING: ${{ !github.event.repository.private }}
permissions:
  contents: read
  actions: read # for the SARIF upload in a private repository
  security-events: write
defaults:
  run:
    shell: bash
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      # This is the pull request merged into its target, so the first parent is the base.
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2
      - name: Install differ
        run: pipx install "${DIFFER_PACKAGE:?set it at the top of this workflow}"
      - name: Check against the merge base
        run: |
          base=$(git rev-parse --verify --short "$GITHUB_SHA^1")
          differ check src:. --against "src:git:$base" --format github \
            --report markdown="$GITHUB_STEP_SUMMARY" --report sarif=differ.sarif --report html=differ.html
      - if: ${{ !cancelled() && env.CODE_SCANNING == 'true' && hashFiles('differ.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        continue-on-error: true # the verdict is the check's alone
        with:
          sarif_file: differ.sarif
      - if: ${{ !cancelled() && hashFiles('differ.html') != '' }}
        uses: actions/upload-artifact@v7
        with:
          name: include-graph
          path: differ.html
