"""What public headers lose, or gain, across the configurations."""

from collections.abc import Callable, Iterable
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from differ.analysis.chain_conditions import ChainConditions
from differ.analysis.losses import Losses
from differ.analysis.platforms import Platforms
from differ.analysis.reach_gap import Cause, Pairs, Targets, merged, pairs_of
from differ.compare.comparison import Comparison
from differ.cpp.conditions import NEVER
from differ.model.answers import Doubt
from differ.model.side import SideLabel
from differ.paths import Edge


class Circumstances(NamedTuple):
    """Where a header loses, or gains, what it reaches."""

    when: str | None = None  # only here, for a pair outside Doxygen's configuration
    unless: str | None = None  # here the other side reaches it too
    configurations: tuple[str, ...] = ()
    is_whole: bool = True  # if not, the other side reaches it in more places than `unless` says


class Shifts:
    """What headers reach on `side` alone. `losses_in` finds that in one configuration."""

    def __init__(
        self, platforms: Platforms, side: SideLabel, losses_in: Callable[[Comparison], Losses]
    ) -> None:
        self._platforms = platforms
        self._side = side
        self._losses_in = losses_in
        self._views = [(name, losses_in(comparison)) for name, comparison in platforms.views]

    @cached_property
    def proven(self) -> list[Cause]:
        """The pairs of Doxygen's configuration, or of any that is declared."""
        if len(self._views) == 1:
            return self._real(self._views[0][1].proven)
        return merged(cause for _, losses in self._views for cause in losses.proven)

    @cached_property
    def conditional(self) -> list[Cause]:
        """The further pairs, of configurations that are not Doxygen's, if none is declared."""
        causes = merged(cause for _, causes in self._elsewhere for cause in causes)
        return _keeping(causes, lambda pair: pair not in self._tangled)

    @cached_property
    def undecided(self) -> list[tuple[str, str]]:
        pairs = {pair for losses in self._all_losses for pair in _each(losses.undecided)}
        if self._all_losses[1:]:
            pairs.difference_update(self._holders, _each(pairs_of(self.conditional)))
        return sorted(pairs - self._unreal(pairs) | self._tangled)

    def doubts(self) -> list[Doubt]:
        doubts = {doubt for losses in self._all_losses for doubt in losses.doubts()}
        return sorted(doubts | {Doubt.REDEFINED_MACRO} if self._tangled else doubts)

    def chain(self, cause: Cause, file: str, target: str) -> list[str]:
        """Returns how the file reaches the target on `side`, through the cause's edge."""
        pair = Edge(file, target)
        holders = self._holders.get(pair, ()) if self._views[1:] else ()
        losses = next((one for name, one in self._views if name in holders), self._views[0][1])
        if self._platforms.is_open and pair not in self._holders:
            found = (
                one for one, causes in self._elsewhere if target in pairs_of(causes).get(file, ())
            )
            losses = next(found, losses)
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
            return Circumstances(platforms.only_on(self._side, pair))
        holders = self._holders[pair] if platforms.declared else ()
        unless = self._other.condition(*pair) if pair in self._still_reached else NEVER
        if unless == NEVER:
            return Circumstances(None, None, holders)
        return Circumstances(None, unless, holders, self._other.is_whole(*pair))

    def by_circumstances(self, file: str, targets: Targets) -> dict[Circumstances, Targets]:
        if not self.has_circumstances:
            return {Circumstances(): targets}
        alike: dict[Circumstances, list[str]] = {}
        for target in targets:
            found = self.circumstances(file, target)
            # A part of a condition is not shown, and must not set its targets apart.
            shown = found if found.is_whole else found._replace(unless=None)
            alike.setdefault(shown, []).append(target)
        return {circumstances: tuple(some) for circumstances, some in alike.items()}

    @cached_property
    def _holders(self) -> dict[Edge, tuple[str, ...]]:
        holders: dict[Edge, tuple[str, ...]] = {}
        for name, losses in self._views:
            for pair in _each(pairs_of(losses.proven if name else self.proven)):
                holders[pair] = (*holders.get(pair, ()), name or "")
        return holders

    @cached_property
    def _all_losses(self) -> list[Losses]:
        """Those of `_views`, and then those of enough other configurations to show every pair."""
        own = [losses for _, losses in self._views]
        if not self._platforms.is_open:
            return own
        witnesses = self._platforms.witnesses
        cases = witnesses.shifts(self._side, own[0].is_judged, own[0].is_counted)
        return [*own, *map(self._losses_in, witnesses.views(cases))]

    @cached_property
    def _elsewhere(self) -> list[tuple[Losses, list[Cause]]]:
        """Each further pair, with the first of the other configurations that shows it."""
        found = []
        others = self._all_losses[len(self._views) :]
        known = set(self._holders if others else ())
        for losses in others:
            causes = self._real(_keeping(losses.proven, lambda pair: pair not in known))
            known.update(_each(pairs_of(causes)))
            found.append((losses, causes))
        return found

    @cached_property
    def _tangled(self) -> set[Edge]:
        """The pairs of `_elsewhere` that only a changed, unfollowed macro may bring about."""
        pairs = (pair for _, causes in self._elsewhere for pair in _each(pairs_of(causes)))
        hangs = self._platforms.witnesses.hangs_on_redefined
        return {pair for pair in sorted(pairs, key=attrgetter("target")) if hangs(pair, self._side)}

    def _real(self, causes: list[Cause]) -> list[Cause]:
        unreal = self._unreal(_each(pairs_of(causes))) if self._platforms.is_open else ()
        return _keeping(causes, lambda pair: pair not in unreal) if unreal else causes

    def _unreal(self, pairs: Iterable[Edge]) -> set[Edge]:
        """Returns the pairs that the sides reach alike in every configuration that compiles."""
        platforms = self._platforms
        if not platforms.is_open:
            return set()
        targets: dict[str, list[str]] = {}
        for path, target in pairs:
            targets.setdefault(path, []).append(target)
        grouped = {path: tuple(some) for path, some in targets.items()}
        doubtful = {p for side in platforms.conditions.values() for p in side.conditional(grouped)}
        return {
            pair
            for pair in sorted(doubtful, key=lambda pair: pair.target)
            if platforms.witnesses.is_never_shifted(pair, self._side)
        }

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
