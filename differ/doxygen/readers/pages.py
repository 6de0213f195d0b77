"""Reads the list of includes at the top of each file's HTML page."""

import re
from functools import cache, partial

from differ.doxygen import markup
from differ.doxygen.catalog import RecordedInclude
from differ.doxygen.draft import Evidence, GraphDraft
from differ.doxygen.loader import FileLoader
from differ.doxygen.names import key_of
from differ.doxygen.readers.base import OpenOutput, Reader, files_from_lists
from differ.doxygen.site import PAGE_TAIL, Site
from differ.model.carriers import Carrier

_HEAD = 12_288
_ENTRY = (
    rb"\s*+<code\s*>\s*(?:#\s*)?(?:include|import)\b"
    rb"(?>[^<]++|</?a\b[^>]*+>)*+</code\s*>\s*<br\s*/?>"
)
# Comments can put look-alikes on a page, but only real entries open a text block.
_LIST = rb"""<div\s+class\s*=\s*["']?textblock["']?\s*>((?>%b)++)(\s*</div)?""" % _ENTRY
_LIST_AS_WRITTEN = re.compile(_LIST)
_LIST_IN_ANY_CASE = re.compile(_LIST, re.I)
_OLD_LIST = re.compile(rb"(?>%b)++" % _ENTRY, re.I)  # the oldest versions have no text blocks
_OLD_BODY = re.compile(rb"""<h1.*?(?=<h2|<a name=["']_details|\Z)""", re.I | re.S)
_AFTER_HEADING = re.compile(rb"</h2>\s*\Z", re.I)
_SPELLING = re.compile(r"""\s*(?:#\s*)?(?:include|import)\s*(?:["<](.*)[">]|(.*?));?\s*""", re.S)
_CODE = re.compile(rb"<code(?>[^<]++|</?a\b)*+", re.I)


def _add(output: OpenOutput, draft: GraphDraft) -> Evidence:
    site = draft.site
    if site is None:
        return Evidence()
    excerpt = partial(_list_excerpt, site)
    parse = ListParser().parse
    lists = {
        entry.key: output.loader.load(site.path(entry.page or ""), excerpt, parse)
        for entry in output.loader.each("Reading pages", site.documented())
    }
    # A page without a list proves that its file includes nothing only if other pages have one.
    if not any(lists.values()):
        return Evidence()
    return Evidence(files_from_lists(output.loader, site.catalog, Carrier.PAGES, lists))


READER = Reader([Carrier.PAGES], add=_add)


class ListParser:
    """Parses the lists of one site. Most entries stand on many pages, and are parsed once."""

    def __init__(self) -> None:
        self._parse_entry = cache(_parse_entry)

    def parse(self, excerpt: bytes) -> tuple[RecordedInclude, ...]:
        return tuple(filter(None, map(self._parse_entry, _CODE.findall(excerpt))))


def _list_excerpt(site: Site, loader: FileLoader, path: str) -> bytes:
    """Returns a page's list of includes, without reading the rest of the page where possible."""
    head, tail, _ = loader.ends(path, _HEAD, PAGE_TAIL)
    if site.page_ending in tail:
        start = head.find(b'<div class="textblock"><code>')
        match = _LIST_AS_WRITTEN.match(head, start) if start >= 0 else None
        if match and match[2] and not _is_description(head, start):
            return match[1]
    return list_in(site.whole_page(loader, path))


def _is_description(page: bytes, start: int) -> bool:
    return _AFTER_HEADING.search(page, max(start - 16, 0), start) is not None


def list_in(page: bytes) -> bytes:
    """Returns the markup of the list of includes in a whole page, or nothing if it has none."""
    if b"<code" not in page and b"<CODE" not in page:
        return b""
    is_as_written = b'<div class="' in page and b"</body>" in page
    for match in (_LIST_AS_WRITTEN if is_as_written else _LIST_IN_ANY_CASE).finditer(page):
        if not _is_description(page, match.start()):
            return match[1]
    body = None if b"textblock" in page else _OLD_BODY.search(page)
    old = _OLD_LIST.search(body[0]) if body else None
    return old[0] if old else b""


def _parse_entry(entry: bytes) -> RecordedInclude | None:
    code = markup.parse(entry).find("body/code")
    match = None if code is None else _SPELLING.fullmatch(markup.text_of(code))
    if code is None or match is None or not (spelling := match[1] or match[2]):
        return None
    if len(code) == 0:
        return RecordedInclude(spelling)
    return RecordedInclude(
        spelling, key_of(code[0].get("href", "")), code[0].get("class") == "elRef"
    )
