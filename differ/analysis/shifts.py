"""What public headers lose, or gain, across the configurations."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

from differ.analysis.chain_conditions import ChainConditions
from differ.analysis.losses import Losses
from differ.analysis.platforms import Platforms
from differ.analysis.reach_gap import Cause, Pairs, Targets, merged, pairs_of
from differ.compare.comparison import Comparison
from differ.model.answers import Doubt
from differ.model.conditions.logic import NEVER
from differ.model.nodes import Edge
from differ.model.side import SideLabel


class Circumstances(NamedTuple):
    """Where a header loses, or gains, what it reaches."""

    when: str | None = None  # only here, for a pair outside Doxygen's configuration
    unless: str | None = None  # here the other side reaches it too
    configurations: tuple[str, ...] = ()


class Shifts:
    """What headers reach on `side` alone. `losses_in` finds that in one configuration."""

    def __init__(
        self, platforms: Platforms, side: SideLabel, losses_in: Callable[[Comparison], Losses]
    ) -> None:
        self._platforms = platforms
        self._side = side
        self._losses_in = losses_in
        self._views = [(name, losses_in(comparison)) for name, comparison in platforms.views()]

    @cached_property
    def proven(self) -> list[Cause]:
        """The pairs of Doxygen's configuration, or of any that is declared."""
        if len(self._views) == 1:
            return self._views[0][1].proven
        return merged(cause for _, losses in self._views for cause in losses.proven)

    @cached_property
    def conditional(self) -> list[Cause]:
        """The further pairs, of configurations that are not Doxygen's, if none is declared."""
        return merged([*self._beyond, *(c for _, causes in self._narrowed for c in causes)])

    @cached_property
    def undecided(self) -> list[tuple[str, str]]:
        pairs = {pair for _, losses in self._views for pair in _each(losses.undecided)}
        if len(self._views) > 1:
            pairs.difference_update(self._holders)
        return sorted(pairs)

    def doubts(self) -> list[Doubt]:
        return sorted({doubt for _, losses in self._views for doubt in losses.doubts()})

    def chain(self, cause: Cause, file: str, target: str) -> list[str]:
        """Returns how the file reaches the target on `side`, through the cause's edge."""
        pair = Edge(file, target)
        holders = self._holders.get(pair, ()) if self._views[1:] else ()
        losses = next((one for name, one in self._views if name in holders), self._views[0][1])
        if self._platforms.looks_beyond and pair not in self._holders:
            losses = self._losses_in(self._platforms.comparison.all_lines)
        return losses.chain(cause, file, target)

    @property
    def has_circumstances(self) -> bool:
        return bool(self._platforms.declared) or self._platforms.has_conditions

    def circumstances(self, file: str, target: str) -> Circumstances:
        platforms = self._platforms
        if not self.has_circumstances:
            return Circumstances()
        pair = Edge(file, target)
        if pair not in self._holders:
            narrowing = self._narrowing.get(pair)
            return Circumstances(narrowing or platforms.conditions[self._side].condition(*pair))
        unless = self._other.condition(*pair) if pair in self._still_reached else None
        holders = self._holders[pair] if platforms.declared else ()
        return Circumstances(None, None if unless == NEVER else unless, holders)

    def by_circumstances(self, file: str, targets: Targets) -> dict[Circumstances, Targets]:
        if not self.has_circumstances:
            return {Circumstances(): targets}
        alike: dict[Circumstances, list[str]] = {}
        for target in targets:
            alike.setdefault(self.circumstances(file, target), []).append(target)
        return {circumstances: tuple(some) for circumstances, some in alike.items()}

    @cached_property
    def _holders(self) -> dict[Edge, tuple[str, ...]]:
        holders: dict[Edge, tuple[str, ...]] = {}
        for name, losses in self._views:
            for pair in _each(pairs_of(losses.proven)):
                holders[pair] = (*holders.get(pair, ()), name or "")
        return holders

    @cached_property
    def _beyond(self) -> list[Cause]:
        if not self._platforms.looks_beyond:
            return []
        causes = self._losses_in(self._platforms.comparison.all_lines).proven
        causes = _keeping(causes, lambda pair: pair not in self._holders)
        conditions = self._platforms.conditions[self._side]
        doubtful = sorted(conditions.conditional(pairs_of(causes)), key=lambda pair: pair.target)
        never = {pair for pair in doubtful if not conditions.can_reach([pair.source], pair.target)}
        return _keeping(causes, lambda pair: pair not in never) if never else causes

    @cached_property
    def _narrowed(self) -> list[tuple[str, list[Cause]]]:
        """What is lost where a target that still comes in Doxygen's configuration does not."""
        found = []
        known = {*self._holders, *_each(pairs_of(self._beyond))} if self._narrowings else set()
        for when, comparison in self._narrowings:
            causes = _keeping(self._losses_in(comparison).proven, lambda pair: pair not in known)
            known.update(_each(pairs_of(causes)))
            found.append((when, causes))
        return found

    @property
    def _narrowings(self) -> list[tuple[str, Comparison]]:
        return self._platforms.narrowings if self._side == "old" else []

    @cached_property
    def _narrowing(self) -> dict[Edge, str]:
        return {pair: when for when, causes in self._narrowed for pair in _each(pairs_of(causes))}

    @cached_property
    def _still_reached(self) -> set[Edge]:
        return self._other.conditional(pairs_of(self.proven))

    @property
    def _other(self) -> ChainConditions:
        return self._platforms.conditions["new" if self._side == "old" else "old"]


def _each(pairs: Pairs) -> Iterable[Edge]:
    return (Edge(path, target) for path, targets in pairs.items() for target in targets)


def _keeping(causes: Iterable[Cause], keep: Callable[[Edge], bool]) -> list[Cause]:
    kept = []
    for cause in causes:
        files = {p: tuple(t for t in ts if keep(Edge(p, t))) for p, ts in cause.files.items()}
        if files := {path: targets for path, targets in files.items() if targets}:
            kept.append(Cause(cause.edge, files))
    return kept
