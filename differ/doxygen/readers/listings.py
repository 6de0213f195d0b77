"""Reads the `#include` lines of a source listing, which shows inactive branches too."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from differ.doxygen import charset
from differ.doxygen.catalog import Catalog
from differ.doxygen.draft import Evidence, GraphDraft, SourceText, TextInclude
from differ.doxygen.names import key_of
from differ.doxygen.readers.base import OpenOutput, Reader
from differ.model.carriers import Carrier
from differ.model.graph import Coverage, File, Include
from differ.model.paths import ends_with, extension
from differ.model.resolve import spelled_ending

_HTML_LINE = re.compile(rb"""<a\s[^>]*?name=["']l(\d+)["'][^>]*>""", re.I)
_XML_LINE = re.compile(rb"""<codeline\s+lineno=["'](\d+)["'][^>]*>""")
_COMMENT = re.compile(
    rb"""<(span|highlight) class=["'](?:comment|stringliteral)["']>(?>[^<]++|<(?!/\1>))*+</\1>""",
    re.I,
)
_TAG = re.compile(rb"<[^>]*>")
_LINK = re.compile(rb"""<a\s[^>]*class=["']code[^>]*href=["']([^"']*)""", re.I)
_DIRECTIVE = re.compile(r"\s*\d*\s*#\s*(\w+)\s*(.*)", re.S)
_SPELLING = re.compile(r'"([^"]+)"|<([^>]+)>')
_UNDEFINED = re.compile(r"!\s*defined\s*\(?\s*(\w+)\s*\)?\s*$")
_COND = re.compile(rb"[\\@](end)?cond\b")
# Doxygen lists a file with another extension too, and may record none of its includes.
_PREPROCESSED = frozenset("c cc cpp cxx c++ h hh hpp hxx h++ inl ipp ixx m mm".split())


class ListedInclude(NamedTuple):
    """An `#include` line as a listing shows it, before it is resolved."""

    spelling: str
    link: str | None
    number: int
    is_conditional: bool
    maybe_hidden: bool


class Listing(NamedTuple):
    """The `#include` lines of one listing, in order."""

    includes: tuple[ListedInclude, ...]
    has_computed: bool  # it includes what a macro names


class _Directive(NamedTuple):
    number: int
    name: str
    argument: str
    raw: bytes
    after_gap: bool  # Doxygen has left out some line above it


def _add(output: OpenOutput, draft: GraphDraft) -> Evidence:
    site = draft.site
    if site is None:
        return Evidence()
    wanted = [
        (draft.files[entry.path], site.path(entry.listing))
        for entry in draft.incomplete_entries()
        if entry.listing and not _is_settled(draft.files[entry.path])
    ]
    # Some sites are published without their listings. A site that has some should have all.
    if not any(output.loader.exists(path) for _, path in wanted):
        return Evidence()
    texts = {}
    for file, path in output.loader.each("Reading listings", wanted):
        listing = output.loader.load(path, site.whole_page, parse_listing)
        includes = [_resolve(draft.catalog, file, line) for line in listing.includes]
        texts[file.path] = SourceText(includes, listing.has_computed)
    return Evidence(texts=texts)


READER = Reader([Carrier.LISTINGS], add=_add)


def _is_settled(file: File) -> bool:
    return file.coverage is Coverage.PROJECT and file.names_externals


def _resolve(catalog: Catalog, file: File, line: ListedInclude) -> TextInclude:
    """Finds a line's target. Its link can lead to a namesake elsewhere, so the spelling decides."""
    linked = catalog.path_of(line.link)
    target, is_found = catalog.resolver.resolve(file.path, line.spelling, None)
    if not is_found and linked and catalog.resolver.is_only_namesake(linked):
        target, _ = catalog.resolver.resolve(file.path, line.spelling, linked)
        is_found = target == linked
    ending = spelled_ending(line.spelling)
    agreeing = [include.target for include in file.includes if ends_with(include.target, ending)]
    if len(agreeing) == 1 and not is_found:
        target = agreeing[0]
        is_found = True
    include = Include(
        target,
        line.spelling,
        line.number,
        inferred=is_found and target != linked,
        maybe_hidden=line.maybe_hidden or extension(file.path) not in _PREPROCESSED,
    )
    entry = catalog.by_path.get(target)
    return TextInclude(include, line.is_conditional, bool(line.link and entry and entry.page))


def parse_listing(page: bytes) -> Listing:
    """Parses an HTML listing, or the XML of a file with its program listing."""
    directives = list(_directives(page))
    guard = _guard(directives)
    includes = []
    has_computed = False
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
                key = key_of(charset.to_text(link[1])) if link else None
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
    after_gap = False
    expected = 1
    for digits, raw in zip(pieces[1::2], pieces[2::2], strict=True):
        number = int(digits[:12])
        # Doxygen strips its own comments, and one of them may have been a \cond.
        is_blank_start = number == 1 and b"class=" not in raw.partition(b"</span>")[2][:40]
        after_gap = after_gap or number > expected or is_blank_start
        expected = number + 1
        if b"cond" in raw and b"comment" in raw and (mark := _COND.search(raw)):
            yield _Directive(number, "endcond" if mark[1] else "cond", "", raw, after_gap)
        elif b"#" in raw.replace(b"&#", b"").replace(b"html#", b""):
            code = _TAG.sub(
                b"", _COMMENT.sub(b" ", raw.partition(b"</div>")[0]).replace(b"<sp/>", b" ")
            )
            text = html.unescape(charset.readable(charset.to_text(code)))
            if match := _DIRECTIVE.match(text):
                yield _Directive(number, match[1], match[2].strip(), raw, after_gap)


def _guard(directives: list[_Directive]) -> int | None:
    """Finds the position of an `#ifndef X` that `#define X` follows and the last `#endif` ends."""
    real = [(n, d) for n, d in enumerate(directives) if d.name not in ("pragma", "cond", "endcond")]
    depth = 0
    opened = None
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
    macro = ""
    if condition.name == "ifndef":
        macro = condition.argument
    elif condition.name == "if" and (undefined := _UNDEFINED.match(condition.argument)):
        macro = undefined[1]
    return bool(macro) and define is not None and define.argument.split()[:1] == macro.split()[:1]
