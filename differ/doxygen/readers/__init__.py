"""One reader for each carrier. `table` lists them in order, and `base` says what one is."""

# Patterns here repeat atomic groups, `(?>...)*+`: before 3.11.5, Python gets `(?:...)*+` wrong.
