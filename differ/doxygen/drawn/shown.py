"""Reads the graphs that a site's live pages show. Any other graph in the folder is stale."""

import posixpath
from collections.abc import Iterator, Mapping

from differ.doxygen import names, pages
from differ.doxygen.catalog import IndexedFile
from differ.doxygen.drawn.assemble import drawn_files
from differ.doxygen.drawn.drawing import CutOffError, Drawing, NotADrawingError
from differ.doxygen.drawn.files import load_best
from differ.doxygen.drawn.maps import parse_embedded_map
from differ.doxygen.drawn.sheet import Sheet
from differ.doxygen.site import Site
from differ.errors import SourceError
from differ.model.carriers import Carrier
from differ.model.graph import File, Notice


def read_shown_drawings(
    site: Site, known: Mapping[str, File], only: Carrier | None, is_needed: bool
) -> tuple[dict[str, File], list[Notice]]:
    """Unless the graphs are needed, one that is missing or broken is passed over."""
    sheets: list[Sheet] = []
    is_whole = True
    missing: list[str] = []
    documented = [entry for entry in site.catalog.entries if entry.page and not entry.collides]
    for entry in site.loader.each("Reading graphs", documented):
        try:
            for link, backward, drawing in _drawings(site, entry, only):
                if drawing is None:
                    is_whole = False
                    missing += [link] if link.endswith(".svg") else []  # a bitmap is never read
                else:
                    sheets.append(
                        Sheet(
                            entry.path,
                            backward,
                            drawing,
                            lambda box: site.catalog.path_of(box.link),
                        )
                    )
        except SourceError:
            if is_needed:
                raise
            is_whole = False
    if not sheets:
        return {}, []
    if missing and is_needed and only is None:
        raise site.loader.unfinished(missing[0], "is missing")
    drawn = drawn_files(site.catalog, sheets, known, is_whole=is_whole)
    return drawn.files, drawn.warnings


def _drawings(
    site: Site, entry: IndexedFile, only: Carrier | None
) -> Iterator[tuple[str, bool, Drawing | None]]:
    page = site.path(entry.page or "")
    for picture in site.loader.load(
        page, site.pages.pictures_excerpt, pages.parse_pictures, "graphs"
    ):
        backward = _is_backward(entry, picture)
        if backward is None:
            continue
        link = posixpath.normpath(posixpath.join(posixpath.dirname(entry.page or ""), picture.link))
        stem, _, suffix = site.path(link).rpartition(".")
        drawing = load_best(site.loader, stem, only, skip=() if suffix == "svg" else (".svg",))
        if drawing is None and picture.embedded_map and only in (None, Carrier.MAPS):
            try:
                drawing = parse_embedded_map(picture.embedded_map)
            except (CutOffError, NotADrawingError):
                drawing = None
        yield site.path(link), backward, drawing


def _is_backward(entry: IndexedFile, picture: pages.Picture) -> bool | None:
    """None for a picture that is neither of the file's two include graphs."""
    key = names.key_of(picture.link)
    if names.is_numbered(key) and names.is_numbered(entry.key):
        return {1: False, 2: True}.get(int(key[1:]) - int(entry.key[1:]))
    own = [(entry.key, entry.key + names.FORWARD, entry.key + names.BACKWARD)]
    for _, forward, backward in names.possible_keys(entry.path) if names.is_hashed(key) else own:
        if key in (forward, backward):
            return key == backward
    return None
