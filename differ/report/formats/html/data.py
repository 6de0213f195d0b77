"""The data that the report's script reads: the edges to draw and list, each with a mark.

Nodes go by number, to keep the file small.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import PurePath
from typing import Literal, NamedTuple
from urllib.parse import quote

from differ.analysis.components import by_importance
from differ.analysis.diff import Diff
from differ.analysis.impact import Impact
from differ.compare.comparison import NamelessChange
from differ.model.graph import Coverage
from differ.model.side import SideLabel
from differ.paths import Edge, is_external
from differ.report.change_tree import cost_words
from differ.report.marks import Mark, changed_files
from differ.report.options import ReportOptions
from differ.report.phrases import departed, nameless_words
from differ.wording import printable

_MOST_KEPT = 100_000  # in a larger graph, only those beside a change are in the page
# "changed" is a line that stays, with another target or condition. "follows" follows a move.
PageMark = Mark | Literal["changed", "follows"]
_DEPENDENCY_MARKS = {"new": "added", "gone": "removed", "changed": "changed"}
_NOT_SHOWN = {
    Coverage.UNKNOWN: "what it includes, so that may have changed.",
    Coverage.PARTIAL: "all that it includes, so there may be other changes.",
    Coverage.PROJECT: "which headers from outside the project it includes.",
}


class Row(NamedTuple):
    source: str
    target: str
    mark: PageMark
    remark: str = ""


class PageEdges:
    def __init__(self, impact: Impact, is_whole: bool = False) -> None:
        self._impact = impact
        self._is_whole = is_whole
        self._diff = diff = impact.diff
        self.changed = list(self._changed())
        real = diff.real.unfolded()
        self._marks: dict[tuple[str, str], PageMark] = {
            **{line[:2]: "changed" for line in real.conditions},
            **{edge[:2]: "undecided" for edge in real.undecided},
            **dict.fromkeys(real.added, "added"),
            **dict.fromkeys(real.removed, "removed"),
        }

    def _changed(self) -> Iterator[Row]:
        """Yields the changes that the lead counts."""
        diff = self._diff
        edges = diff.edges
        yield from (Row(move.old, move.new, "moved") for move in diff.files.moved)
        yield from (self._added(edge) for edge in edges.added)
        yield from (self._removed(edge) for edge in edges.removed)
        for line in edges.retargeted:
            yield Row(line.source, line.new, "changed", f"the same line led to {line.old}")
        for source, target, old, _ in edges.conditions:
            now = self._where(Edge(source, target), "new") or "always"
            yield Row(source, target, "changed", f"now {now}; before, {_if(old) or 'always'}")
        for source, target, side, reason in edges.undecided:
            yield Row(source, target, "undecided", f"proven in {side}; {reason}")
        following = diff.following_moves
        yield from (Row(*edge, "follows", "comes with a move") for edge in following.added)
        yield from (Row(*edge, "follows", "goes with a move") for edge in following.removed)

    def kept(self) -> list[Row]:
        """Returns the new side's edges that did not change, whatever the filter hides."""
        graph = self._diff.comparison.all_lines.after.graph
        edges = [e for e in graph.edges() if e not in self._marks and not self.is_ignored(e)]
        if len(edges) > _MOST_KEPT and not self._is_whole:
            touched = {node for row in self.changed for node in row[:2]}
            edges = [edge for edge in edges if not touched.isdisjoint(edge)][:_MOST_KEPT]
        return [Row(*edge, "same", self._where(edge, "new")) for edge in edges]

    def is_ignored(self, edge: tuple[str, str]) -> bool:
        return any(node in self._diff.ignored for node in edge)

    @cached_property
    def hidden(self) -> dict[tuple[str, str], PageMark]:
        """The changed edges that are filtered out or ignored."""
        return {edge: mark for edge, mark in self._marks.items() if not self._diff.shows(*edge)}

    def between_components(self) -> dict[tuple[str | None, str | None], list[Row]]:
        """Returns the edges that came and went, with no move folded, as dependencies count them."""
        diff = self._diff
        component = self._impact.components.of
        following = diff.following_moves
        with_a_move = {*following.added, *following.removed}
        real = diff.unfolded
        rows: dict[tuple[str | None, str | None], list[Row]] = {}
        for row in (*map(self._added, real.added), *map(self._removed, real.removed)):
            remark = _joined(row.remark, "follows a move" * (row[:2] in with_a_move))
            pair = component(row.source), component(row.target)
            rows.setdefault(pair, []).append(row._replace(remark=remark))
        return rows

    def along(self, chain: Sequence[str]) -> list[Row]:
        rows = []
        for edge in map(Edge._make, pairwise(chain)):
            side: SideLabel = "new" if self._diff.new.line(*edge) else "old"
            rows.append(Row(*edge, self._marks.get(edge, "same"), self._where(edge, side)))
        return rows

    def _added(self, edge: Edge) -> Row:
        remark = ""
        if cost := self._impact.edit_costs.get(edge):
            remark = cost_words(cost)
        return Row(*edge, "added", _joined(self._where(edge, "new"), remark))

    def _removed(self, edge: Edge) -> Row:
        remark = ""
        if fate := self._impact.fates.get(edge):
            if fate.chain:
                remark = f"still reached through {' -> '.join(fate.chain[1:-1])}"
            elif fate.status == "lost":
                remark = "no longer reached"
        return Row(*edge, "removed", _joined(self._where(edge, "old"), remark))

    def _where(self, edge: Edge, side: SideLabel) -> str:
        """Returns a line's condition, and the declared configurations that have the line."""
        when = self._diff.condition_of(edge, side)
        names = self._diff.configurations_with(edge, side) if when else []
        return _if(when) + (f" (in {', '.join(names)})" if names else "")


