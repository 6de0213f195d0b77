"""Small pieces of English that messages and reports share."""

import re
from collections.abc import Iterable, Sequence

# Control characters, direction overrides and lone surrogates: all that could forge or break a line.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class Verbatim(str):
    """Text from a user's file, whose bytes that are not UTF-8 must be written as they were."""


def encoded(text: str, encoding: str = "utf-8") -> bytes:
    return text.encode(
        encoding, "surrogateescape" if isinstance(text, Verbatim) else "backslashreplace"
    )


def printable(text: str) -> str:
    """Returns text from the input with each character that is not text written as its escape."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def count(number: int, singular: str, plural: str | None = None) -> str:
    """Returns the number with its noun, as in "1,200 files"."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def some(items: Sequence[str], limit: int | None) -> str:
    """Returns the first items, and how many more there are."""
    if limit is None or len(items) <= limit + 1:
        return ", ".join(items)
    return f"{', '.join(items[:limit])} and {len(items) - limit:,} more"


def suggest(word: str, choices: Iterable[str]) -> str:
    """Returns the nearest valid spelling as a question, or else the list of choices."""
    from difflib import get_close_matches

    choices = list(choices)
    nearest = get_close_matches(word.lower(), choices, n=1)
    return f'did you mean "{nearest[0]}"?' if nearest else f"choose from {', '.join(choices)}"
