"""The condition under which a chain of includes exists, or under which any chain does."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import cache, cached_property, lru_cache
from operator import itemgetter
from typing import NamedTuple

from differ.analysis.line_reach import LineReach
from differ.analysis.reach import Bits, blocks, marks
from differ.analysis.reach_gap import Pairs
from differ.cpp.conditions import NEVER, all_of, any_of, can_hold, simplest_of
from differ.cpp.directives import branches_of
from differ.cpp.expressions import names_in
from differ.model.graph import Graph
from differ.paths import Edge

_MOST_WAYS = 4  # from one file to a target; with more, the condition is only a sufficient one


class Way(NamedTuple):
    """The conditions along a chain."""

    conditions: tuple[str, ...] = ()
    firm: frozenset[str] = frozenset()  # those whose macros cannot change along the chain
    can_hold: bool = True

    @property
    def condition(self) -> str | None:
        return simplest_of(self.conditions) if self.is_firm else all_of(self.conditions)

    @property
    def is_firm(self) -> bool:
        return self.can_hold and self.firm.issuperset(self.conditions)

    def asks_all_of(self, other: "Way") -> bool:
        return set(self.conditions).issuperset(other.conditions)


class _Ways(NamedTuple):
    """Those from one file to a target, of which none asks for all that another does."""

    ways: tuple[Way, ...] = ()
    is_whole: bool = True  # none was left out


_ALWAYS, _NONE = _Ways((Way(),)), _Ways()


def _either(ways: tuple[Way, ...]) -> str | None:
    either = any_of(way.condition for way in ways)
    conditions = {condition for way in ways for condition in way.conditions}
    macros = [macro for condition in conditions for macro in names_in(condition)]
    # No way has all the conditions of another, so only two that share a macro can be simplified.
    is_simplest = len(ways) == 1 or len(macros) == len(set(macros))
    return either if is_simplest or not all(way.is_firm for way in ways) else simplest_of([either])


class ChainConditions:
    """Finds the conditions of chains in one graph, whose unrecorded lines count."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.reach = LineReach(graph)
        self._is_firm = cache(self._find_if_firm)
        self._known_for: Callable[[str], dict[str, _Ways]] = lru_cache(2048)(lambda target: {})
        self._either = cache(_either)

    def along(self, edges: Iterable[tuple[str, str]]) -> Way:
        way = Way()
        for source, target in reversed(list(edges)):
            line = self._graph.line(source, target)
            way = self._preceded(way, source, line.when if line else None)
        return way

    def condition(self, path: str, target: str) -> str | None:
        """Returns when a file reaches a target, which may be `NEVER`."""
        ways = self._ways(path, target).ways
        return self._either(ways) if ways else NEVER

    def is_whole(self, path: str, target: str) -> bool:
        """Tells whether `condition` has every way, and so is necessary too."""
        return self._ways(path, target).is_whole

    def conditional(self, pairs: Pairs) -> set[Edge]:
        """Returns the pairs between which there are chains, but none without a condition."""
        found: set[Edge] = set()
        targets = {target for some in set(pairs.values()) for target in some}
        for block in blocks(sorted(targets)):
            bits = marks(block)
            always, ever = self.reach.always.gather(bits), self.reach.ever.gather(bits)
            for path, some in pairs.items():
                if sometimes := ever[path] & ~always[path]:
                    found.update(Edge(path, t) for t in some if bits.get(t, 0) & sometimes)
        return found

    def _ways(self, path: str, target: str) -> _Ways:
        known, leading = self._known_for(target), self.reach.leading_to(target)

        def below(node: str) -> _Ways:
            return known.get(node) or (_ALWAYS if leading.always(node) else _NONE)

        for cycle in self.reach.between(path, leading, known):
            known |= self._ways_from(cycle, below)
        return below(path)

    def _ways_from(self, cycle: list[str], below: Callable[[str], _Ways]) -> dict[str, _Ways]:
        """Returns the ways from the files of a cycle, or from one file."""
        ways: dict[str, list[Way]] = {path: [] for path in cycle}
        offers: list[tuple[int, str, str | None, Way]] = []
        is_whole = True
        for path in cycle:
            for line in self._graph.files[path].lines:
                if (onward := below(line.target)) is not _NONE:
                    for way in onward.ways:
                        offers.append((len(way.conditions) + bool(line.when), path, line.when, way))
                    is_whole &= onward.is_whole
        # Ways that ask for less go first, since they make others needless.
        pending = deque(sorted(offers, key=itemgetter(0)))
        while pending:
            _, path, when, way = pending.popleft()
            kept = ways[path]
            if len(kept) == _MOST_WAYS and not is_whole:
                continue
            way = self._preceded(way, path, when)
            if not way.can_hold or any(map(way.asks_all_of, kept)):
                continue
            kept[:] = [other for other in kept if not other.asks_all_of(way)]
            if len(kept) == _MOST_WAYS:
                is_whole = False
                continue
            kept.append(way)
            for source, when in self.reach.includers.get(path, ()) if cycle[1:] else ():
                if source in ways:
                    (pending.append if when else pending.appendleft)((0, source, when, way))
        return {path: _Ways(tuple(kept), is_whole) for path, kept in ways.items()}

    def _preceded(self, way: Way, source: str, when: str | None) -> Way:
        """Returns a way as it is from a file that leads to its start under a condition."""
        if when is None or when in way.conditions:
            return way
        if not self._is_firm(source, when):
            return way._replace(conditions=(when, *way.conditions))
        macros = names_in(when)
        related = sorted(other for other in way.firm if not macros.isdisjoint(names_in(other)))
        holds = way.can_hold and (not related or can_hold(when, *related))
        return Way((when, *way.conditions), way.firm | {when}, holds)

    def _find_if_firm(self, path: str, when: str) -> bool:
        """Tells whether a condition's macros have their last value when the file tests them."""
        file = self._graph.files[path]
        macros = names_in(when) & self._setters.keys()
        if not macros:
            return can_hold(when)  # if not, a header from outside changes one between two tests
        always, ever = self._reached_setters
        read = 0
        is_tested = False
        for directive, branch in zip(file.directives, branches_of(file.directives), strict=True):
            name, text = directive
            if is_tested and directive.macro in macros:
                return False
            is_tested |= name in ("if", "elif") and not macros.isdisjoint(names_in(text))
            if name == "include" and branch is None and not is_tested:
                read |= always[text]
        own = self._setter_bits.get(path, 0)
        return not any(self._setters[macro] & ever[path] & ~read & ~own for macro in macros)

    @cached_property
    def _setter_bits(self) -> dict[str, int]:
        files = self._graph.files.values()
        return marks(file.path for file in files if any(d.macro for d in file.directives))

    @cached_property
    def _setters(self) -> dict[str, int]:
        """The files that set each macro, as bits."""
        setters: dict[str, int] = {}
        for path, bit in self._setter_bits.items():
            for directive in self._graph.files[path].directives:
                if macro := directive.macro:
                    setters[macro] = setters.get(macro, 0) | bit
        return setters

    @cached_property
    def _reached_setters(self) -> tuple[Bits, Bits]:
        return self.reach.always.gather(self._setter_bits), self.reach.ever.gather(
            self._setter_bits
        )
