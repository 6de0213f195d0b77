"""Finds the words of some code that could name something in another file."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from differ.cpp.scan.keywords import C_KEYWORDS

_BEFORE_A_MEMBER = (".", "->")
_LONGEST_CALL = 200  # tokens
_OF_COROUTINES = ("co_await", "co_return", "co_yield")


class Reference(NamedTuple):
    name: str
    qualifier: str | None = None  # the word before its `::`, which is empty for the global scope
    is_called: bool = False
    arguments: int | None = None  # of a call into `std`, where they can be counted


def references_in(tokens: Sequence[str]) -> tuple[set[Reference], set[str]]:
    """Returns those, and the words after a `.` or a `->`."""
    found: set[tuple[str, str | None, bool, int | None]] = set()
    members = set()
    texts = ["", "", *tokens, ""]
    for position, text in enumerate(texts):
        if not text.isidentifier() or text in C_KEYWORDS:
            continue
        before, is_called = texts[position - 1], texts[position + 1] == "("
        if before in _BEFORE_A_MEMBER:
            members.add(text)
        if before == "::" and (outer := texts[position - 2]) != ">":
            qualifier = outer if outer.isidentifier() and outer not in C_KEYWORDS else ""
            is_counted = is_called and qualifier == "std"
            found.add(
                (text, qualifier, is_called, _arguments(texts, position) if is_counted else None)
            )
        elif before not in (".", "::") and (before != "->" or _may_be_a_result(texts, position)):
            found.add((text, None, is_called, None))
    # The language needs these of the library, and the scanner does not say so.
    if any(word in tokens for word in _OF_COROUTINES):
        found.add(("coroutine_traits", "std", False, None))
    if "<=" in tokens and ("<=", ">") in pairwise(tokens):
        found.add(("strong_ordering", "std", False, None))
    return set(map(Reference._make, found)), members


def _may_be_a_result(texts: Sequence[str], position: int) -> bool:
    is_after_a_head = texts[position - 2] in (")", "const", "noexcept", "mutable", "]", "&")
    return is_after_a_head and texts[position + 1] != "("


def _arguments(texts: Sequence[str], name: int) -> int | None:
    depth, commas = 0, 0
    for length, text in enumerate(texts[name + 1 : name + _LONGEST_CALL]):
        depth += (text in ("(", "[", "{")) - (text in (")", "]", "}"))
        if depth == 0:
            return commas + (length > 1)
        if depth == 1 and text in ("<", "...", "__VA_ARGS__"):
            break
        commas += depth == 1 and text == ","
    return None
