"""One module a format, over typed results."""
