"""Reads the graphs that a site's live pages show. Any other graph in the folder is stale."""

import posixpath
from collections.abc import Iterator, Mapping
from contextlib import suppress

from differ.doxygen import names
from differ.doxygen.catalog import IndexedFile
from differ.doxygen.deduce.assemble import DrawnFiles, drawn_files
from differ.doxygen.deduce.drawing import CutOffError, Drawing, NotADrawingError
from differ.doxygen.deduce.matched import MatchedDrawing, paths_by_link
from differ.doxygen.readers.drawings.files import files_of_drawings, load_best
from differ.doxygen.readers.drawings.maps import parse_embedded_map
from differ.doxygen.readers.drawings.pictures import PagePicture, load_pictures
from differ.doxygen.site import Site
from differ.errors import SourceError
from differ.model.carriers import Carrier
from differ.model.graph import File


def read_shown_drawings(
    site: Site, known: Mapping[str, File], only: Carrier | None
) -> DrawnFiles | None:
    """Returns what the graphs show of the files that are not `known`, or None without any graph.

    Where some files are known from their lists, a graph that is missing or broken is passed over.
    """
    matched_drawings: list[MatchedDrawing] = []
    is_needed = not known
    is_whole = True
    missing: list[str] = []
    site.expect_pages()
    site.loader.tree.expect(_graph_files(site, only))
    for entry in site.loader.each("Reading graphs", site.documented()):
        try:
            pictures = load_pictures(site, entry)
            is_whole = is_whole and pictures is not None
            for link, backward, drawing in _drawings(site, entry, pictures or [], only):
                if drawing is not None:
                    matched = MatchedDrawing(
                        entry.path, backward, drawing, paths_by_link(site.catalog, drawing.pages)
                    )
                    matched_drawings.append(matched)
                    continue
                is_whole = False
                if link.endswith(".svg"):  # a bitmap is never read
                    missing.append(link)
        except SourceError:
            if is_needed:
                raise
            is_whole = False
    if not matched_drawings:
        return None
    if missing and is_needed and only is None:
        raise site.loader.unfinished(missing[0], "is missing")
    return drawn_files(site.catalog, matched_drawings, known, is_whole=is_whole)


def _graph_files(site: Site, only: Carrier | None) -> Iterator[str]:
    """Yields the files of the graphs, in each form that the site has."""
    stems = []
    for entry in site.documented():
        with suppress(SourceError):
            pictures = load_pictures(site, entry) or []
            links = (
                _link_from_top(entry, p) for p in pictures if _is_backward(entry, p) is not None
            )
            stems += [site.path(link).rpartition(".")[0] for link in links]
    yield from files_of_drawings(site.loader.tree, stems, only)


def _link_from_top(entry: IndexedFile, picture: PagePicture) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(entry.page or ""), picture.link))


def _drawings(
    site: Site, entry: IndexedFile, pictures: list[PagePicture], only: Carrier | None
) -> Iterator[tuple[str, bool, Drawing | None]]:
    """Yields each graph on a file's page: its path, whether it shows includers, and its drawing."""
    for picture in pictures:
        backward = _is_backward(entry, picture)
        if backward is None:
            continue
        link = _link_from_top(entry, picture)
        stem, _, suffix = site.path(link).rpartition(".")
        drawing = load_best(site.loader, stem, only, skip=() if suffix == "svg" else (".svg",))
        if drawing is None and picture.embedded_map and only in (None, Carrier.MAPS):
            try:
                drawing = parse_embedded_map(picture.embedded_map)
            except (CutOffError, NotADrawingError):
                drawing = None
        yield site.path(link), backward, drawing


def _is_backward(entry: IndexedFile, picture: PagePicture) -> bool | None:
    """Tells whether a picture shows the file's includers, or None if it is no include graph."""
    key = names.key_of(picture.link)
    if names.is_numbered(key) and names.is_numbered(entry.key):
        return {1: False, 2: True}.get(int(key[1:]) - int(entry.key[1:]))
    own = [(entry.key, entry.key + names.FORWARD, entry.key + names.BACKWARD)]
    for _, forward, backward in names.possible_keys(entry.path) if names.is_hashed(key) else own:
        if key in (forward, backward):
            return key == backward
    return None
