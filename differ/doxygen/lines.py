"""Finds the line of each `#include` in a few files. Only listings have it, and they are large."""

from collections.abc import Collection, Sequence

from differ.doxygen.draft import ListingFile
from differ.doxygen.readers.base import OpenOutput
from differ.doxygen.readers.listings import parse_listing
from differ.model.paths import basename, ends_with


def include_lines(
    output: OpenOutput, listings: Sequence[ListingFile], paths: Collection[str]
) -> dict[str, dict[str, int]]:
    """Returns the line of each spelling, for each path that has a listing.

    It looks in `listings`, and then in the site's. A path may lack the builder's folder.
    """
    if site := output.site:
        linked = (e for e in site.catalog.entries if e.listing)
        listings = [*listings, *(ListingFile(e.path, site.path(e.listing or "")) for e in linked)]
    wanted: dict[str, list[str]] = {}
    for path in paths:
        wanted.setdefault(basename(path), []).append(path)
    lines: dict[str, dict[str, int]] = {}
    for source_path, listing in sorted(listings, key=lambda listing: len(listing.source_path)):
        for path in wanted.get(basename(source_path), ()):
            is_wanted = not lines.get(path) and ends_with(source_path, path)
            if is_wanted and output.loader.exists(listing):
                lines[path] = _line_numbers(output.loader.whole(listing))
    return lines


def _line_numbers(listing: bytes) -> dict[str, int]:
    """Returns each spelling's first line that is sure to be active, or else its first line."""
    includes = parse_listing(listing).includes
    ranked = sorted(includes, key=lambda i: (i.is_conditional, i.number), reverse=True)
    return {include.spelling: include.number for include in ranked}