def _if(when: str | None) -> str:
    return f"if {when}" if when else ""


def _joined(*remarks: str) -> str:
    return "; ".join(filter(None, remarks))


class Chain(NamedTuple):
    """A cycle, or the way to a finding."""

    title: str
    nodes: Sequence[str]


class _Numbers(dict[tuple[Literal["node", "component"], str], int]):
    def __missing__(self, key: tuple[Literal["node", "component"], str]) -> int:
        number = self[key] = len(self)
        return number

    def rows(self, rows: Iterable[Row]) -> list[tuple[int, int, str, str]]:
        return [
            (self["node", source], self["node", target], mark, printable(remark))
            for source, target, mark, remark in rows
        ]


def report_data(
    impact: Impact, chains: Sequence[Chain], options: ReportOptions
) -> dict[str, object]:
    diff, component = impact.diff, impact.components.of
    edges = PageEdges(impact, options.everything)
    numbers = _Numbers()
    root = (options.maps[1][0].name or "") if options.maps else ""
    unshown = edges.hidden
    hidden = Counter(node for edge in unshown for node in {*edge})
    data: dict[str, object] = {
        "edges": numbers.rows([*edges.changed, *edges.kept()]),
        "dependencies": list(_dependencies(impact, edges, numbers)),
        "chains": [
            {"title": printable(chain.title), "edges": numbers.rows(edges.along(chain.nodes))}
            for chain in chains
        ],
        "hiddenBy": "the filter" if diff.paths else "the ignore list",
        "hidden": len(unshown),
        "gone": departed(diff),
        "isWhole": options.everything,
        "start": numbers["node", root] if root in diff.new.files else None,
    }
    marks = changed_files(diff)
    pages = _pages(diff, options.site_url)
    nameless = {change.file: change for change in diff.nameless}
    files = {*diff.new.files, *diff.old.files, *hidden}
    facts: dict[int, dict[str, object]] = {}
    for node in sorted(files.union(name for kind, name in numbers if kind == "node")):
        group = component(node)
        facts[numbers["node", node]] = {
            "kind": "external" if is_external(node) else "file",
            "mark": marks.get(node),
            "group": None if group is None else numbers["component", group],
            "page": pages.get(node),
            "spelling": None if is_external(node) else impact.notes.spelling(node),
            "hidden": hidden.get(node),
            "remarks": list(_remarks(diff, node, nameless.get(node))) or None,
        }
    for group, number in Counter(c for edge in unshown for c in {*map(component, edge)}).items():
        if group is not None:
            facts[numbers["component", group]] = {"hidden": number}
    data["nodes"] = [
        {"name": printable(name), "kind": kind}
        | {key: fact for key, fact in facts.get(number, {}).items() if fact is not None}
        for (kind, name), number in numbers.items()
    ]
    return data


def _dependencies(impact: Impact, edges: PageEdges, numbers: _Numbers) -> Iterator[object]:
    """Yields those in which an edge has changed, even if the page does not show that edge."""
    component, behind = impact.components.of, edges.between_components()
    changed = (edge for edge, mark in edges.hidden.items() if mark != "undecided")
    hidden = Counter((component(source), component(target)) for source, target in changed)
    marks: dict[tuple[str | None, str | None], str] = {
        each[:2]: _DEPENDENCY_MARKS[each.status] for each in by_importance(impact.dependencies)
    }
    # A dependency of ignored files alone is not drawn at all.
    lines = impact.diff.comparison.all_lines
    every = (e for side in (lines.before, lines.after) if hidden for e in side.graph.edges())
    drawn = {(component(e[0]), component(e[1])) for e in every if not edges.is_ignored(e)}
    for source, target in dict.fromkeys([*marks, *filter(drawn.__contains__, hidden)]):
        if source is not None and target is not None and source != target:
            yield {
                "from": numbers["component", source],
                "to": numbers["component", target],
                "mark": marks.get((source, target), "changed"),
                "edges": numbers.rows(behind.get((source, target), ())),
                "hidden": hidden[source, target],
            }


def _remarks(diff: Diff, path: str, nameless: NamelessChange | None) -> Iterator[str]:
    """Yields what the arrows of a file do not show."""
    if nameless:
        yield f"It{nameless_words(nameless)}."
    sides = {"old": diff.old.files.get(path), "new": diff.new.files.get(path)}
    for coverage, said in _NOT_SHOWN.items():
        if some := [side for side, file in sides.items() if file and file.coverage is coverage]:
            who = "Neither side shows" if some[1:] else f"The {some[0]} side does not show"
            if coverage is not Coverage.PROJECT or not nameless:
                yield f"{who} {said}"


def _pages(diff: Diff, site_url: str | None) -> dict[str, str]:
    """Returns the address of each file's Doxygen page, on the new side where that has one."""
    pages: dict[str, str] = {}
    for graph in (diff.old, diff.new):
        name = quote(PurePath(graph.name).name)
        if site := site_url.replace("{name}", name) if site_url else graph.site:
            pages |= {
                path: f"{site.rstrip('/')}/{quote(file.page)}"
                for path, file in graph.files.items()
                if file.page
            }
    return pages
