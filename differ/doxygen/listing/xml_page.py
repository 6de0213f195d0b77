"""The listing at the end of a file's XML."""

import html
import re

from differ.doxygen import charset
from differ.doxygen.listing.page import Line, MarkedListing
from differ.doxygen.markup import without_tags

_LINE = b"<codeline"
_NUMBER = re.compile(rb"""<codeline\s[^>]*?lineno=["'](\d{1,9})""")
_EMPTY = re.compile(rb"<programlisting[^>]*(?:/>|>\s*</programlisting>)")
_COMMENT = re.compile(rb'"comment">[^<]*+(?:</?ref[^<>]*+>[^<]*+)*+<?')
# The first two choices take most lines at once, which halves the time.
_LINE_OF_CODE = re.compile(
    rb"""<codeline[^>]*+>(?:<highlight\ class="normal">(?:<sp/>)*+)?+
    (?:(?=[^<\s])|</highlight><highlight\ class="k
    |(?:<highlight\ class="comment">(?!//)(?:[^<]++|<(?!/h))*+
    |<(?!/?codeline|highlight\ class="comment")[^<>]*+>)*+(?=[^<\s]))()""",
    re.X,
)
_TAGS_OR_REST = re.compile(rb"<[^>]*+>(?:<[^>]*+>)*+|(<.*)", re.S)


def last_listing(compound: bytes) -> bytes:
    """Returns a file's XML from its own listing on. Those before it are examples."""
    return compound[max(compound.rfind(b"<programlisting"), 0) :]


class XmlListing(MarkedListing):
    @classmethod
    def within(cls, markup: bytes) -> "XmlListing | None":
        """Returns the listing that `last_listing` found, or None if no line is recognised."""
        first = markup.find(_LINE)
        if first < 0:
            return cls(b"") if _EMPTY.match(markup) else None
        return cls(markup, first)

    def line_at(self, position: int) -> Line:
        markup = self.markup
        start = markup.rfind(_LINE, 0, position + len(_LINE))
        if (end := markup.find(_LINE, start + 1)) < 0:
            end = len(markup)
        return start, end, markup[start:end].partition(b">")[2]

    def number_at(self, start: int) -> int:
        match = _NUMBER.match(self.markup, start)
        return int(match[1]) if match else 0

    @staticmethod
    def code_of(markup: bytes) -> str:
        markup = markup.replace(b"<sp/>", b" ")
        return _text(_COMMENT.sub(b"> <", markup) if b'"comment"' in markup else markup)

    def last_lines(self, count: int) -> bytes:
        markup, first = self.markup, self.start
        start = len(markup)
        for _ in range(count):
            start = markup.rfind(_LINE, first, start) if start > first else first
        lines = markup[start:].replace(b"<sp/>", b"")
        lines = _COMMENT.sub(b"", lines) if b'"comment"' in lines else lines
        return without_tags(_TAGS_OR_REST, lines)

    def lines_of_code(self, start: int, end: int) -> int:
        return len(_LINE_OF_CODE.findall(self.markup, start, end)) if start < end else 0

    def all_text(self) -> str:
        return _text(self.markup[self.start :].replace(b"<sp/>", b" ")).rstrip()


def _text(markup: bytes) -> str:
    code = without_tags(_TAGS_OR_REST, markup.replace(b"<sp ", b" <sp "))
    # `html.unescape` is slow, and these three are all that most directives have.
    code = code.replace(b"&quot;", b'"').replace(b"&lt;", b"<").replace(b"&gt;", b">")
    return html.unescape(charset.piece_to_text(code))
