"""One reader for each carrier. `table` lists them in order, and `base` says what one is."""
