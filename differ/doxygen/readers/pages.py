"""Reads the list of includes at the top of each file's HTML page."""

import re
from functools import lru_cache, partial
from typing import NamedTuple

from differ import notices
from differ.doxygen import markup
from differ.doxygen.catalog import IndexedFile, RecordedInclude
from differ.doxygen.draft import Evidence, GraphDraft
from differ.doxygen.endings import PAGE_TAIL
from differ.doxygen.headings import HeadingExcerpt, PageHeading, heading_excerpt, parse_heading
from differ.doxygen.loader import FileLoader
from differ.doxygen.names import key_of
from differ.doxygen.readers.base import OpenOutput, Reader, files_from_lists
from differ.doxygen.site import Site
from differ.errors import SourceError
from differ.model.carriers import Carrier
from differ.notices import Notice

_HEAD = 12_288
_BARE_BRACKET = rb"<(?![A-Za-z/!?])"  # a minifier decodes `&lt;` where no tag could start
_LINK_TAG = rb"</?a\b(?:[^<>]++|<(?!code\s*>))*+>"  # an unclosed one ends at the next entry
_ENTRY = (
    rb"\s*+<code\s*>\s*(?:#\s*)?(?:include|import)\b"
    rb"(?>[^<]++|%b|%b)*+</code\s*>\s*<br\s*/?>" % (_LINK_TAG, _BARE_BRACKET)
)
# Comments can put look-alikes on a page, but only real entries open a text block.
_LIST = rb"""<div\s+class\s*=\s*["']?textblock["']?\s*>((?>%b)++)(\s*</div)?""" % _ENTRY
_LIST_AS_WRITTEN = re.compile(_LIST)
_LIST_IN_ANY_CASE = re.compile(_LIST, re.I)
_OLD_LIST = re.compile(rb"(?=<)(?>%b)++" % _ENTRY, re.I)  # the oldest have no text blocks
_OLD_BODY = re.compile(rb"""<h1.*?(?=<h2|<a name=["']_details|\Z)""", re.I | re.S)
_AFTER_HEADING = re.compile(rb"</h2>\s*\Z", re.I)
_SPELLING = re.compile(r"""\s*(?:#\s*)?(?:include|import)\s*(?:["<](.*)[">]|(.*?));?""", re.S)
_DECODED_BRACKET = re.compile(_BARE_BRACKET)
_CODE = re.compile(rb"<code(?>[^<]++|</?a\b|%b)*+" % _BARE_BRACKET, re.I)
_PLAIN_ENTRY = re.compile(
    rb'<code>#include (?:(?P<bracket>&lt;)|&quot;)(?:<a class="el" href="(?P<link>[\w./+-]++)">)?'
    rb"(?P<name>[\w./+-]++)(?(link)</a>)(?(bracket)&gt;|&quot;)"
)


class _FilePage(NamedTuple):
    """What the page that the index gives for a file holds."""

    heading: PageHeading
    includes: tuple[RecordedInclude, ...]


def _add(output: OpenOutput, draft: GraphDraft) -> Evidence:
    return Evidence() if draft.site is None else read_pages(draft.site)


READER = Reader([Carrier.PAGES], add=_add)


def read_pages(site: Site, *, skip_damaged: bool = False) -> Evidence:
    """Returns the files as their pages show them. One whose page is not its own is unknown."""
    excerpt = partial(_page_excerpt, site)
    lists = {}
    own_pages = []
    foreign = []
    site.expect_pages()
    for entry in site.loader.each("Reading pages", site.documented()):
        path = site.path(entry.page or "")
        try:
            heading, includes = site.loader.load(path, excerpt, _parse_page, is_kept=True)
        except SourceError:
            if skip_damaged:
                continue
            raise
        if site.is_page_of(entry, heading, bool(includes)):
            lists[entry.key] = includes
            own_pages.append(path)
        else:
            foreign.append(entry)
    if not skip_damaged:
        site.version_check.check(own_pages)
    warnings = [_foreign_notice(foreign)] if foreign else []
    # A page without a list proves that its file includes nothing only if other pages have one.
    if not any(lists.values()):
        return Evidence(warnings=warnings)
    files = files_from_lists(site.loader, site.catalog, Carrier.PAGES, lists, not skip_damaged)
    return Evidence(files, warnings=warnings)


def _foreign_notice(entries: list[IndexedFile]) -> Notice:
    return notices.foreign_page(sorted(entry.page or "" for entry in entries))


def _parse_page(excerpt: tuple[HeadingExcerpt, bytes]) -> _FilePage:
    heading, entries = excerpt
    includes = tuple(filter(None, map(_parse_entry, _CODE.findall(entries))))
    return _FilePage(parse_heading(heading), includes)


def _page_excerpt(site: Site, loader: FileLoader, path: str) -> tuple[HeadingExcerpt, bytes]:
    """Returns a page's heading and its list of includes, without reading the rest if possible."""
    head, tail, _ = loader.ends(path, _HEAD, PAGE_TAIL)
    site.version_check.note(path, head, tail)
    if site.page_ending in tail:
        start = head.find(b'<div class="textblock"><code>')
        match = _LIST_AS_WRITTEN.match(head, start) if start >= 0 else None
        if match and match[2] and not _is_description(head, start):
            return heading_excerpt(head, has_list=True), match[1]
    return whole_page_excerpt(site, loader, path)


def whole_page_excerpt(site: Site, loader: FileLoader, path: str) -> tuple[HeadingExcerpt, bytes]:
    """Returns the same excerpt from all of a page, however it is laid out."""
    page = site.whole_page(loader, path)
    entries = _list_in(page)
    return heading_excerpt(page, bool(entries)), entries


def _is_description(page: bytes, start: int) -> bool:
    return _AFTER_HEADING.search(page, max(start - 16, 0), start) is not None


def _list_in(page: bytes) -> bytes:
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


@lru_cache(16_384)
def _parse_entry(entry: bytes) -> RecordedInclude | None:
    """Parses one entry. Most stand on many pages, and need no parser."""
    if plain := _PLAIN_ENTRY.fullmatch(entry):
        key = key_of(plain["link"].decode()) if plain["link"] else None
        return RecordedInclude(plain["name"].decode(), key, is_bracketed=bool(plain["bracket"]))
    code = markup.parse(_DECODED_BRACKET.sub(b"&lt;", entry)).find("body/code")
    match = None if code is None else _SPELLING.fullmatch(markup.text_of(code).rstrip())
    if code is None or match is None or not (spelling := match[1] or match[2]):
        return None
    is_bracketed = match[0].rstrip(";").endswith(">")
    if len(code) == 0:
        return RecordedInclude(spelling, is_bracketed=is_bracketed)
    link = code[0]
    return RecordedInclude(
        spelling, key_of(link.get("href", "")), link.get("class") == "elRef", is_bracketed
    )
