"""What each picture of the report shows: the components, one of them, a file, or a chain."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from differ.analysis.impact import Impact
from differ.model.nodes import is_external
from differ.report.marks import Mark, MarkedEdge, changed_edges, changed_files

GROUP = "\0"  # starts the name of a component, so that no file has it
_MOST_GROUPS = 60
_OVERVIEW_EDGES = 22
_CHANGED_EDGES = 24
_UNCHANGED_EDGES = 8
_EVERY_FILE = 4_000  # in a larger graph, only files that a change touches get a picture


class Arrow(NamedTuple):
    source: str
    target: str
    mark: Mark
    label: str = ""
    is_highlighted: bool = False


class Picture(NamedTuple):
    focus: str | None
    arrows: list[Arrow]
    left_out: int = 0


class Views:
    def __init__(self, impact: Impact, chains: Sequence[Sequence[str]]) -> None:
        """`chains` are cycles and the chains of findings, to be highlighted."""
        self.impact = impact
        self.diff = impact.diff
        self.chains = chains
        self.edges = changed_edges(self.diff)
        self.marks = changed_files(self.diff)
        self._edge_marks = {edge[:2]: edge.mark for edge in self.edges}
        self._touching: dict[str, list[MarkedEdge]] = {}
        for edge in self.edges:
            for node in dict.fromkeys(edge[:2]):
                self._touching.setdefault(node, []).append(edge)
        self._chain_of = {node: chain for chain in reversed(chains) for node in chain[:2]}
        self._includers = self.diff.new.includers()
        self._depth = self._folder_depth()

    def _folder_depth(self) -> int:
        """Folders that serve as components are cut short until a picture can hold them."""
        names = {self.impact.components.of(n) or "" for n in (*self._touching, *self.marks)}
        depth = max((name.count("/") for name in names), default=1)
        while depth > 1 and len({_cut(name, depth) for name in names}) > _MOST_GROUPS:
            depth -= 1
        return max(depth, 1)

    def group(self, node: str) -> str | None:
        name = self.impact.components.of(node)
        return None if name is None else GROUP + _cut(name, self._depth)

    def nodes(self) -> list[str]:
        """Returns the nodes that get a picture."""
        files = self.diff.new.files
        chained = (node for chain in self.chains for node in chain)
        return sorted(
            {*self._touching, *self.marks, *chained, *(files if len(files) <= _EVERY_FILE else ())}
        )

    def dependencies(self) -> list[Arrow]:
        """Returns the arrows between components, those that came or went first."""

        def ends(edges: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
            pairs = ((self.group(source), self.group(target)) for source, target in edges)
            return ((a, b) for a, b in pairs if a and b and a != b)

        edges = self.diff.edges.unfolded()
        added, removed = Counter(ends(edges.added)), Counter(ends(edges.removed))
        unsure = Counter(ends(edge[:2] for edge in edges.undecided))
        lines = self.diff.comparison.all_lines
        before, after = (
            Counter(ends(graph.edges())) for graph in (lines.before.graph, lines.after.graph)
        )
        arrows = []
        for pair in sorted(added.keys() | removed.keys() | unsure.keys()):
            mark: Mark = (
                "same"
                if pair in before and pair in after
                else "added"
                if pair in after
                else "removed"
            )
            counts = zip("+-?", (added[pair], removed[pair], unsure[pair]), strict=True)
            label = " ".join(f"{sign}{number}" for sign, number in counts if number)
            arrows.append(
                Arrow(*pair, "undecided" if mark != "same" and pair in unsure else mark, label)
            )
        arrows.sort(key=lambda a: (a.mark != "added", -added[a[:2]] - removed[a[:2]]))
        shown = {node for arrow in arrows for node in arrow[:2]}
        if len(arrows) < _OVERVIEW_EDGES // 2:
            changed = {arrow[:2] for arrow in arrows}
            shown |= {group for node in self._touching if (group := self.group(node))}
            rest = (
                p
                for p, _ in after.most_common()
                if p not in changed and (not shown or shown.intersection(p))
            )
            arrows += [
                Arrow(*pair, "same") for pair in list(rest)[: _OVERVIEW_EDGES // 2 - len(arrows)]
            ]
        return arrows

    def overview(self, dependencies: list[Arrow]) -> Picture:
        return _capped(None, dependencies, _OVERVIEW_EDGES)

    def groups(self, dependencies: list[Arrow]) -> dict[str, Picture]:
        """Draws each component's changed edges, with others' files as their components."""
        tallies: dict[str, Counter[MarkedEdge]] = {
            node: Counter() for a in dependencies for node in a[:2]
        }
        for source, target, mark in self.edges:
            start, end = self.group(source), self.group(target)
            if start:
                tallies.setdefault(start, Counter())[
                    MarkedEdge(source, target if end in (start, None) else end or "", mark)
                ] += 1
            if end and start and end != start:
                tallies.setdefault(end, Counter())[MarkedEdge(start, target, mark)] += 1
        pictures = {}
        for group, tally in tallies.items():
            arrows = [
                Arrow(*edge, str(number) if number > 1 else "")
                for edge, number in tally.most_common()
            ]
            if len(arrows) > _CHANGED_EDGES or not arrows:
                arrows = [arrow for arrow in dependencies if group in arrow[:2]] or arrows
            pictures[group] = _capped(
                group if any(group in a[:2] for a in arrows) else None, arrows, _CHANGED_EDGES
            )
        return pictures

    def neighbourhood(self, node: str) -> Picture:
        changed = sorted(
            self._touching.get(node, ()), key=lambda e: (e.mark != "moved", e.source != node)
        )
        arrows = {edge[:2]: Arrow(*edge) for edge in changed[:_CHANGED_EDGES]}
        file = self.diff.new.files.get(node)
        below = [(node, include.target) for include in file.includes] if file else []
        below.sort(key=lambda pair: is_external(pair[1]))
        above = [(source, node) for source in sorted(self._includers.get(node, ()))]
        left_out = len(changed) - len(arrows)
        for pairs in (below, above):
            unchanged = [pair for pair in pairs if pair not in self._edge_marks]
            arrows |= {pair: Arrow(*pair, "same") for pair in unchanged[:_UNCHANGED_EDGES]}
            left_out += len(unchanged[_UNCHANGED_EDGES:])
        if chain := self._chain_of.get(node):
            arrows |= {arrow[:2]: arrow for arrow in self.chain(chain).arrows}
        return Picture(node, list(arrows.values()), left_out)

    def chain(self, nodes: Sequence[str]) -> Picture:
        arrows = [
            Arrow(*pair, self._edge_marks.get(pair, "same"), "", True) for pair in pairwise(nodes)
        ]
        return _capped(nodes[0], arrows, _CHANGED_EDGES)


def _cut(name: str, depth: int) -> str:
    return "/".join(name.split("/")[:depth]) + "/" if name.count("/") > depth else name


def _capped(focus: str | None, arrows: list[Arrow], most: int) -> Picture:
    return Picture(focus, arrows[:most], len(arrows[most:]))
