"""Groups files into components, and rolls a diff's edges up to them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from differ.analysis.diff import Diff
from differ.model.globs import Globs
from differ.model.graph import Graph
from differ.model.nodes import is_external
from differ.model.paths import folder


class Components:
    """The first named globs that match a file give its component; otherwise its folder does."""

    def __init__(self, named: Mapping[str, Sequence[str]]) -> None:
        self._named = {name: Globs(patterns) for name, patterns in named.items()}
        self._answers: dict[str, str | None] = {}

    def of(self, node: str) -> str | None:
        """An external belongs to none, unless a glob in angle brackets names it."""
        if node not in self._answers:
            default = None if is_external(node) else folder(node) or "./"
            matches = (name for name, globs in self._named.items() if node in globs)
            self._answers[node] = next(matches, default)
        return self._answers[node]


class Dependency(NamedTuple):
    """How the edges from one component to another changed."""

    source: str
    target: str
    added: int
    removed: int
    status: Literal["new", "gone", "changed"]


def changed_dependencies(diff: Diff, components: Components) -> list[Dependency]:
    def crossing(edges: Sequence[tuple[str, str]]) -> Counter[tuple[str, str]]:
        ends = ((components.of(source), components.of(target)) for source, target in edges)
        return Counter((a, b) for a, b in ends if a is not None and b is not None and a != b)

    edges = diff.real.unfolded().only(diff.shows)
    added, removed = crossing(edges.added), crossing(edges.removed)
    changed = added.keys() | removed.keys()
    before = _possible(diff.old, components, changed)
    after = _possible(diff.new, components, changed)
    unsure = crossing([(edge.source, edge.target) for edge in edges.undecided])
    dependencies = []
    for pair in sorted(changed):
        is_new = pair not in before and pair not in unsure
        is_gone = pair not in after and pair not in unsure
        status: Literal["new", "gone", "changed"] = (
            "new" if is_new else "gone" if is_gone else "changed"
        )
        dependencies.append(Dependency(*pair, added[pair], removed[pair], status))
    return dependencies


def _possible(
    graph: Graph, components: Components, pairs: set[tuple[str, str]]
) -> set[tuple[str, str | None]]:
    sources = {source for source, _ in pairs}
    return {
        (source, components.of(include.target))
        for path, file in graph.files.items()
        if (source := components.of(path)) in sources
        for include in file.includes + file.possible
    }
