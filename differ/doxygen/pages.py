"""Reads a file's HTML page: its list of includes, its title, and the graphs that it shows."""

import html
import re
from functools import cache
from typing import NamedTuple

from differ.doxygen import markup
from differ.doxygen.catalog import RecordedInclude
from differ.doxygen.loader import FileLoader
from differ.doxygen.names import key_of

_HEAD, _TAIL = 12_288, 256
_ENTRY = (
    rb"\s*+<code\s*>\s*(?:#\s*)?(?:include|import)\b"
    rb"(?:[^<]++|</?a\b[^>]*+>)*+</code\s*>\s*<br\s*/?>"
)
# Comments can put look-alikes on a page, but only real entries open a text block.
_LIST = rb"""<div\s+class\s*=\s*["']?textblock["']?\s*>((?:%b)++)(\s*</div)?""" % _ENTRY
_LIST_AS_WRITTEN, _LIST_IN_ANY_CASE = re.compile(_LIST), re.compile(_LIST, re.I)
_OLD_LIST = re.compile(rb"(?:%b)++" % _ENTRY, re.I)  # the oldest versions have no text blocks
_OLD_BODY = re.compile(rb"""<h1.*?(?=<h2|<a name=["']_details|\Z)""", re.I | re.S)
_AFTER_HEADING = re.compile(rb"</h2>\s*\Z", re.I)
_SPELLING = re.compile(r"""\s*(?:#\s*)?(?:include|import)\s*(?:["<](.*)[">]|(.*?));?\s*""", re.S)
_CODE = re.compile(rb"<code(?:[^<]++|</?a\b)*+", re.I)
_TITLE = re.compile(rb"<title\s*>([^<]*)<", re.I)
_PLACEHOLDER = re.compile(rb"<!-- (?:MAP|SVG) \d+ -->")
_PICTURE = re.compile(rb"<(?:img|iframe|object)\s[^>]*>|<map\s.*?</map\s*>", re.I | re.S)


class Picture(NamedTuple):
    """An image on a page, and the map that the page holds for it."""

    link: str
    embedded_map: bytes


class PageReader:
    """`ending` is what a finished page of this site has near its end."""

    def __init__(self, ending: bytes = b"</html>") -> None:
        self.ending = ending
        self._parse_entry = cache(_parse_entry)  # most lines stand on many pages

    def whole(self, loader: FileLoader, path: str) -> bytes:
        data = loader.whole(path)
        if self.ending not in data[-_TAIL:] and self.ending.lower() not in data.lower():
            raise loader.unfinished(path, "is cut off")
        return data

    def list_excerpt(self, loader: FileLoader, path: str) -> bytes:
        """The list of includes, found without reading the rest of the page where possible."""
        head, tail, _ = loader.ends(path, _HEAD, _TAIL)
        if self.ending in tail:
            start = head.find(b'<div class="textblock"><code>')
            match = _LIST_AS_WRITTEN.match(head, start) if start >= 0 else None
            if match and match[2] and not _is_description(head, start):
                return match[1]
        return list_in(self.whole(loader, path))

    def parse_list(self, excerpt: bytes) -> tuple[RecordedInclude, ...]:
        return tuple(filter(None, map(self._parse_entry, _CODE.findall(excerpt))))

    def pictures_excerpt(self, loader: FileLoader, path: str) -> tuple[bytes, ...]:
        data = self.whole(loader, path)
        if _PLACEHOLDER.search(data):
            raise loader.unfinished(path, "still waits for its graph")
        return tuple(_PICTURE.findall(data))


def _is_description(page: bytes, start: int) -> bool:
    return _AFTER_HEADING.search(page, max(start - 16, 0), start) is not None


def list_in(page: bytes) -> bytes:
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


def parse_pictures(tags: tuple[bytes, ...]) -> list[Picture]:
    elements = [
        next(markup.parse(tag).iter("img", "iframe", "object", "map"), None) for tag in tags
    ]
    maps = {
        e.get("name"): tag
        for e, tag in zip(elements, tags, strict=True)
        if e is not None and e.tag == "map"
    }
    pictures = []
    for element in elements:
        if element is not None and (link := element.get("src") or element.get("data")):
            name = element.get("usemap", "").removeprefix("#")
            if name or (element.tag != "img" and link.endswith(".svg")) or "incl." in link:
                pictures.append(Picture(link, maps.get(name, b"")))
    return pictures


def title_of(page: bytes) -> str:
    match = _TITLE.search(page)
    return html.unescape(markup.readable(markup.decode(match[1]))).strip() if match else ""
