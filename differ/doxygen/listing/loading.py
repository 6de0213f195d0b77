"""Loads and parses the listings of an output."""

from collections.abc import Iterator
from functools import partial

from differ.cpp.listing import Listing
from differ.doxygen.charset import to_utf8
from differ.doxygen.draft import GraphDraft, is_settled
from differ.doxygen.listing.html_page import HtmlListing, lines_in
from differ.doxygen.listing.parse import ListedInclude, parse_listing
from differ.doxygen.listing.xml_page import XmlListing
from differ.doxygen.loader import FileLoader
from differ.doxygen.site import Site
from differ.errors import UnfinishedBuildError
from differ.model.graph import File
from differ.paths import extension

_NEVER_MODULES = frozenset({"h", "hh", "hpp", "hxx", "c"})
_Listing = Listing[ListedInclude]


def from_xml(loader: FileLoader, draft: GraphDraft) -> Iterator[tuple[str, _Listing]]:
    for source_path, path in loader.each("Reading listings", draft.listings):
        if listing := loader.load(path, _compound, partial(_parse_xml, source_path), "listing"):
            yield source_path, listing


def from_site(site: Site, pages: list[tuple[File, str]]) -> Iterator[tuple[str, _Listing]]:
    def excerpt(loader: FileLoader, path: str) -> bytes | None:
        page = site.whole_page(loader, path)
        site.version_check.note(path, page, page)
        return lines_in(page)

    loader = site.loader
    loader.tree.expect(path for _, path in pages)
    for file, path in loader.each("Reading listings", pages):
        try:
            listing = loader.load(path, excerpt, partial(_parse_html, file.path), "listing")
        except UnfinishedBuildError:
            if not is_settled(file) or loader.tree.may_be_whole(path):
                raise
            continue
        if listing:
            site.version_check.check([path])
            yield file.path, listing


def _compound(loader: FileLoader, path: str) -> bytes:
    """Returns a file's XML. It is large, so it is left as it is where markup shows in its bytes."""
    data = loader.tree.read(path)
    return data if b"</doxygen>" in data[-512:] else to_utf8(data)


def _parse_xml(path: str, compound: bytes) -> _Listing | None:
    page = XmlListing.within(compound)
    return None if page is None else parse_listing(page, _may_be_module(path))


def _parse_html(path: str, lines: bytes | None) -> _Listing | None:
    return None if lines is None else parse_listing(HtmlListing(lines), _may_be_module(path))


def _may_be_module(path: str) -> bool:
    return extension(path) not in _NEVER_MODULES
