"""Finds the graphs that a folder of loose ones should have, by the account of those that it has."""

from collections import Counter
from collections.abc import Mapping, Sequence

from differ.doxygen import names
from differ.doxygen.catalog import Catalog
from differ.doxygen.deduce.matched import MatchedDrawing
from differ.doxygen.draft import MapSet
from differ.model.graph import File

_CROWDED = 10  # neighbours; Doxygen draws no graph for a file with too many, by default 50


def completeness(
    catalog: Catalog, drawings: Sequence[MatchedDrawing], files: Mapping[str, File]
) -> MapSet:
    """Returns which graphs the folder lacks, and which files have an included-by graph.

    A documented file in an include graph has an included-by graph, and the other way round.
    """
    owners: dict[bool, set[str]] = {False: set(), True: set()}
    links: dict[bool, set[str]] = {False: set(), True: set()}
    for matched in drawings:
        owners[matched.backward].add(matched.owner)
        links[matched.backward].update(matched.drawing.pages)
    neighbours = {
        False: Counter({path: len(file.includes) for path, file in files.items()}),
        True: Counter(include.target for file in files.values() for include in file.includes),
    }
    missing = {
        key + (names.BACKWARD if backward else names.FORWARD)
        for backward in (False, True)
        if owners[backward]
        for key in links[not backward]
        if key == names.without_listing(key) and (path := catalog.path_of(key))
        if path not in owners[backward] and neighbours[backward][path] < _CROWDED
    }
    pages = (catalog.by_path[path].page for path in owners[True])
    return MapSet(frozenset(missing), frozenset(filter(None, pages)))
