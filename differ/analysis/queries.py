"""Questions about one graph."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Literal, NamedTuple

from differ.analysis.chains import Search, shortest_chain
from differ.analysis.reach_gap import StandIns
from differ.model.answers import Doubt
from differ.model.graph import Graph, Include
from differ.model.lookup import find_node
from differ.model.nodes import is_external
from differ.model.side import Side

if TYPE_CHECKING:
    import networkx as nx


class Why(NamedTuple):
    source: str
    target: str
    status: Literal["proven", "possible", "undecided", "none"]
    chain: list[str]


class Dependents(NamedTuple):
    target: str
    direct: list[str]
    indirect: list[str]


def to_networkx(graph: Graph, *, possible: bool = False) -> "nx.DiGraph[str]":
    """Exports a graph.

    Nodes have `external`, and files `coverage`. Edges have `proven`, and `spelling` if known.
    """
    import networkx as nx

    result: nx.DiGraph[str] = nx.DiGraph()
    for path in sorted(graph.files):
        result.add_node(path, external=False, coverage=graph.files[path].coverage.value)
    for path in sorted(graph.files):
        file = graph.files[path]
        _add_edges(result, path, file.includes, proven=True)
        _add_edges(result, path, file.possible if possible else (), proven=False)
    return result


def _add_edges(
    result: "nx.DiGraph[str]", path: str, includes: Collection[Include], proven: bool
) -> None:
    for include in includes:
        if include.target not in result:
            result.add_node(include.target, external=is_external(include.target))
        spelling = {"spelling": include.spelling} if include.spelling else {}
        result.add_edge(path, include.target, proven=proven, **spelling)


def why(graph: Graph, file: str, target: str) -> Why:
    """Returns the shortest chain of includes, or whether there can be one."""
    side = Side(graph)
    named = side.possible.edges
    nodes = {*named, *(node for targets in named.values() for node in targets)}
    file, target = (find_node(name, nodes, graph.name) for name in (file, target))
    if chain := shortest_chain(side.proven.edges, file, target):
        return Why(file, target, "proven", chain)
    if chain := shortest_chain(named, file, target):
        return Why(file, target, "possible", chain)
    reached = list(Search(named, [file]))
    is_open = any(isinstance(side.answer(node, target), Doubt) for node in reached)
    has_stand_in = StandIns(filter(is_external, reached)).of(target)
    return Why(file, target, "undecided" if is_open or has_stand_in else "none", [])


def dependents(graph: Graph, header: str) -> Dependents:
    """Returns the files that include a header, directly or through others, by proven edges."""
    import networkx as nx

    edges = to_networkx(graph)
    header = find_node(header, edges.nodes, graph.name)
    direct = set(edges.predecessors(header))
    return Dependents(header, sorted(direct), sorted(nx.ancestors(edges, header) - direct))
