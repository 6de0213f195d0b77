"""What the forms of a listing have in common: lines that can be found, and their text.

Listings are most of an output, so only the few lines that matter are ever decoded.
"""

import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

from differ.cpp.lexer import lines_of_code, without_comments
from differ.doxygen import charset
from differ.doxygen.names import key_of

# Where a line starts and ends in the markup, and its own markup without its number.
Line = tuple[int, int, bytes]

_HIGHLIGHT = re.compile(rb"""class=["']?(?:preprocessor|keyword|comment)\w*["']?>""")
_IN_STRING = re.compile(rb"""class=["']?stringliteral["']?>(?:\s|<sp/>)*+[#a-z]""", re.I)
_ATTRIBUTES = rb"[^<>]*(?:<(?!a\s)[^<>]*)*"  # a minifier may leave a `<` in a tooltip
_LINK = re.compile(
    rb"""<ref refid="([^"]*)"|<a\s(?=%bclass=["']?code)%bhref=["']?([^"'\s>]*)"""
    % (_ATTRIBUTES, _ATTRIBUTES),
    re.I,
)
_ENTITY = re.compile(rb"&#?\w+;?")


class ListingPage(ABC):
    """A listing, in UTF-8, whose first line is at `start`."""

    def __init__(self, markup: bytes, start: int = 0) -> None:
        self.markup = markup
        self.start = start

    @abstractmethod
    def line_at(self, position: int) -> Line:
        """Returns the line that holds a position of the markup."""

    @abstractmethod
    def number_at(self, start: int) -> int:
        """Returns the number of the line that starts there."""

    @staticmethod
    @abstractmethod
    def code_of(markup: bytes) -> str:
        """Returns a line's text without its comments."""

    @abstractmethod
    def last_lines(self, count: int) -> bytes:
        """Returns the code of the last lines, in which entities may be left."""

    @abstractmethod
    def lines_of_code(self, start: int, end: int) -> int:
        """Counts the lines between two positions that have more than a comment."""

    def hash_signs(self) -> Iterable[int]:
        """Returns the position of each `#` that may open a directive."""
        return self.positions_of(b"#")

    def may_hide(self, start: int) -> bool:
        """Tells whether Doxygen may have skipped a line although no `#if` says so."""
        return True

    def positions_of(self, text: bytes) -> list[int]:
        find = self.markup.find
        positions = []
        position = self.start - 1
        while (position := find(text, position + 1)) >= 0:
            positions.append(position)
        return positions


class MarkedListing(ListingPage):
    """A listing in XML or HTML."""

    @abstractmethod
    def all_text(self) -> str:
        """Returns the file's text, with its comments."""

    @property
    def is_highlighted(self) -> bool:
        """Whether comments are marked. Doxygen lists a file of an unknown kind as plain text."""
        return _HIGHLIGHT.search(self.markup, self.start) is not None


def without_entities(code: bytes) -> bytes:
    """Returns code whose letters are the same in XML and in HTML."""
    return _ENTITY.sub(b"", code) if b"&" in code else code


def starts_in_string(markup: bytes) -> bool:
    """Tells whether a line goes on with a raw string, in which a `#` opens no directive."""
    return _IN_STRING.search(markup) is not None


def link_in(markup: bytes) -> str | None:
    """Returns the key of the page that a line's code links to."""
    match = _LINK.search(markup)
    return key_of(charset.to_text(match[1] or match[2] or b"")) if match else None


class PlainListing(ListingPage):
    def __init__(self, text: str) -> None:
        super().__init__(without_comments(text).encode(errors="replace"))
        self._lines = self.markup.split(b"\n")
        self._ends = list(accumulate(len(line) + 1 for line in self._lines))

    def line_at(self, position: int) -> Line:
        index = bisect_right(self._ends, position)
        line = self._lines[index]
        return self._ends[index] - len(line) - 1, self._ends[index], line

    def number_at(self, start: int) -> int:
        return bisect_right(self._ends, start) + 1

    @staticmethod
    def code_of(markup: bytes) -> str:
        return markup.decode()

    def last_lines(self, count: int) -> bytes:
        return b"\n".join(self._lines[-count:]).replace(b"&", b"")

    def lines_of_code(self, start: int, end: int) -> int:
        return lines_of_code(self.markup[start:end].decode())
