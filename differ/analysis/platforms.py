"""One comparison in each configuration that matters: those declared, or else Doxygen's own."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple, Protocol, TypeVar

from differ.analysis.chain_conditions import ChainConditions, Way
from differ.analysis.reach_gap import Pairs
from differ.compare.comparison import Comparison
from differ.model.conditions.logic import all_of, can_hold, implies, negation
from differ.model.graph import Graph
from differ.model.nodes import Edge
from differ.model.selection import (
    Configuration,
    Selection,
    as_recorded,
    conditional_files,
    every_line,
    recorded_or_implied,
)
from differ.model.side import SideLabel

_MOST_CASES = 64  # that one search splits into


class Chained(Protocol):
    """Something that is found by a chain of edges."""

    @property
    def edges(self) -> Sequence[Edge]: ...

    @property
    def key(self) -> Hashable: ...


AnyChained = TypeVar("AnyChained", bound=Chained)


class View(NamedTuple):
    name: str | None  # None is Doxygen's own configuration
    comparison: Comparison


class Platforms:
    """Gives a comparison in other configurations, and the conditions of its chains."""

    def __init__(self, comparison: Comparison, declared: Sequence[Configuration] = ()) -> None:
        self.comparison = comparison
        self.declared = declared
        self._selections: dict[tuple[str, int], Selection] = {}
        self._views: dict[bool, list[View]] = {}
        read = comparison.read
        self.conditions = {"old": ChainConditions(read.old), "new": ChainConditions(read.new)}

    def views(self, lifts: bool = False) -> list[View]:
        """Returns the comparison in each configuration. See `Comparison.selecting` for `lifts`."""
        if lifts not in self._views:
            self._views[lifts] = list(self._make_views(lifts))
        return self._views[lifts]

    @cached_property
    def has_conditions(self) -> bool:
        read = self.comparison.read
        return any(any(conditional_files(graph)) for graph in (read.old, read.new))

    @property
    def looks_beyond(self) -> bool:
        """Whether there are lines outside Doxygen's configuration, and no other is declared."""
        return not self.declared and self.comparison.all_lines is not self.comparison

    def beyond(
        self,
        find: Callable[[Comparison], Iterable[AnyChained]],
        side: SideLabel = "new",
        is_urgent: Callable[[AnyChained], bool] = lambda _: True,
    ) -> Iterator[tuple[AnyChained, Way]]:
        """Yields what is found only through a line that is outside Doxygen's configuration.

        Where the conditions along a chain contradict each other, another chain may do. So the
        search is run again with one of those conditions assumed, and again with its opposite.
        """
        seen: set[Hashable] = set()
        cases: list[tuple[str | None, ...]] = [()] if self.looks_beyond else []
        for number, assumed in enumerate(cases):
            doubtful = None
            for found in find(self._assuming(assumed, side == "new")):
                if found.key in seen or not self._leaves_doxygens(found.edges, side):
                    continue
                way = self.conditions[side].along(found.edges)
                split = None if way.can_hold else _unassumed_condition(way, assumed)
                if way.can_hold or (is_urgent(found) and (not split or number >= _MOST_CASES)):
                    seen.add(found.key)
                    yield found, way
                elif is_urgent(found):
                    doubtful = doubtful or split
            if doubtful:
                cases += [(*assumed, doubtful), (*assumed, negation(doubtful))]

    def widenings(self) -> Iterator[tuple[str, Comparison]]:
        """Yields, for the condition of each added line, the nearest configuration that has it."""
        comparison = self.comparison
        added = comparison.all_lines.edges.added if self.looks_beyond else ()
        lines = (comparison.read.new.line(*e) for e in added if self._leaves_doxygens([e], "new"))
        for when in sorted({line.when for line in lines if line and line.when})[:_MOST_CASES]:
            yield when, self._nearest(when)

    @cached_property
    def narrowings(self) -> list[tuple[str, Comparison]]:
        """The configurations nearest to Doxygen's in which an old line's target no longer comes."""
        comparison = self.comparison
        if self.declared or not self.has_conditions:
            return []
        changes = comparison.all_lines.edges
        edges = [*changes.removed, *(Edge(line.source, line.target) for line in changes.conditions)]
        targets: dict[str, list[str]] = {}
        for source, target in edges:
            targets.setdefault(source, []).append(target)
        pairs: Pairs = {source: tuple(some) for source, some in targets.items()}
        found = set()
        for edge in sorted(self.conditions["new"].conditional(pairs))[: 4 * _MOST_CASES]:
            line = comparison.read.old.line(*edge)
            when = all_of(
                [line.when if line else None, negation(self.conditions["new"].condition(*edge))]
            )
            if line and when and can_hold(when):
                found.add(when)
        simplest = sorted(found, key=lambda when: (len(when), when))[: _MOST_CASES // 4]
        return [(when, self._nearest(when)) for when in simplest]

    def _nearest(self, when: str) -> Comparison:
        return self.comparison.selecting(partial(recorded_or_implied, condition=when))

    def _make_views(self, lifts: bool) -> Iterator[View]:
        comparison = self.comparison
        if not self.declared:
            is_lifted = lifts and self.has_conditions
            yield View(None, comparison.selecting(as_recorded, True) if is_lifted else comparison)
        for configuration in self.declared:
            select = partial(self._active_lines, configuration)
            yield View(configuration.name, comparison.selecting(select, lifts, configuration.name))

    def _active_lines(self, configuration: Configuration, graph: Graph) -> Selection:
        from differ.analysis.preprocessing import active_lines

        key = configuration.name, id(graph)
        if key not in self._selections:
            self._selections[key] = active_lines(graph, configuration)
        return self._selections[key]

    def _assuming(self, assumed: tuple[str | None, ...], lifts: bool) -> Comparison:
        if not assumed:
            return self.comparison.all_lines
        return self.comparison.selecting(lambda graph: every_line(graph, *assumed), lifts)

    def _leaves_doxygens(self, edges: Sequence[Edge], side: SideLabel) -> bool:
        graph = self.comparison.side(side).graph
        lines = (graph.line(*edge) for edge in edges if not graph.include(*edge))
        return any(line and line.when for line in lines)


def _unassumed_condition(way: Way, assumed: tuple[str | None, ...]) -> str | None:
    """Returns a condition of the chain that is not assumed yet."""
    return next(
        (when for when in sorted(way.firm) if not any(implies(a, when) for a in assumed)), None
    )
