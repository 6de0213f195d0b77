"""Follows whether one file reaches another through a series of graphs."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from differ.analysis.history import EdgeEvent
from differ.analysis.queries import find_node, nodes_of, why_exactly
from differ.compare.comparison import compare
from differ.errors import QueryError
from differ.model.graph import Graph, Inventory
from differ.paths import Edge


class Turn(NamedTuple):
    """A graph in which the file began or ceased to reach the target."""

    stage: int
    change: EdgeEvent
    chain: list[str]  # that it has now, or had before
    edge: Edge | None  # of the chain, that came or went


class _Known(NamedTuple):
    """The last graph that decided the question."""

    graph: Graph
    chain: list[str]


class ReachFollower:
    """`file` and `target` are as the user typed them, and then as the latest graph has them."""

    def __init__(self, file: str, target: str) -> None:
        self.file, self.target = self._typed = file, target
        self._found: set[int] = set()  # the ends that some graph has had
        self._refusals: dict[int, QueryError] = {}

    def turns(self, graphs: Iterable[tuple[Graph, bool]]) -> Iterator[Turn]:
        """Each graph comes with whether its scope collapsed. One that cannot say is passed over."""
        known = None
        for stage, (graph, is_collapsed) in enumerate(graphs):
            chain = self._chain(graph, known)
            if chain is None or (is_collapsed and not chain):
                continue
            if known is None and chain:
                yield Turn(stage, "present", chain, None)
            elif known and chain and not known.chain:
                yield Turn(stage, "added", chain, _first_lacked(chain, known.graph))
            elif known and known.chain and not chain:
                yield Turn(stage, "removed", known.chain, _first_lacked(known.chain, graph))
            known = _Known(graph, chain)
        for end in sorted(self._refusals.keys() - self._found):
            raise self._refusals[end]

    def _chain(self, graph: Graph, known: _Known | None) -> list[str] | None:
        nodes = nodes_of(graph)
        self.file, self.target = (
            self._name(end, name, nodes, graph, known)
            for end, name in enumerate((self.file, self.target))
        )
        if self.file not in graph.files and graph.inventory is Inventory.OPEN:
            return None
        answer = why_exactly(graph, self.file, self.target)
        return answer.chain if answer.status in ("proven", "none") else None

    def _name(
        self, end: int, name: str, nodes: set[str], graph: Graph, known: _Known | None
    ) -> str:
        """Returns what a graph calls one end, which may have moved."""
        if name not in nodes and known and name in known.graph.files:
            name = compare(known.graph, graph, accept_scope=True).moved_to.get(name, name)
        if name not in nodes:
            try:
                name = find_node(self._typed[end], nodes, "The store")
            except QueryError as refusal:
                if refusal.hint or end not in self._refusals:
                    self._refusals[end] = refusal
                return name
        self._found.add(end)
        return name


def _first_lacked(chain: list[str], graph: Graph) -> Edge | None:
    return next((Edge(*ends) for ends in pairwise(chain) if not graph.include(*ends)), None)
