"""Groups files into components, and rolls a diff's edges up to them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from typing import Literal, NamedTuple

from differ.analysis.diff import Diff
from differ.model.globs import Globs
from differ.model.graph import Graph
from differ.model.side import EdgeSet, Side
from differ.paths import folder, is_external

DependencyStatus = Literal["new", "gone", "changed"]


class Components:
    """The first named globs that match a file give its component; otherwise its folder does."""

    def __init__(self, named: Mapping[str, Sequence[str]]) -> None:
        self._named = {name: Globs(patterns) for name, patterns in named.items()}
        self._unplaced: set[str] = set()
        self._answers: dict[str, str | None] = {}

    def among(self, *graphs: Graph) -> "Components":
        """Returns them without the folders of the files whose whole path no graph gives."""
        files = [(path, file.ending) for graph in graphs for path, file in graph.files.items()]
        placed = {path for path, is_ending in files if not is_ending}
        known = copy(self)
        known._unplaced, known._answers = {path for path, _ in files} - placed, {}
        return known

    def of(self, node: str) -> str | None:
        """Returns a node's component. An external has none, unless a glob names it."""
        if node not in self._answers:
            default = None if is_external(node) or node in self._unplaced else folder(node) or "./"
            matches = (name for name, globs in self._named.items() if node in globs)
            self._answers[node] = next(matches, default)
        return self._answers[node]


class Dependency(NamedTuple):
    """How the edges from one component to another changed."""

    source: str
    target: str
    added: int
    removed: int
    status: DependencyStatus


def by_importance(dependencies: Iterable[Dependency]) -> list[Dependency]:
    """Returns the new ones first, then those that are gone, and within each the largest change."""
    ranks = {"new": 0, "gone": 1, "changed": 2}
    return sorted(dependencies, key=lambda d: (ranks[d.status], -d.added - d.removed, d))


def changed_dependencies(diff: Diff, components: Components) -> list[Dependency]:
    def crossing(edges: Sequence[tuple[str, str]]) -> Counter[tuple[str, str]]:
        ends = ((components.of(source), components.of(target)) for source, target in edges)
        return Counter((a, b) for a, b in ends if a is not None and b is not None and a != b)

    edges = diff.unfolded
    added, removed = crossing(edges.added), crossing(edges.removed)
    changed = added.keys() | removed.keys()
    sources = {source for source, _ in changed}
    lines = diff.comparison.all_lines
    before, after = (
        _possible_targets(side, lines.widest(side), components, sources)
        for side in (lines.before, lines.after)
    )
    dependencies = []
    for pair in sorted(changed):
        source, target = pair
        status: DependencyStatus = "changed"
        if not before.may_depend(source, target):
            status = "new"
        elif not after.may_depend(source, target):
            status = "gone"
        dependencies.append(Dependency(source, target, added[pair], removed[pair], status))
    return dependencies


class _PossibleTargets(NamedTuple):
    named: set[tuple[str, str | None]]
    unbounded: set[str]  # the components with a file that may include anything

    def may_depend(self, source: str, target: str) -> bool:
        return source in self.unbounded or (source, target) in self.named


def _possible_targets(
    side: Side, widest: EdgeSet, components: Components, sources: set[str]
) -> _PossibleTargets:
    found = _PossibleTargets(set(), set())
    for path, targets in widest.edges.items():
        source = components.of(path)
        if source is not None and source in sources and path not in side.lacked:
            found.named.update((source, components.of(target)) for target in targets)
            if widest.is_unbounded(path):
                found.unbounded.add(source)
    return found
