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

    def touched(self) -> set[str]:
        """Returns the files that differ, and all that may lead to one. The rest read alike."""
        old, new = self.old.names, self.new.names
        found = {path for path in old.keys() | new.keys() if old.get(path) != new.get(path)}
        files = self.new.graph.files
        found.update(
            path for path, file in files.items() if found and (file.computed or file.possible)
        )
        pending = list(found)
        while pending:
            path = pending.pop()
            more = {p for release in self for p in release.includers.get(path, ())} - found
            found |= more
            pending += more
        return found


def releases_of(interface: Interface, system: Graph | None = None) -> Releases:
    """`system` is the library of a compiler, whose headers take the place of the table's."""
    old, new = interface.comparison.read.old, interface.comparison.read.new
    index = index_of(*(graph.names or {} for graph in (old, new, system) if graph))
    own = Release(system, system.names or {}, index, str) if system else None
    spelling = cache(lambda path: (line := interface.spelling(path)) and bare(line))
    return Releases(*(Release(g, g.names or {}, index, spelling, own) for g in (old, new)))
