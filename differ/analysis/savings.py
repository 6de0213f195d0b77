"""What some roots would lose if one edge went, for every edge at once."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from differ.analysis.dominators import dominator_tree
from differ.analysis.scales import Scale, Scales
from differ.paths import Adjacency, Edge


class Saving(NamedTuple):
    total: int
    roots: int  # that get lighter


class Savings:
    def __init__(self, adjacency: Adjacency, scales: Scales) -> None:
        self._scales = scales
        self._nodes = list({**adjacency, **{t: () for own in adjacency.values() for t in own}})
        self._numbers = {node: number for number, node in enumerate(self._nodes)}
        self._successors = [[self._numbers[t] for t in adjacency.get(n, ())] for n in self._nodes]
        self._weights: dict[Scale, tuple[list[int], list[int]]] = {}
        self._own_lines: dict[str, dict[str, int]] = {}

    def over(
        self, roots: Sequence[str], progress: Callable[[str, int, int], None] | None = None
    ) -> dict[Edge, Saving]:
        """Returns each edge that saves something."""
        found: dict[tuple[int, int], list[int]] = {}
        for done, root in enumerate(roots):
            if progress:
                progress("Weighing", done, len(roots))
            for source, target, weight in self._of(root):
                tally = found.setdefault((source, target), [0, 0])
                tally[0] += weight
                tally[1] += 1
        nodes = self._nodes
        return {Edge(nodes[s], nodes[t]): Saving(*tally) for (s, t), tally in found.items()}

    def of_own_line(self, edge: Edge) -> int:
        """Returns what the edge's source would lose."""
        if edge.source not in self._own_lines:
            root = self._numbers[edge.source]
            own = {self._nodes[t]: weight for s, t, weight in self._of(edge.source) if s == root}
            self._own_lines[edge.source] = own
        return self._own_lines[edge.source].get(edge.target, 0)

    def _of(self, root: str) -> Iterator[tuple[int, int, int]]:
        scale = self._scales.of(root)
        own, own_parts = self._weights_in(scale)
        nodes, parents, is_cut_off = dominator_tree(self._successors, self._numbers[root])
        behind = [own[node] for node in nodes]
        # Standard headers share their parts. One goes only if all that bring it are behind the cut.
        inside = [own_parts[node] for node in nodes]
        outside = [0] * len(nodes)
        for place, parent in enumerate(parents[:-1]):
            behind[parent] += behind[place]
            if inside[place]:
                outside[place] = inside[parent]  # so far, those of its earlier siblings
                inside[parent] |= inside[place]
        later = [0] * len(nodes)
        for place in range(len(nodes) - 2, -1, -1):
            parent, weight = parents[place], behind[place]
            if parts := inside[place]:
                outside[place] |= outside[parent] | later[parent]
                later[parent] |= parts
            if is_cut_off[place]:
                weight += scale.of_parts(parts & ~outside[place]) if parts else 0
                if weight:
                    yield nodes[parent], nodes[place], weight

    def _weights_in(self, scale: Scale) -> tuple[list[int], list[int]]:
        if scale not in self._weights:
            own = [scale.own.get(node, 0) for node in self._nodes]
            self._weights[scale] = own, [scale.parts.get(node, 0) for node in self._nodes]
        return self._weights[scale]
