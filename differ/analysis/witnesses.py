"""Finds configurations that show what one side has and the other lacks.

Where none is declared, anything that can be compiled counts. Rules and analyses each work on one
configuration, so they are run on a few *witnesses*, which between them show every such case.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import starmap
from typing import NamedTuple

from differ.analysis.boundaries import Boundary
from differ.analysis.intricate import IntricateMacros
from differ.analysis.presence import Presence, flow, is_earlier
from differ.analysis.reach import blocks, marks, reach_of, selected
from differ.analysis.tangles import ComponentOf, Join, Tangles
from differ.compare.comparison import Comparison
from differ.cpp.conditions import all_of
from differ.cpp.diagrams import (
    EVERYWHERE,
    NOWHERE,
    Diagram,
    Diagrams,
    TooComplexError,
    Values,
)
from differ.cpp.expressions import is_name, names_in
from differ.cpp.headers import is_only_cpp
from differ.model.graph import File, Graph, Include
from differ.model.selection import Selection, is_recorded, select
from differ.model.side import SideLabel
from differ.paths import Edge

_MOST_WITNESSES = 64
_CPP: Values = {"__cplusplus": 201703}  # unless a case needs another language
_OTHER: dict[SideLabel, SideLabel] = {"old": "new", "new": "old"}


class Case(NamedTuple):
    """Something that one side `has` in some configurations, and that the other `had` in some."""

    has: Diagram
    had: Diagram = NOWHERE


class Witnesses:
    """Its generators of cases are lazy, so that `views` can give up on one that is too complex."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._diagrams = Diagrams()
        read = comparison.read
        self._intricate = intricate = IntricateMacros(read.old, read.new)
        self._presence = {
            "old": Presence(read.old, self._diagrams, lambda: intricate.names),
            "new": Presence(read.new, self._diagrams, lambda: intricate.names),
        }
        self._views: dict[frozenset[tuple[str, int | None]], Comparison] = {}
        self._example = cache(self._find_example)
        self._only = cache(self._find_only)
        self.forget_doubts()

    def forget_doubts(self) -> None:
        self.has_given_up = False
        self.redefined: set[str] = set()  # intricate macros on which a case may hang unseen

    def views(self, cases: Iterable[Case]) -> list[Comparison]:
        """Returns at least one configuration, and for each case, one in which only `has` holds.

        If that takes too many, the last view has every line.
        """
        views: list[Comparison] = []
        self._diagrams.start_question()
        try:
            for values in self._covering(cases):
                if len(views) == _MOST_WITNESSES:
                    raise TooComplexError
                views.append(self._view({**_CPP, **values}))
        except (TooComplexError, RecursionError):
            self.has_given_up = True
            views.append(self._comparison.all_lines)
        self._diagrams.start_question()
        return views

    def can_hold(self, edges: Iterable[Edge], side: SideLabel) -> bool:
        """Tells whether some configuration has all those lines. In doubt it does."""
        graph, diagrams = self._graph(side), self._diagrams
        where = EVERYWHERE
        try:
            for edge in filter(lambda edge: graph.line(*edge), edges):
                where = diagrams.both(where, self._presence[side].line(*edge))
        except (TooComplexError, RecursionError):
            return True
        return where != NOWHERE

    def is_never_shifted(self, pair: Edge, side: SideLabel) -> bool:
        """Tells whether a header reaches a node on the other side wherever it does on `side`."""
        try:
            return self._example(self._shift(*pair, side)) is None
        except (TooComplexError, RecursionError):
            return False

    def hangs_on_redefined(self, pair: Edge, side: SideLabel) -> bool:
        """Tells whether a pair is of `side` alone only for some values of unfollowed macros.

        Where the sides define those differently, the values may never come about.
        """
        diagrams, changed = self._diagrams, self._intricate.changed
        if not changed:
            return False
        try:
            elsewhere = diagrams.without(EVERYWHERE, self._only(self._shift(*pair, side)))
            freed = diagrams.whatever(elsewhere, lambda test: bool(names_in(test) & changed))
        except (TooComplexError, RecursionError):
            return True
        return freed == EVERYWHERE

    def example_of(self, pair: Edge, side: SideLabel) -> str | None:
        """Returns the condition for one configuration in which only `side` has a pair."""
        try:
            case = self._shift(*pair, side)
            where = self._only(case)
            values = self._example(case) or {}
        except (TooComplexError, RecursionError):
            return None

        def test(subject: str, value: int | None) -> str | None:
            is_any_value = value is not None and all(
                self._diagrams.holds(where, {**values, subject: n}) for n in (0, -1, 1 << 40)
            )
            if is_name(subject) and (value is None or is_any_value):
                return f"{'!' * (value is None)}defined({subject})"
            return f"({subject}) == {value or 0}"

        return all_of(starmap(test, values.items()))

    def crossings(self, boundaries: Sequence[Boundary]) -> Iterator[Case]:
        """Yields a case for each line that crosses a boundary on the new side."""
        comparison = self._comparison
        had: dict[Edge, Diagram] = {}
        for edge, where in self._crossings(boundaries, "old"):
            for name in comparison.carried_to(comparison.after, [edge]):
                had[name] = self._diagrams.either(had.get(name, NOWHERE), where)
        for edge, where in self._crossings(boundaries, "new"):
            self._heed(where)
            yield Case(where, had.get(edge, NOWHERE))

    def cycles(
        self,
        component_of: ComponentOf | None = None,
        is_cut: Callable[[tuple[str, str]], bool] = lambda _: False,
        is_judged: Callable[[str], bool] = lambda _: True,
    ) -> Iterator[Case]:
        """Yields a case for each join that may close a cycle which the old side lacks.

        Such a cycle has a join that is active where it was not, so no other needs a search.
        """
        comparison, diagrams = self._comparison, self._diagrams
        lines = comparison.all_lines
        tangles = Tangles(lines.after.proven, component_of)
        new = {
            join: diagrams.any_of(self._presence["new"].line(*e) for e in edges if not is_cut(e))
            for join, edges in tangles.joins.items()
            if not is_cut(join)
        }
        onward: dict[str, list[tuple[str, Diagram]]] = {}
        back: dict[str, list[tuple[str, Diagram]]] = {}
        for (start, end), where in new.items():
            onward.setdefault(start, []).append((end, where))
            back.setdefault(end, []).append((start, where))
        for join, had in self._earlier_joins(new, component_of):
            self._heed(new[join])
            if diagrams.without(new[join], had) == NOWHERE:
                continue
            after = flow(diagrams, [join.end], lambda unit: onward.get(unit, ()))
            yield Case(diagrams.both(new[join], after.get(join.start, NOWHERE)), had)
            if not any(map(is_judged, join)):
                before = flow(diagrams, [join.start], lambda unit: back.get(unit, ()))
                for unit in filter(is_judged, sorted(after.keys() & before.keys())):
                    way_round = diagrams.both(after[unit], before[unit])
                    yield Case(diagrams.both(new[join], way_round), had)

    def shifts(
        self, side: SideLabel, is_judged: Callable[[str], bool], is_counted: Callable[[str], bool]
    ) -> Iterator[Case]:
        """Yields cases in which a header of both sides may reach a node on `side` alone."""
        own, other = self._graph(side), self._graph(_OTHER[side])
        headers = sorted(filter(is_judged, own.files.keys() & other.files.keys()))
        ever = reach_of(self._comparison.all_lines.side(side).proven)
        widened = self._widened(side)
        if self._intricate.changed:
            leads = ever.gather(dict.fromkeys(filter(is_counted, ever.component), 1))
            is_reached = ever.spread(dict.fromkeys(headers, 1)).__getitem__
            for path in filter(is_reached, own.files):
                for line in own.files[path].lines:
                    if leads[line.target]:
                        self._heed(self._presence[side].line(path, line.target))
        below = ever.spread(marks(edge.target for edge in widened))
        above = ever.gather(marks(edge.source for edge in widened))
        always = self._presence[_OTHER[side]].reach.always
        # A line costs nobody what its own file reaches anyway.
        bridged = always.spread(marks(edge.source for edge in widened))
        cutting = {node: bits for node in ever.component if (bits := below[node] & ~bridged[node])}
        cuts = list(widened.values())
        for block in blocks(sorted(filter(is_counted, cutting))):
            reached, kept = ever.gather(marks(block)), always.gather(marks(block))
            by_target: dict[str, list[str]] = {}
            for header in filter(above.__getitem__, headers):
                for target in selected(block, reached[header] & ~kept[header]):
                    by_target.setdefault(target, []).append(header)
            for target, some in by_target.items():
                passed = ((h, above[h] & cutting[target]) for h in some)
                found = {(self._shift(h, target, side), lines) for h, lines in passed if lines}
                # A finding is of one line, so each line on the way needs its own case.
                for (has, had), lines in sorted(found):
                    for cut in sorted(set(selected(cuts, lines))):
                        yield Case(self._diagrams.both(has, cut), had)

    def arrivals(
        self, is_judged: Callable[[str], bool], is_counted: Callable[[str], bool]
    ) -> Iterator[Case]:
        """Yields a case for each node that a new header reaches, against any old header."""
        old, new = self._graph("old").files, self._graph("new").files
        arrived = sorted(filter(is_judged, new.keys() - old.keys()))
        has = self._presence["new"].reached(arrived, lambda _: True)
        if nodes := sorted(filter(is_counted, has)):
            had = self._presence["old"].reached(sorted(filter(is_judged, old)), lambda _: True)
            yield from (Case(has[node], had.get(node, NOWHERE)) for node in nodes)

    def widenings(self) -> Iterator[tuple[Edge, Comparison]]:
        """Yields each line that is newly active somewhere, with that configuration.

        It differs from Doxygen's no more than it must, so that no two platforms' lines add up.
        """
        seen: set[Diagram] = {EVERYWHERE}
        try:
            for edge, where in self._widened("new").items():
                if where not in seen:
                    seen.add(where)
                    if len(seen) > _MOST_WITNESSES:
                        raise TooComplexError
                    values = self._diagrams.example(where, {}) or {}
                    yield edge, self._comparison.selecting(self._near_doxygens(values))
        except (TooComplexError, RecursionError):
            self.has_given_up = True

    @cached_property
    def recorded(self) -> Comparison:
        """Doxygen's configuration. Where the two runs had other macros, it is the new one's."""
        old, new = self._graph("old"), self._graph("new")

        def is_active(file: File, line: Include) -> bool | None:
            was = is_recorded(file, line)
            twin = new.line(file.path, line.target)
            if not line.when or not twin or not twin.when:
                return was
            now = is_recorded(new.files[file.path], twin)
            if was is None or now is None or was == now:
                return was
            edge = Edge(file.path, line.target)
            return was if self._is_widened(edge, "new" if now else "old") else now

        try:
            aligned = select(old, is_active)
        except (TooComplexError, RecursionError):
            return self._comparison
        return self._comparison.selecting(lambda g: aligned if g is old else select(g, is_recorded))

    def _graph(self, side: SideLabel) -> Graph:
        return self._comparison.read.old if side == "old" else self._comparison.read.new

    def _heed(self, where: Diagram) -> None:
        if self._intricate.changed:
            for subject in self._diagrams.subjects(where):
                self.redefined |= names_in(subject) & self._intricate.changed

    def _covering(self, cases: Iterable[Case]) -> Iterator[Values]:
        """Yields configurations, each of which shows as many of the remaining cases as it can."""
        diagrams = self._diagrams
        pending = [case for case in dict.fromkeys(cases) if self._example(case) is not None]
        while True:
            values = {**self._internal, **(self._example(pending[0]) or {} if pending else {})}
            left = []
            for case in pending:
                more = diagrams.example(self._only(case), values)
                values |= more or {}
                left += [case] if more is None else []
            yield values
            if not (pending := left):
                return

    def _find_example(self, case: Case) -> Values | None:
        """Returns a configuration that shows a case.

        The user sets a macro of the project's own only for what the other side never has. So
        `#ifdef _WIN32` may become `#ifdef KILN_WINDOWS`, and nothing is new.
        """
        where = self._only(case)
        example = self._diagrams.example(where, self._internal)
        if example is None and case.had == NOWHERE:
            return self._diagrams.example(where, {})
        return example

    def _find_only(self, case: Case) -> Diagram:
        """Returns where a case shows in a header that is read first, or for good.

        What earlier headers set has other names and values in each release, so it cannot be the
        same on both sides. It shows a case only if no earlier header would do for the other side.
        """
        diagrams = self._diagrams
        where = diagrams.without(*case)
        if not any(map(is_earlier, diagrams.subjects(where))):
            return where
        only_first = diagrams.undefined(where, is_earlier)
        ever_had = diagrams.whatever(case.had, is_earlier)
        return diagrams.either(
            diagrams.both(where, only_first), diagrams.without(case.has, ever_had)
        )

    @cached_property
    def _internal(self) -> Values:
        return dict.fromkeys(m for side in self._presence.values() for m in side.internal_macros)

    def _view(self, values: Values) -> Comparison:
        key = frozenset(item for item in values.items() if item[1] is not None)
        if key not in self._views:
            self._views[key] = self._comparison.selecting(
                self._selector(lambda where, *_: self._diagrams.holds(where, values))
            )
        return self._views[key]

    def _near_doxygens(self, values: Values) -> Callable[[Graph], Selection]:
        diagrams = self._diagrams
        given = {**self._internal, **values}

        def is_active(where: Diagram, file: File, line: Include) -> bool | None:
            can_be = diagrams.example(where, given) is not None
            can_lack = diagrams.example(diagrams.without(EVERYWHERE, where), given) is not None
            return is_recorded(file, line) if can_be and can_lack else can_be

        return self._selector(is_active)

    def _selector(
        self, is_active: Callable[[Diagram, File, Include], bool | None]
    ) -> Callable[[Graph], Selection]:
        def selection(graph: Graph) -> Selection:
            where = self._presence["old" if graph is self._graph("old") else "new"].line
            return select(graph, lambda f, i: is_active(where(f.path, i.target), f, i))

        return selection

    def _crossings(
        self, boundaries: Sequence[Boundary], side: SideLabel
    ) -> Iterator[tuple[Edge, Diagram]]:
        files, presence = self._graph(side).files, self._presence[side]
        for starts, bars, passes, _ in boundaries:
            inside = presence.reached(sorted(filter(starts, files)), passes or (lambda _: False))
            for path in filter(files.__contains__, inside):
                for target in filter(bars, (line.target for line in files[path].lines)):
                    where = self._diagrams.both(inside[path], presence.line(path, target))
                    yield Edge(path, target), where

    def _earlier_joins(
        self, joins: Collection[Join], component_of: ComponentOf | None
    ) -> Iterator[tuple[Join, Diagram]]:
        """Yields where the old side has each join: under its files' new paths, and their old."""
        comparison, unit = self._comparison, component_of or (lambda path: path)
        for paths in (comparison.moved_to, {}) if comparison.moves and joins else ({},):
            had = dict.fromkeys(joins, NOWHERE)
            for path, file in self._graph("old").files.items() if joins else ():
                for line in file.lines:
                    start, end = (unit(paths.get(n, n)) or "" for n in (path, line.target))
                    if (join := Join(start, end)) in had:
                        where = self._presence["old"].line(path, line.target)
                        had[join] = self._diagrams.either(had[join], where)
            yield from had.items()

    def _shift(self, header: str, target: str, side: SideLabel) -> Case:
        """What a header brings is what it reaches when it is the first to be read."""
        has = self._presence[side].reaching(header, target)
        had = self._presence[_OTHER[side]].reaching(header, target)
        return Case(self._diagrams.without(has, self._not_c.get(header, NOWHERE)), had)

    @cached_property
    def _not_c(self) -> dict[str, Diagram]:
        """Where a C compiler would have read each old header, and failed on a header of C++."""
        diagrams = self._diagrams
        old = self._graph("old").files.values()
        cpp = {line.target for file in old for line in file.lines if is_only_cpp(line.target)}
        in_c = diagrams.of("!defined(__cplusplus)")
        reaching = self._presence["old"].reaching_any(sorted(cpp))
        return {path: diagrams.both(in_c, where) for path, where in reaching.items()}

    def _widened(self, side: SideLabel) -> dict[Edge, Diagram]:
        """Returns the lines of a side that are active where the other side's are not."""
        files = self._graph(side).files
        edges = (Edge(path, line.target) for path in sorted(files) for line in files[path].lines)
        found = ((edge, self._diagrams.without(*self._line_case(edge, side))) for edge in edges)
        return {edge: where for edge, where in found if where != NOWHERE}

    def _is_widened(self, edge: Edge, side: SideLabel) -> bool:
        return self._example(self._line_case(edge, side)) is not None

    def _line_case(self, edge: Edge, side: SideLabel) -> Case:
        return Case(self._presence[side].line(*edge), self._presence[_OTHER[side]].line(*edge))
