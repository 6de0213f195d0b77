# Checks a new tag, or a branch on demand, against the last release. Save it in .github/workflows/.
name: include graph since the last release
on:
  push:
    tags: ["**"]
  workflow_dispatch:
env:
  # Where pip finds differ: a wheel, or a git+ URL.
  DIFFER_PACKAGE: ""
  RELEASE_TAGS: "*[0-9]*" # a glob
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - name: Install differ
        run: pipx install "${DIFFER_PACKAGE:?set it at the top of this workflow}"
      - name: Check against the last release
        run: |
          # A shallow clone would pass for a project with no release.
          if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
            git fetch --quiet --unshallow --tags origin
          fi
          # The releases, but for this commit's own and later ones, and for pre-releases.
          releases() {
            git tag --list "$RELEASE_TAGS" --no-contains HEAD --sort=version:refname "$@" |
              sed -E '/[0-9][-._]?(rc|alpha|beta|pre|dev)|nightly|snapshot/Id'
          }
          # The nearest in the history; or the highest, where they are tagged on branches of their own.
          release=$(releases --merged HEAD | sed 's/^/--match=/' | xargs -r git describe --tags --abbrev=0)
          release=${release:-$(releases | tail -n 1)}
          if [ -z "$release" ]; then
            echo "::notice::No earlier tag matches $RELEASE_TAGS, so nothing was checked."
            exit 0
          fi
          echo "The last release is $release."
          differ check src:. --against "src:git:$release" --format github \
            --report markdown="$GITHUB_STEP_SUMMARY" --report html=differ.html
      - if: ${{ !cancelled() && hashFiles('differ.html') != '' }}
        uses: actions/upload-artifact@v7
        with:
          name: include-graph
          path: differ.html
