"""What the changed edges of a diff mean."""

from functools import cached_property
from typing import Literal, NamedTuple

from differ.analysis.components import Components, Dependency, changed_dependencies
from differ.analysis.costs import Cost, edge_costs
from differ.analysis.diff import Diff
from differ.analysis.notes import Notes
from differ.analysis.reach import reach_of
from differ.analysis.savings import Savings
from differ.analysis.scales import Scales
from differ.compare.comparison import Comparison
from differ.cpp.headers import is_standard
from differ.model.side import SideLabel
from differ.paths import Edge, is_unit


class EdgeFate(NamedTuple):
    """Whether the source of a removed edge can still reach its target."""

    status: Literal["reached", "lost", "undecided"]
    chain: list[str] | None = None


class WeightChange(NamedTuple):
    """The lines of a unit or a public header, with all that it reaches."""

    file: str
    old: int
    new: int


class Impact:
    """A diff with its analysis. Each part is computed when it is first asked for."""

    def __init__(self, diff: Diff, notes: Notes, components: Components) -> None:
        self.diff = diff
        self.notes = notes
        self.components = components.among(diff.old, diff.new)
        self._savings: dict[Comparison, Savings] = {}

    @cached_property
    def fates(self) -> dict[Edge, EdgeFate]:
        """The fate of each removed edge whose source is still there."""
        diff = self.diff
        edges = [edge for edge in diff.edges.removed if edge.source in diff.new.files]
        fates = {}
        for comparison, own in self._by_view(edges, "old"):
            chains = reach_of(comparison.after.proven).chains(own)
            for edge, chain in zip(own, chains, strict=True):
                fates[edge] = EdgeFate("reached", chain) if chain else EdgeFate("undecided")
            unreached = [edge for edge in own if fates[edge].chain is None]
            losses = self.notes.losses_in(comparison)
            fates |= dict.fromkeys(losses.gap.unbridged(unreached), EdgeFate("lost"))
            standard = [edge for edge in unreached if is_standard(edge.target)]
            fates |= dict.fromkeys(losses.kept(standard), EdgeFate("reached"))  # through another
        return fates

    @cached_property
    def costs(self) -> dict[Edge, Cost]:
        """The cost of each added edge."""
        return self._costs(self.diff.edges.added)

    @cached_property
    def edit_costs(self) -> dict[Edge, Cost]:
        """The costs of the edges added to files that are not new, which people read first."""
        new_files = set(self.diff.files.added)
        return self._costs([edge for edge in self.diff.edges.added if edge.source not in new_files])

    def lines_of(self, edge: Edge) -> int | None:
        """Returns the lines that an added edge alone brings to its source, if they are known."""
        if not self._new_scales.has_lines:
            return None
        ((view, _),) = self._by_view([edge], "new")
        if view not in self._savings:
            self._savings[view] = Savings(view.after.proven.edges, self._new_scales)
        return self._savings[view].of_own_line(edge)

    @cached_property
    def weight_changes(self) -> list[WeightChange]:
        """The roots whose lines changed with their includes, by how much."""
        diff = self.diff
        scales = Scales(diff.before.graph), self._new_scales
        if not (diff.changed and all(each.has_lines for each in scales)):
            return []
        old, new = reach_of(diff.before.proven), reach_of(diff.after.proven)
        lost = old.gather(dict.fromkeys((edge.source for edge in diff.edges.removed), 1))
        gained = new.gather(dict.fromkeys((edge.source for edge in diff.edges.added), 1))
        kept = (p for p in diff.new.files if p in diff.old.files and diff.shows(p, p))
        touched = (path for path in kept if lost[path] or gained[path])
        paths = sorted(path for path in touched if is_unit(path) or self.notes.is_public(path))
        before, after = scales[0].totals(old, paths), scales[1].totals(new, paths)
        changes = (WeightChange(path, before[path], after[path]) for path in paths)
        return sorted((c for c in changes if c.old != c.new), key=lambda c: -abs(c.new - c.old))

    @cached_property
    def _new_scales(self) -> Scales:
        return Scales(self.diff.after.graph)

    def _costs(self, edges: list[Edge]) -> dict[Edge, Cost]:
        costs: dict[Edge, Cost] = {}
        for comparison, own in self._by_view(edges, "new"):
            costs |= edge_costs(reach_of(comparison.after.proven), own)
        return costs

    def _by_view(self, edges: list[Edge], side: SideLabel) -> list[tuple[Comparison, list[Edge]]]:
        """Takes each edge in Doxygen's configuration if it is there, and else among all lines."""
        comparison = self.diff.comparison
        graph = comparison.side(side).graph
        outside = [edge for edge in edges if graph.line(*edge) and not graph.include(*edge)]
        inside = sorted(set(edges).difference(outside))
        views = (comparison, inside), (comparison.all_lines, outside)
        return [(view, own) for view, own in views if own]

    @cached_property
    def dependencies(self) -> list[Dependency]:
        return changed_dependencies(self.diff, self.components)
