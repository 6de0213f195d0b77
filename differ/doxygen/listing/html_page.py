"""The listing on a page of its own, as Doxygen wrote it or as a minifier left it."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterable

from differ.doxygen import charset
from differ.doxygen.listing.page import Line, MarkedListing
from differ.doxygen.markup import without_tags

# A minifier drops quotes, reorders attributes, and leaves a `>` unescaped where it can.
_TAG = rb"""<[a-zA-Z/!](?:[^>=]++|="[^"]*+"|='[^']*+'|=)*+>"""
_TAG_OR_REST = re.compile(rb"%b|(<[a-zA-Z/!].*)" % _TAG, re.S)
_NUMBER = re.compile(rb"(?:%b|\s|&#160;|&nbsp;|\xc2\xa0)*+(\d{1,9})" % _TAG)
_ANCHOR = re.compile(rb"""<a\s(?>[^<>]*?\b(?:name|id)=["']?l(\d{5,9})\b)[^<>]*+>""", re.I)
_COMMENT = re.compile(rb"""<span class=["']?comment\b[^<>]*+>(?:[^<]++|<(?!/span>))*+""", re.I)
_BARE_FIRST_NUMBER = re.compile(rb">00001 (?<!</a>00001 )")
_BARE_NUMBER = re.compile(rb"""(\n|<pre[^<>]*+>|"fragment">)(\d{5}) """)
_END_OF_LINE = re.compile(rb"</div|</pre|<br", re.I)
_LINE_OF_CODE = re.compile(
    rb"""=["']?l\d{5,9}\b[^<>]*+>(?:<[^<>]*+>|[ \t]|&\#160;|&nbsp;|\xc2\xa0)*+\d*+
    (?:[ \t]++|&\#160;|&nbsp;|\xc2\xa0|<span\ class=["']?comment\b(?:[^<]++|<(?!/span>))*+
    |<(?!/div|/pre|br|a\ (?:name|id)=["']?l\d)[^<>]*+>)*+(?=[^<\s])""",
    re.X,
)
_HASH_SIGN = re.compile(rb"#(?<=[>;\s\xa0\xbf]#)")
_EMPTY = re.compile(rb"""class=["']?fragment["']?>\s*</(?:div|pre)>""")


def lines_in(page: bytes) -> bytes | None:
    """Returns a page's lines without its header and footer, or None if none is recognised."""
    if _BARE_FIRST_NUMBER.search(page):  # before 1.4, only a line with a definition has an anchor
        page = _BARE_NUMBER.sub(rb'\1<a name="l\2"></a>\2 ', page)
    first = _ANCHOR.search(page)
    if first is None:
        return b"" if _EMPTY.search(page) else None
    *_, last = _ANCHOR.finditer(page, max(first.start(), _near_the_last_line(page)))
    end = _END_OF_LINE.search(page, last.end())
    return page[first.start() : end.start() if end else None]


def _near_the_last_line(page: bytes) -> int:
    """Returns a place with some line after it, to spare a search through them all."""
    length = 8192
    while length < len(page) and not _ANCHOR.search(page, len(page) - length):
        length *= 4
    return len(page) - length


class HtmlListing(MarkedListing):
    def __init__(self, lines: bytes) -> None:
        super().__init__(lines)
        self._anchors = list(_ANCHOR.finditer(lines))
        self._starts = [anchor.start() for anchor in self._anchors]
        self._hidden_from = self._first_hiding_place() if lines else 0

    def line_at(self, position: int) -> Line:
        index = bisect_right(self._starts, position)
        anchor = self._anchors[index - 1]
        end = self._starts[index] if index < len(self._starts) else len(self.markup)
        markup = _END_OF_LINE.split(self.markup[anchor.end() : end], maxsplit=1)[0]
        number = _NUMBER.match(markup)
        is_own = number and int(number[1]) == int(anchor[1])
        return anchor.start(), end, markup[number.end() :] if number and is_own else markup

    def number_at(self, start: int) -> int:
        return int(self._anchors[bisect_right(self._starts, start) - 1][1])

    @staticmethod
    def code_of(markup: bytes) -> str:
        return _text(_COMMENT.sub(b" ", markup))

    def last_lines(self, count: int) -> bytes:
        lines = b"\n".join(self.line_at(start)[2] for start in self._starts[-count:])
        return without_tags(_TAG_OR_REST, _COMMENT.sub(b"", lines))

    def lines_of_code(self, start: int, end: int) -> int:
        return len(_LINE_OF_CODE.findall(self.markup, start, end))

    def hash_signs(self) -> Iterable[int]:
        return (match.start() for match in _HASH_SIGN.finditer(self.markup))

    def may_hide(self, start: int) -> bool:
        """Tells whether a `\\cond` may stand above a line, shown or in a comment left out."""
        return start >= self._hidden_from

    def all_text(self) -> str:
        return "\n".join(_text(self.line_at(start)[2]).rstrip() for start in self._starts)

    def _first_hiding_place(self) -> int:
        if not _text(self.line_at(0)[2]).strip():
            return 0
        gaps = (a.start() for n, a in enumerate(self._anchors, 1) if int(a[1]) != n)
        shown = (self.markup.find(mark) for mark in (b"\\cond", b"@cond"))
        return min([next(gaps, len(self.markup)), *(place for place in shown if place >= 0)])


def _text(markup: bytes) -> str:
    return html.unescape(charset.piece_to_text(without_tags(_TAG_OR_REST, markup)))
