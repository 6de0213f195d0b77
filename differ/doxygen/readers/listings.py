"""Reads each file's source listing, from the XML or else from the site."""

from collections.abc import Iterator
from functools import partial

from differ.doxygen.charset import to_utf8
from differ.doxygen.draft import Evidence, GraphDraft, is_settled
from differ.doxygen.listing.html_page import HtmlListing, lines_in
from differ.doxygen.listing.linking import source_texts
from differ.doxygen.listing.parse import Listing, parse_listing
from differ.doxygen.listing.xml_page import XmlListing
from differ.doxygen.loader import FileLoader
from differ.doxygen.readers.base import OpenOutput, Reader
from differ.doxygen.site import Site
from differ.errors import UnfinishedBuildError
from differ.model.carriers import Carrier
from differ.model.graph import File
from differ.model.paths import extension, is_c_family

_NEVER_MODULES = frozenset({"h", "hh", "hpp", "hxx", "c"})


def _add(output: OpenOutput, draft: GraphDraft) -> Evidence:
    listings = dict(_from_xml(output.loader, draft))
    unlisted = draft.files.keys() - listings.keys()
    sources = (e for e in draft.catalog.entries if is_c_family(e.path) and not e.collides)
    wanted = {e.key: draft.files[e.path] for e in sources if e.path in unlisted}
    if wanted and (site := draft.site or _site_beside_xml(output)):
        listed = (e for e in site.catalog.entries if e.key in wanted and not e.collides)
        pages = [(wanted[e.key], site.path(e.listing)) for e in listed if e.listing]
        listings.update(_from_site(site, pages))
    return Evidence(texts=source_texts(draft, listings))


READER = Reader([Carrier.LISTINGS], add=_add)


def _site_beside_xml(output: OpenOutput) -> Site | None:
    try:
        return output.site
    except UnfinishedBuildError:
        return None  # the XML is whole without it


def _from_xml(loader: FileLoader, draft: GraphDraft) -> Iterator[tuple[str, Listing]]:
    for source_path, path in loader.each("Reading listings", draft.listings):
        if listing := loader.load(path, _compound, partial(_parse_xml, source_path), "listing"):
            yield source_path, listing


def _from_site(site: Site, pages: list[tuple[File, str]]) -> Iterator[tuple[str, Listing]]:
    def excerpt(loader: FileLoader, path: str) -> bytes | None:
        return lines_in(site.whole_page(loader, path))

    loader = site.loader
    # Some sites are published without their listings. A site that has some should have all.
    if not any(loader.exists(path) for _, path in pages):
        return
    for file, path in loader.each("Reading listings", pages):
        try:
            listing = loader.load(path, excerpt, partial(_parse_html, file.path), "listing")
        except UnfinishedBuildError:
            if not is_settled(file):
                raise
            continue
        if listing:
            yield file.path, listing


def _compound(loader: FileLoader, path: str) -> bytes:
    """Returns a file's XML. It is large, so it is left as it is where markup shows in its bytes."""
    data = loader.tree.read(path)
    return data if b"</doxygen>" in data[-512:] else to_utf8(data)


def _parse_xml(path: str, compound: bytes) -> Listing | None:
    page = XmlListing.within(compound)
    return None if page is None else parse_listing(page, _may_be_module(path))


def _parse_html(path: str, lines: bytes | None) -> Listing | None:
    return None if lines is None else parse_listing(HtmlListing(lines), _may_be_module(path))


def _may_be_module(path: str) -> bool:
    return extension(path) not in _NEVER_MODULES
