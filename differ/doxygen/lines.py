"""Finds the line of each `#include` in a few files. Only listings have it, and they are large."""

from collections.abc import Collection, Iterator

from differ.doxygen.listings import parse_listing
from differ.doxygen.loader import FileLoader
from differ.doxygen.locate import OutputParts
from differ.doxygen.site import Site
from differ.doxygen.xml import compound_files
from differ.model.paths import basename, ends_with
from differ.tree.base import Tree


def include_lines(
    tree: Tree, output: OutputParts, paths: Collection[str]
) -> dict[str, dict[str, int]]:
    """For each path that has a listing, the line of each spelling. A path may lack its prefix."""
    loader = FileLoader(tree)
    wanted: dict[str, list[str]] = {}
    for path in paths:
        wanted.setdefault(basename(path), []).append(path)
    lines: dict[str, dict[str, int]] = {}
    for whole, listing in sorted(_listings(loader, output), key=lambda pair: len(pair[0])):
        for path in wanted.get(basename(whole), ()):
            if not lines.get(path) and ends_with(whole, path) and loader.exists(listing):
                includes = parse_listing(loader.whole(listing)).includes
                # The first line that is sure to be active wins.
                ranked = sorted(includes, key=lambda i: (i.is_conditional, i.number), reverse=True)
                lines[path] = {include.spelling: include.number for include in ranked}
    return lines


def _listings(loader: FileLoader, output: OutputParts) -> Iterator[tuple[str, str]]:
    if output.xml is not None:
        yield from compound_files(loader, output.xml)
    if output.html is not None:
        site = Site(loader, output.html)
        yield from ((e.path, site.path(e.listing)) for e in site.catalog.entries if e.listing)
