"""Reads the value of a compiler's -D, in a configuration or on a command line."""

import re

_VALUE = re.compile(r"\s*((?!\d)[\w$]+(?:\([\w$\s,.]*\))?)\s*(?:=(.*))?", re.S)


def as_definition(value: str) -> str | None:
    """Returns `NAME` or `NAME=VALUE` as it would follow a `#define`, or None if it is neither."""
    match = _VALUE.fullmatch(value)
    return match and f"{match[1]} {'1' if match[2] is None else match[2]}"
