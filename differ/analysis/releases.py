"""The two releases of an interface, with their names in one index."""

from functools import cache
from typing import NamedTuple

from differ.analysis.interface import Interface
from differ.model.graph import Graph
from differ.model.release import Release, index_of
from differ.paths import bare


class Releases(NamedTuple):
    old: Release
    new: Release


def releases_of(interface: Interface, system: Graph | None = None) -> Releases:
    """`system` is the library of a compiler, whose headers take the place of the table's."""
    old, new = interface.comparison.read.old, interface.comparison.read.new
    index = index_of(*(graph.names or {} for graph in (old, new, system) if graph))
    own = Release(system, system.names or {}, index, str) if system else None
    spelling = cache(lambda path: (line := interface.spelling(path)) and bare(line))
    return Releases(*(Release(g, g.names or {}, index, spelling, own) for g in (old, new)))
