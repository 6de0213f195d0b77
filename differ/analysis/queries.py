"""Questions about one graph."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Literal, NamedTuple

from differ.model.graph import Graph, Include
from differ.model.lookup import find_node
from differ.model.nodes import is_external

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
    """Nodes have `external`, and files `coverage`. Edges have `proven`, and `spelling` if known."""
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
    """The shortest chain of includes, or the certainty that there is none."""
    import networkx as nx

    widest = to_networkx(graph, possible=True)
    file, target = (find_node(name, widest.nodes, graph.name) for name in (file, target))
    if chain := _chain(to_networkx(graph), file, target):
        return Why(file, target, "proven", chain)
    if chain := _chain(widest, file, target):
        return Why(file, target, "possible", chain)
    reached = [graph.files[n] for n in {file, *nx.descendants(widest, file)} if n in graph.files]
    is_open = any(
        f.may_include_anything or (is_external(target) and not f.names_externals) for f in reached
    )
    return Why(file, target, "undecided" if is_open else "none", [])


def _chain(graph: "nx.DiGraph[str]", file: str, target: str) -> list[str]:
    import networkx as nx

    if file not in graph or target not in graph:
        return []
    starts = sorted(graph.successors(file)) if file == target else [file]
    chains = [nx.shortest_path(graph, s, target) for s in starts if nx.has_path(graph, s, target)]
    if not chains:
        return []
    return [file, *min(chains, key=len)] if file == target else chains[0]


def dependents(graph: Graph, header: str) -> Dependents:
    """The files that include a header, directly or through others, by proven edges."""
    import networkx as nx

    edges = to_networkx(graph)
    header = find_node(header, edges.nodes, graph.name)
    direct = set(edges.predecessors(header))
    return Dependents(header, sorted(direct), sorted(nx.ancestors(edges, header) - direct))
