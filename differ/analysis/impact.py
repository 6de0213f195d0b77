"""What the changed edges of a diff mean."""

from functools import cached_property
from typing import Literal, NamedTuple

from differ.analysis.components import Components, Dependency, changed_dependencies
from differ.analysis.costs import Cost, edge_costs
from differ.analysis.diff import Diff
from differ.analysis.interface import Notes
from differ.analysis.reach import reach_of
from differ.model.nodes import Edge


class Fate(NamedTuple):
    """Whether the source of a removed edge can still reach its target."""

    status: Literal["reached", "lost", "undecided"]
    chain: list[str] | None = None


class Impact:
    """A diff with its analysis. Each part is computed when it is first asked for."""

    def __init__(self, diff: Diff, notes: Notes, components: Components) -> None:
        self.diff = diff
        self.notes = notes
        self.components = components

    @cached_property
    def fates(self) -> dict[Edge, Fate]:
        """The fate of each removed edge whose source is still there."""
        diff = self.diff
        edges = [edge for edge in diff.edges.removed if edge.source in diff.new.files]
        if not edges:
            return {}
        fates = {}
        for edge, chain in zip(edges, reach_of(diff.after.proven).chains(edges), strict=True):
            fates[edge] = Fate("reached", chain) if chain else Fate("undecided")
        unreached = [edge for edge in edges if fates[edge].chain is None]
        return fates | dict.fromkeys(self.notes.losing.gap.unbridged(unreached), Fate("lost"))

    @cached_property
    def costs(self) -> dict[Edge, Cost]:
        """The cost of each added edge."""
        added = self.diff.edges.added
        return edge_costs(reach_of(self.diff.after.proven), added) if added else {}

    @cached_property
    def edit_costs(self) -> dict[Edge, Cost]:
        """The costs of the edges added to files that are not new, which people read first."""
        new_files = set(self.diff.files.added)
        added = [edge for edge in self.diff.edges.added if edge.source not in new_files]
        return edge_costs(reach_of(self.diff.after.proven), added) if added else {}

    @cached_property
    def dependencies(self) -> list[Dependency]:
        return changed_dependencies(self.diff, self.components)
