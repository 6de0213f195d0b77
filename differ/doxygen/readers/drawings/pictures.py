"""Finds the pictures that a file's page shows."""

import re
from typing import NamedTuple

from differ.doxygen import markup
from differ.doxygen.catalog import IndexedFile
from differ.doxygen.headings import HeadingExcerpt, PageHeading, heading_excerpt, parse_heading
from differ.doxygen.loader import FileLoader
from differ.doxygen.site import Site

_PLACEHOLDER = re.compile(rb"<!-- (?:MAP|SVG) \d+ -->")
_IMAGE = re.compile(rb"<(?:img|iframe|object)\s[^>]*>", re.I)
_END_OF_MAP = re.compile(rb"</map\s*>", re.I)
_IMAGE_OR_MAP = re.compile(rb"%b|<map\s.*?%b" % (_IMAGE.pattern, _END_OF_MAP.pattern), re.I | re.S)


class PagePicture(NamedTuple):
    """An image on a page, and the map that the page holds for it."""

    link: str
    embedded_map: bytes


def load_pictures(site: Site, entry: IndexedFile) -> list[PagePicture] | None:
    """Returns the pictures that could be graphs, or None if the file's page is not its own."""

    def excerpt(loader: FileLoader, path: str) -> tuple[HeadingExcerpt, tuple[bytes, ...]]:
        data = site.whole_page(loader, path)
        if _PLACEHOLDER.search(data):
            raise loader.unfinished(path, "still waits for its graph")
        return heading_excerpt(data, has_list=False), _images_and_maps(data)

    heading, pictures = site.loader.load(site.path(entry.page or ""), excerpt, _parse, "graphs")
    return pictures if site.is_page_of(entry, heading, has_list=False) else None


def _images_and_maps(page: bytes) -> tuple[bytes, ...]:
    """Looks for each only as far as one can end, since an unclosed one costs a search to there."""
    after_maps = max((end.end() for end in _END_OF_MAP.finditer(page)), default=0)
    later_images = _IMAGE.findall(page, after_maps, page.rfind(b">") + 1)
    return *_IMAGE_OR_MAP.findall(page, 0, after_maps), *later_images


def _parse(
    excerpt: tuple[HeadingExcerpt, tuple[bytes, ...]],
) -> tuple[PageHeading, list[PagePicture]]:
    return parse_heading(excerpt[0]), _parse_pictures(excerpt[1])


def _parse_pictures(tags: tuple[bytes, ...]) -> list[PagePicture]:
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
                pictures.append(PagePicture(link, maps.get(name, b"")))
    return pictures
