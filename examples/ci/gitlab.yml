include-graph:
  image: python:3.12
  variables:
    GIT_DEPTH: "0"
  before_script:
    - apt-get update && apt-get install -y doxygen
    - pip install "$DIFFER_PACKAGE"
  script:
    # The baseline is the graph that was committed with the last tag.
    - doxygen
    - >
      differ check --against "git:$(git describe --tags --abbrev=0 HEAD^):snapshots/baseline.json"
      --report gitlab=code-quality.json --report junit=junit.xml --report html=differ.html
  artifacts:
    when: always
    paths: [differ.html]
    reports:
      codequality: code-quality.json
      junit: junit.xml
