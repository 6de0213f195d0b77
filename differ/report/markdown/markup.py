"""Keeps text from the input as text in Markdown, and a report within a comment's size."""

import re
from collections.abc import Sequence

from differ.wording import count, printable

COMMENT_LIMIT = 65_000  # GitHub refuses a comment of more than 65,536 characters
_SPECIAL = re.compile(r"[\\`*_\[\]<>|&~#@$]")


def code(text: str) -> str:
    """A code span, fenced by more backticks than the text holds. Not for table cells."""
    text = printable(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if len(fence) > 1 else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def prose(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", printable(text))


def document(lines: Sequence[str], limit: int | None = COMMENT_LIMIT) -> str:
    """The lines as one text, cut at a line's end if need be, saying how much is left out."""
    size = 0
    for number, line in enumerate(lines):
        size += len(line.encode()) + 1
        if limit is not None and size > limit:
            left_out = count(len(lines) - number, "more line")
            lines = [*lines[:number], "", f"_{left_out} left out; `--all` prints everything._"]
            break
    return "\n".join(lines) + "\n"
