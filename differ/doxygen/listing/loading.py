"""Loads and parses the listings of an output."""

from collections.abc import Iterator
from functools import partial

from differ.cpp.listing import Listing
from differ.doxygen.charset import to_utf8
from differ.doxygen.draft import GraphDraft, is_settled
from differ.doxygen.listing.html_page import HtmlListing, lines_in
from differ.doxygen.listing.parse import ListedInclude, parse_listing
from differ.doxygen.listing.xml_page import XmlListing, last_listing
from differ.doxygen.loader import FileLoader
from differ.doxygen.site import Site
from differ.errors import UnfinishedBuildError
from differ.model.graph import File
from differ.paths import extension

_NEVER_MODULES = frozenset({"h", "hh", "hpp", "hxx", "c"})
_Listing = Listing[ListedInclude]


def from_xml(loader: FileLoader, draft: GraphDraft) -> Iterator[tuple[str, _Listing]]:
    for source_path, path in loader.each("Reading listings", draft.listings):
        excerpt = partial(_xml_excerpt, source_path)
        if listing := loader.load(path, excerpt, _parse_xml, "listing", is_kept=True):
            yield source_path, listing


def from_site(site: Site, pages: list[tuple[File, str]]) -> Iterator[tuple[str, _Listing]]:
    def excerpt(file: File, loader: FileLoader, path: str) -> tuple[bytes | None, bool]:
        page = site.whole_page(loader, path)
        site.version_check.note(path, page, page)
        return lines_in(page), _may_be_module(file.path)

    loader = site.loader
    loader.tree.expect(path for _, path in pages)
    for file, path in loader.each("Reading listings", pages):
        try:
            listing = loader.load(
                path, partial(excerpt, file), _parse_html, "listing", is_kept=True
            )
        except UnfinishedBuildError:
            if not is_settled(file) or loader.tree.may_be_whole(path):
                raise
            continue
        if listing:
            site.version_check.check([path])
            yield file.path, listing


def _xml_excerpt(source_path: str, loader: FileLoader, path: str) -> tuple[bytes, bool]:
    """The XML is large, so it is left as it is where markup shows in its bytes."""
    data = loader.tree.read(path)
    data = data if b"</doxygen>" in data[-512:] else to_utf8(data)
    return last_listing(data), _may_be_module(source_path)


def _parse_xml(excerpt: tuple[bytes, bool]) -> _Listing | None:
    markup, may_be_module = excerpt
    page = XmlListing.within(markup)
    return None if page is None else parse_listing(page, may_be_module)


def _parse_html(excerpt: tuple[bytes | None, bool]) -> _Listing | None:
    lines, may_be_module = excerpt
    return None if lines is None else parse_listing(HtmlListing(lines), may_be_module)


def _may_be_module(path: str) -> bool:
    return extension(path) not in _NEVER_MODULES
