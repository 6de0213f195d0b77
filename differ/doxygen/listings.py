"""Reads the `#include` lines of a source listing, which shows inactive branches too."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from differ.doxygen import markup
from differ.doxygen.names import key_of

_HTML_LINE = re.compile(rb"""<a\s[^>]*?name=["']l(\d+)["'][^>]*>""", re.I)
_XML_LINE = re.compile(rb"""<codeline\s+lineno=["'](\d+)["'][^>]*>""")
_COMMENT = re.compile(
    rb"""<(span|highlight) class=["'](?:comment|stringliteral)["']>(?:[^<]++|<(?!/\1>))*+</\1>""",
    re.I,
)
_TAG = re.compile(rb"<[^>]*>")
_LINK = re.compile(rb"""<a\s[^>]*class=["']code[^>]*href=["']([^"']*)""", re.I)
_DIRECTIVE = re.compile(r"\s*\d*\s*#\s*(\w+)\s*(.*)", re.S)
_SPELLING = re.compile(r'"([^"]+)"|<([^>]+)>')
_UNDEFINED = re.compile(r"!\s*defined\s*\(?\s*(\w+)\s*\)?\s*$")
_COND = re.compile(rb"[\\@](end)?cond\b")


class ListedInclude(NamedTuple):
    spelling: str
    link: str | None
    number: int
    is_conditional: bool
    maybe_hidden: bool


class Listing(NamedTuple):
    includes: tuple[ListedInclude, ...]
    has_computed: bool  # it includes what a macro names


class _Directive(NamedTuple):
    number: int
    name: str
    argument: str
    raw: bytes
    after_gap: bool


def parse_listing(page: bytes) -> Listing:
    """`page` is an HTML listing, or the XML of a file with its program listing."""
    directives = list(_directives(page))
    guard = _guard(directives)
    includes, has_computed = [], False
    conditions: list[bool] = []  # for each open #if or \\cond, whether it can be false
    for position, directive in enumerate(directives):
        name = directive.name
        if name in ("if", "ifdef", "ifndef", "cond"):
            conditions.append(position != guard)
        elif name in ("else", "elif", "elifdef", "elifndef") and conditions:
            conditions[-1] = True
        elif name in ("endif", "endcond") and conditions:
            conditions.pop()
        elif name in ("include", "import"):
            if spelled := _SPELLING.match(directive.argument):
                link = _LINK.search(directive.raw)
                key = key_of(markup.decode(link[1])) if link else None
                spelling = spelled[1] or spelled[2]
                includes.append(
                    ListedInclude(
                        spelling, key, directive.number, any(conditions), directive.after_gap
                    )
                )
            else:
                has_computed = True
    return Listing(tuple(includes), has_computed)


def _directives(page: bytes) -> Iterator[_Directive]:
    pieces = (_XML_LINE if b"<codeline" in page else _HTML_LINE).split(page)
    after_gap, expected = False, 1
    for digits, raw in zip(pieces[1::2], pieces[2::2], strict=True):
        number = int(digits[:12])
        # Doxygen strips its own comments, and one of them may have been a \cond.
        is_blank_start = number == 1 and b"class=" not in raw.partition(b"</span>")[2][:40]
        after_gap, expected = after_gap or number > expected or is_blank_start, number + 1
        if b"cond" in raw and b"comment" in raw and (mark := _COND.search(raw)):
            yield _Directive(number, "endcond" if mark[1] else "cond", "", raw, after_gap)
        elif b"#" in raw.replace(b"&#", b"").replace(b"html#", b""):
            code = _TAG.sub(
                b"", _COMMENT.sub(b" ", raw.partition(b"</div>")[0]).replace(b"<sp/>", b" ")
            )
            text = html.unescape(markup.readable(markup.decode(code)))
            if match := _DIRECTIVE.match(text):
                yield _Directive(number, match[1], match[2].strip(), raw, after_gap)


def _guard(directives: list[_Directive]) -> int | None:
    """The position of the `#ifndef X` that `#define X` follows and the last `#endif` closes."""
    real = [(n, d) for n, d in enumerate(directives) if d.name not in ("pragma", "cond", "endcond")]
    depth, opened = 0, None
    for order, (position, directive) in enumerate(real):
        if directive.name.startswith("if"):
            if depth == 0:
                following = (d for _, d in real[order + 1 :] if d.name == "define")
                opened = (
                    position if _defines_own_condition(directive, next(following, None)) else None
                )
            depth += 1
        elif directive.name == "endif":
            depth -= 1
    is_closed_last = bool(real) and real[-1][1].name == "endif" and depth == 0
    return opened if is_closed_last else None


def _defines_own_condition(condition: _Directive, define: _Directive | None) -> bool:
    undefined = _UNDEFINED.match(condition.argument) if condition.name == "if" else None
    macro = undefined[1] if undefined else condition.argument if condition.name == "ifndef" else ""
    return bool(macro) and define is not None and define.argument.split()[:1] == macro.split()[:1]
