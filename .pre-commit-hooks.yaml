- id: differ
  name: differ
  description: Fails a commit whose includes break a rule, such as by a new cycle.
  language: python
  entry: differ check src:git:@staged --against src:git:HEAD
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
