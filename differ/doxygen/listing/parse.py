"""What one listing says of its file. Only the lines that are directives are decoded."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from differ.cpp.directives import Directive
from differ.cpp.lexer import directive_in
from differ.cpp.listing import Form, IncludeLine, Listing, listing_of
from differ.doxygen.listing.page import (
    ListingPage,
    MarkedListing,
    PlainListing,
    starts_in_string,
    without_entities,
)
from differ.model import sketch

_OPEN_COMMENT = re.compile(rb"""comment["']?>/\*(?:[^*]|\*(?!/))*+\Z""")
# It is not in a string, so an even number of quotes follows it.
_JOINED = re.compile(
    r"""(?<=\S) +(?=#\s*(?:include|(?:el)?if(?:n?def)?|else|endif|define|undef)\b"""
    r"""(?:[^"]{0,999}+"[^"]{0,999}+"){0,99}+[^"]{0,999}+\Z)"""
)
_PLAIN_XML = re.compile(
    rb'(?:<highlight class="\w++"></highlight>)*+<highlight class="preprocessor">#(?:'
    rb"include<sp/>&quot;(?:<ref [^>]*+>)?([\w./+-]++)(?:</ref>)?&quot;|define<sp/>(\w++)"
    rb"|ifndef<sp/>(\w++)|endif(?:<sp/>)*+"
    rb'(?:</highlight><highlight class="comment">//[^#]*+\Z)?)'
    rb"(?:<[^>]*+>|\s)*+\Z"
)


class ListedInclude(IncludeLine, frozen=True, gc=False):
    """An `#include` line as a listing shows it."""

    markup: bytes = b""  # with Doxygen's link, if it has one
    maybe_hidden: bool = False


def parse_listing(page: MarkedListing, may_be_module: bool) -> Listing[ListedInclude] | None:
    """Returns what a listing says, or None if its `#if` blocks are past the limit."""
    listing = _parse(page, may_be_module) if page.is_highlighted else None
    if listing and not listing.is_unbalanced:
        return listing
    return _parse(PlainListing(page.all_text()), may_be_module)


def _parse(page: ListingPage, may_be_module: bool) -> Listing[ListedInclude] | None:
    directives, places, ends = _directives_of(page, may_be_module)

    def listed(
        spelling: str, form: Form, position: int, number: int, when: str | None
    ) -> ListedInclude:
        start, markup = places[position]
        is_hidden = form in (Form.NEXT, Form.COMPUTED) or page.may_hide(start)
        return ListedInclude(spelling, form, position, number, when, None, markup, is_hidden)

    starts = [*(start for start, _ in places), len(page.markup)]
    counts = list(map(page.lines_of_code, [page.start, *ends], starts))
    listing = listing_of(directives, lambda at: page.number_at(starts[at]), listed, counts)
    if listing is None or listing.is_unbalanced:
        return listing
    code = without_entities(page.last_lines(sketch.LINES))
    return replace(listing, sketch=sketch.of_code(code, listing.guards))


class _ListedDirectives(NamedTuple):
    directives: list[Directive]
    places: list[tuple[int, bytes]]  # where the line of each starts, and that line's markup
    ends: list[int]  # where its last line does


def _directives_of(page: ListingPage, may_be_module: bool) -> _ListedDirectives:
    hints = list(page.hash_signs())
    listed = _directives_at(page, hints)
    # In a header with no #if but its guard, Doxygen has recorded any import itself.
    if may_be_module or sum(name in ("if", "else") for name, _ in listed.directives) > 1:
        words = page.positions_of(b"import") + (
            page.positions_of(b"module") if may_be_module else []
        )
        return _directives_at(page, sorted(hints + words)) if words else listed
    return listed


def _directives_at(page: ListingPage, positions: Iterable[int]) -> _ListedDirectives:
    directives, places, ends = listed = _ListedDirectives([], [], [])
    line_at, code_of = page.line_at, page.code_of
    end = 0
    for position in positions:
        if position >= end:
            start, end, markup = line_at(position)
            found, is_regular = _read_line(code_of, markup)
            if not is_regular:
                codes, end = _logical_lines(page, start)
                directives += filter(None, map(directive_in, codes))
                places += [(start, markup)] * (len(directives) - len(places))
                ends += [end] * (len(directives) - len(ends))
            elif found:
                directives.append(found)
                places.append((start, markup))
                ends.append(end)
    return listed


@lru_cache(16_384)
def _read_line(code_of: Callable[[bytes], str], markup: bytes) -> tuple[Directive | None, bool]:
    """Returns a line's directive, if it has one, and whether that is all there is to the line."""
    if plain := _PLAIN_XML.match(markup):  # most lines need no decoding
        header, defined, undefined = plain.groups()
        if header:
            return Directive("include", f'"{header.decode()}"'), True
        if defined:
            return Directive("define", defined.decode()), True
        if undefined:
            return Directive("if", f"!defined({undefined.decode()})"), True
        return Directive("endif", ""), True
    if b"stringliteral" in markup and starts_in_string(markup):
        return None, True
    code = code_of(markup).rstrip()
    found = directive_in(code)
    is_continued = code.endswith("\\") or (found is not None and _opens_comment(markup))
    return found, not is_continued and not (" #" in code and _JOINED.search(code))


def _opens_comment(markup: bytes) -> bool:
    last_end = markup.rfind(b"*/")
    start = max(last_end - len(b'comment">/'), 0)  # `/*/` ends nothing
    return markup.rfind(b"/*") > last_end and _OPEN_COMMENT.search(markup, start) is not None


def _logical_lines(page: ListingPage, start: int) -> tuple[list[str], int]:
    """Returns the code of what a compiler takes for lines here, and where the last one ends.

    A backslash or a comment joins the next line to one. And where Doxygen strips a comment from
    the start of a line, it puts the rest of that line at the end of the one before.
    """
    pieces = []
    end = start
    is_in_comment = False
    while True:
        last, end, markup = page.line_at(end)
        code = page.code_of(markup).rstrip()
        is_in_comment = _opens_comment(markup) or (is_in_comment and b"*/" not in markup)
        pieces.append(code.removesuffix("\\") + " " * is_in_comment)
        if end >= len(page.markup) or not (is_in_comment or code.endswith("\\")):
            break
    is_before_gap = end >= len(page.markup) or page.number_at(end) > page.number_at(last) + 1
    code = "".join(pieces)
    return _JOINED.split(code) if is_before_gap else [code], end
