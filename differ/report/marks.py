"""The edges of a graph or a diff, each with how a picture should mark it."""

from typing import TYPE_CHECKING, Literal, NamedTuple

from differ.model.graph import Graph

if TYPE_CHECKING:  # `differ show` has no use for the comparison
    from differ.analysis.diff import Diff

Mark = Literal["same", "added", "removed", "moved", "undecided"]
LABELS: dict[Mark, str] = {
    "same": "",
    "added": "+",
    "removed": "-",
    "moved": "moved",
    "undecided": "?",
}


class MarkedEdge(NamedTuple):
    source: str
    target: str
    mark: Mark


def graph_edges(graph: Graph) -> list[MarkedEdge]:
    """Returns every edge of the graph. A possible one is marked as undecided."""
    files = graph.files.values()
    edges = [MarkedEdge(*edge, "same") for edge in graph.edges()]
    return sorted(
        edges + [MarkedEdge(f.path, i.target, "undecided") for f in files for i in f.possible]
    )


def changed_edges(diff: "Diff") -> list[MarkedEdge]:
    """Returns the edges that changed, and for each move an edge from the old path to the new."""
    edges = diff.edges.unfolded()
    return [
        *sorted(
            [
                *(MarkedEdge(*e, "added") for e in edges.added),
                *(MarkedEdge(*e, "removed") for e in edges.removed),
            ]
        ),
        *(MarkedEdge(move.old, move.new, "moved") for move in diff.files.moved),
        *(MarkedEdge(edge.source, edge.target, "undecided") for edge in edges.undecided),
    ]


def changed_files(diff: "Diff") -> dict[str, Mark]:
    """Returns the mark of each file that came, went or moved."""
    marks: dict[str, Mark] = dict.fromkeys(diff.files.added, "added")
    marks.update(dict.fromkeys(diff.files.removed, "removed"))
    marks.update((path, "moved") for move in diff.files.moved for path in (move.old, move.new))
    return marks


def filter_note(diff: "Diff") -> str:
    """Returns the words that name a diff's filter, or none."""
    return f"Filtered to {', '.join(diff.paths)}" if diff.paths else ""
