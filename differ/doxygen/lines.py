"""Finds the line of each `#include` in a few files. Only listings have it, and they are large."""

from collections.abc import Collection, Iterator

from differ.doxygen.listings import parse_listing
from differ.doxygen.locate import locate
from differ.doxygen.site import Site
from differ.doxygen.visit import Visit
from differ.doxygen.xml import compound_files
from differ.model.paths import basename, ends_with
from differ.tree.base import Tree


def include_lines(tree: Tree, start: str, paths: Collection[str]) -> dict[str, dict[str, int]]:
    """For each path that has a listing, the line of each spelling. A path may lack its prefix."""
    visit = Visit(tree)
    wanted: dict[str, list[str]] = {}
    for path in paths:
        wanted.setdefault(basename(path), []).append(path)
    lines: dict[str, dict[str, int]] = {}
    for whole, listing in sorted(_listings(visit, start), key=lambda pair: len(pair[0])):
        for path in wanted.get(basename(whole), ()):
            if not lines.get(path) and ends_with(whole, path) and visit.exists(listing):
                includes = parse_listing(visit.whole(listing)).includes
                # The first line that is sure to be active wins.
                ranked = sorted(includes, key=lambda i: (i.is_conditional, i.number), reverse=True)
                lines[path] = {include.spelling: include.number for include in ranked}
    return lines


def _listings(visit: Visit, start: str) -> Iterator[tuple[str, str]]:
    output = locate(visit.tree, start)
    if output.xml is not None:
        yield from compound_files(visit, output.xml)
    if output.html is not None:
        site = Site(visit, output.html)
        yield from ((e.path, site.path(e.listing)) for e in site.catalog.entries if e.listing)
