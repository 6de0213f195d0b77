# Checks each merge request against its merge base. Add it to .gitlab-ci.yml.

# Without this, a merge request's pipeline would have this job alone, and pass without the others.
# If you have a `workflow` already, keep that, and see that it has the first rule.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # No second pipeline for the same push. A protected branch keeps its own, to deploy from.
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS && $CI_COMMIT_REF_PROTECTED != "true"
      when: never
    - when: always

include-graph:
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    # Where pip finds differ: a wheel, or a git+ URL. Forks get no project variables.
    DIFFER_PACKAGE: ""
    GIT_DEPTH: "0"
  before_script:
    - pip install "${DIFFER_PACKAGE:?set it in this job}"
  script:
    - |
      # Only a pipeline on the merged result has the first; it holds the target's newer commits.
      base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
      # A project's own GIT_DEPTH overrides this job's.
      git cat-file -e "$base" || git fetch --quiet --depth=1 origin "$base"
      differ check src:. --against "src:git:$(git rev-parse --short "$base")" \
        --report gitlab=code-quality.json --report junit=junit.xml --report html=differ.html
  artifacts:
    when: always
    paths: [differ.html]
    reports:
      codequality: code-quality.json
      junit: junit.xml

# A merge request shows Code Quality only if its target has a report to compare with.
include-graph-target:
  image: python:3.12
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_STRATEGY: none
  script:
    - echo '[]' > code-quality.json
  artifacts:
    reports:
      codequality: code-quality.json
