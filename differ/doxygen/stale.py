"""Counts what earlier builds left behind. Doxygen never deletes its old output."""

import re

from differ.doxygen.catalog import Catalog
from differ.doxygen.charset import from_disk, readable
from differ.doxygen.loader import FileLoader
from differ.doxygen.names import key_of, without_listing
from differ.model.graph import Notice
from differ.wording import count, some

# The page, listing or XML of a C or C++ file. Examples and other compounds are named otherwise.
_OF_A_SOURCE = re.compile(
    r"(?<!_)(?:__)*_8(?:[ch](?:pp|xx|_09_09)?|cc|hh|[it]pp|inl|tcc)(?:[_-]source)?\.\w*(?:html?|xml|php)$"
)
_SUBFOLDER = re.compile(r"d[0-9a-f]/d[0-9a-f]{2}/")


def stale_notices(loader: FileLoader, folder: str, catalog: Catalog) -> list[Notice]:
    """Returns a warning about any files in a folder that its index does not list."""
    stale = stale_names(loader, folder, catalog)
    if not stale:
        return []
    message = (
        f"Ignored {count(len(stale), 'stale file')} that the index does not list "
        f"({some(stale, 2)}). Empty the output folder before a build to be rid of them."
    )
    return [Notice("stale-files", message)]


def stale_names(loader: FileLoader, folder: str, catalog: Catalog) -> list[str]:
    """Returns the sorted names of the sources' pages and XML that the index does not list."""
    pages = (entry.page or entry.listing or "" for entry in catalog.entries)
    depth = 2 if any(map(_SUBFOLDER.match, pages)) else 0
    start = len(folder) + 1 if folder else 0
    paths = [
        path
        for path in loader.tree.walk(folder, depth)
        if not depth or "/" not in path[start:] or _SUBFOLDER.match(path, start)
    ]
    return loader.derive(f"stale {folder}", (catalog, paths), lambda: _unlisted(paths, catalog))


def _unlisted(paths: list[str], catalog: Catalog) -> list[str]:
    live = {entry.key for entry in catalog.entries}
    stale = []
    for path in paths:
        name = from_disk(path.rpartition("/")[2])
        is_suspect = name.partition(".")[0] not in live and _OF_A_SOURCE.search(name)
        if is_suspect and without_listing(key_of(name)) not in live:
            stale.append(readable(name))
    return sorted(stale)
