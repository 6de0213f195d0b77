# Checks a new tag, or a branch on demand, against the last release. Add it to .gitlab-ci.yml.
include-graph-release:
  image: python:3.12
  rules:
    - if: $CI_COMMIT_TAG
    - if: $CI_PIPELINE_SOURCE == "web"
  variables:
    # Where pip finds differ: a wheel, or a git+ URL.
    DIFFER_PACKAGE: ""
    RELEASE_TAGS: "*[0-9]*" # a glob
    GIT_DEPTH: "0"
  before_script:
    - pip install "${DIFFER_PACKAGE:?set it in this job}"
  script:
    - |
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
        echo "No earlier tag matches $RELEASE_TAGS, so nothing was checked."
        exit 0
      fi
      echo "The last release is $release."
      differ check src:. --against "src:git:$release" \
        --report junit=junit.xml --report html=differ.html
  artifacts:
    when: always
    paths: [differ.html]
    reports:
      junit: junit.xml
