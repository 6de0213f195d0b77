"""Questions about one graph: which node a user means, what leads to it, and the graph's figures."""

from collections.abc import Collection
from difflib import get_close_matches
from heapq import nlargest
from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec import Struct

from differ.analysis.chain_conditions import ChainConditions
from differ.analysis.chains import Search, shortest_chain
from differ.analysis.reach import Reach, reach_sizes
from differ.analysis.reach_gap import StandIns
from differ.cpp.conditions import NEVER
from differ.errors import QueryError
from differ.model.answers import Doubt
from differ.model.globs import Globs
from differ.model.graph import SHADOWED, Graph, Include
from differ.model.selection import as_recorded, with_selection
from differ.model.side import Side
from differ.paths import bare, basename, ends_with, external, is_external, is_header
from differ.wording import some

if TYPE_CHECKING:
    import networkx as nx

_HEAVIEST = 12


class _Chain(NamedTuple):
    source: str
    target: str
    status: Literal["proven", "possible", "undecided", "none"]
    chain: list[str]


class Why(_Chain):
    """The answer to `why`. It unpacks as its first four attributes."""

    elsewhere: str | None = None  # the condition under which another configuration has a chain


class Dependents(NamedTuple):
    target: str
    direct: list[str]
    indirect: list[str]


def tidied(typed: str) -> str:
    """Returns a path as graphs have it, however the user's shell wrote it."""
    return typed.replace("\\", "/").removeprefix("./")


def find_node(typed: str, nodes: Collection[str], where: str) -> str:
    """Finds a node by its path, by an ending that only it has, or as an external's spelling."""
    name = tidied(typed)
    for exact in (typed, name, external(name), bare(name)):
        if exact in nodes:
            return exact
    matches = sorted(node for node in nodes if ends_with(bare(node), bare(name)))
    files = [node for node in matches if is_external(node) == is_external(name)] or matches
    if len(files) == 1:
        return files[0]
    if files:
        raise QueryError(f"{typed} could be {some(files, 5)}.", "Give more of the path.")
    by_name = {basename(bare(node)): node for node in sorted(nodes)}
    near = [by_name[match] for match in get_close_matches(basename(name), by_name, 3)]
    raise QueryError(
        f"{where} has no {typed}.", f"Did you mean {' or '.join(near)}?" if near else None
    )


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
    file, target = (find_node(name, nodes_of(graph), graph.name) for name in (file, target))
    answer = why_exactly(graph, file, target)
    while not answer.chain and graph.provenance.compiler and SHADOWED + target in graph.files:
        target = SHADOWED + target
        behind = why_exactly(graph, file, target)
        answer = behind if behind.chain else answer
    if not answer.chain and file != target:
        elsewhere = ChainConditions(graph).condition(file, target)
        answer.elsewhere = None if elsewhere == NEVER else elsewhere
    return answer


def why_exactly(graph: Graph, file: str, target: str) -> Why:
    """Is `why` for two nodes by their whole names, which the graph may lack."""
    side = Side(with_selection(graph, as_recorded(graph)))
    named = side.possible.edges
    if chain := shortest_chain(side.proven.edges, file, target):
        return Why(file, target, "proven", chain)
    if chain := shortest_chain(named, file, target):
        return Why(file, target, "possible", chain)
    reached = list(Search(named, [file]))
    is_open = any(isinstance(side.answer(node, target), Doubt) for node in reached)
    has_stand_in = StandIns(filter(is_external, reached)).of(target)
    return Why(file, target, "undecided" if is_open or has_stand_in else "none", [])


def nodes_of(graph: Graph) -> set[str]:
    """Returns the files and the externals of every configuration."""
    lines = (line for file in graph.files.values() for line in file.lines + file.possible)
    return {*graph.files, *(line.target for line in lines)}


def dependents(graph: Graph, header: str) -> Dependents:
    """Returns the files that include a header, directly or through others, by proven edges."""
    import networkx as nx

    edges = to_networkx(with_selection(graph, as_recorded(graph)))
    header = find_node(header, nodes_of(graph), graph.name)
    edges.add_node(header)
    direct = set(edges.predecessors(header))
    return Dependents(header, sorted(direct), sorted(nx.ancestors(edges, header) - direct))


class Measures(Struct):
    """Figures that describe one graph, to be followed over time."""

    cycles: int
    heaviest: dict[str, int]  # the public headers that reach the most, and how many


def measure(graph: Graph, public: Globs) -> Measures:
    reach = Reach(graph.adjacency())
    headers = [
        path for path in sorted(graph.files) if is_header(path) and (not public or path in public)
    ]
    sizes = reach_sizes(reach, headers)
    return Measures(
        len(reach.cycles()), dict(nlargest(_HEAVIEST, sizes.items(), key=lambda item: item[1]))
    )
