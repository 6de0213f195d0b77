"""Parses source listings, which show every line of a file, in any branch of an `#if`."""
