"""Runs one rule in every configuration, and gives each violation once."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from differ.analysis.chains import Search
from differ.analysis.platforms import Platforms
from differ.compare.comparison import Comparison
from differ.model.answers import Doubt
from differ.model.nodes import Edge
from differ.model.side import SideLabel
from differ.rules.context import Context
from differ.rules.rule import Rule, Subject
from differ.rules.vagueness import vague_names
from differ.rules.violation import Status, UnseenIncludes, Violation
from differ.rules.waivers import Waiver


class Judged(Struct, frozen=True):
    """A violation with its waiver, and where it holds."""

    violation: Violation
    waiver: Waiver | None
    when: str | None = None
    configurations: tuple[str, ...] = ()  # of those that are declared
    is_beyond: bool = False  # it needs a line outside Doxygen's configuration

    @property
    def edges(self) -> Sequence[Edge]:
        return self.violation.edges

    @property
    def key(self) -> Hashable:
        return self.place, self.violation.status

    @property
    def place(self) -> Hashable:
        return self.violation.source, self.violation.target, type(self.violation.breach)


class Judge(NamedTuple):
    """Finds one rule's violations in each configuration, and merges those that are the same."""

    rule: Rule
    platforms: Platforms
    context_of: Callable[[Comparison], Context]

    def violations(self) -> list[Judged]:
        found: dict[Hashable, Judged] = {}
        views = self.platforms.views(lifts=self.rule.subject is Subject.NEW_CHAINS)
        for name, comparison in views:
            for order, judged in self._numbered(self._judged_in(comparison)):
                first = found.setdefault((judged.key, order), self._with_condition(judged))
                names = (*first.configurations, name) if name else ()
                found[judged.key, order] = replace(first, configurations=names)
        keys = {judged.key for judged in found.values()}
        beyond = [judged for judged in self._beyond() if judged.key not in keys]
        everything = list(map(self._unless_never_had, [*found.values(), *beyond]))
        self._use_waivers_of_other_platforms()
        # Where it is proven somewhere, its being open or known elsewhere is no second finding.
        failing = {j.place for j in everything if j.violation.status is Status.NEW}
        lesser = Status.UNDECIDED, Status.KNOWN
        kept = [j for j in everything if j.place not in failing or j.violation.status not in lesser]
        return sorted(kept, key=_order)

    def _unless_never_had(self, judged: Judged) -> Judged:
        """Calls a known violation new if the baseline's chains to it are all contradictory."""
        violation = judged.violation
        comparison = self.platforms.comparison
        old = self.platforms.conditions["old"]
        is_chain = len(violation.chain) > 2 and not violation.joining
        if (
            violation.status is not Status.KNOWN
            or not is_chain
            or not self.platforms.has_conditions
        ):
            return judged
        graph = comparison.read.old
        edge = Edge(violation.source, violation.target)
        if not graph.line(*edge) or comparison.read.unseen.new_lines:
            return judged  # it has moved, or the baseline cannot show all of its chains
        if all(graph.line(*e) for e in violation.edges) and old.along(violation.edges).can_hold:
            return judged
        names = partial(comparison.names_on, comparison.before)
        everywhere = comparison.after.graph.files.keys() | graph.files.keys()
        files = self.rule.chain_starts(violation, everywhere, self.context_of(comparison))
        starts = [name for path in files for name in names(path)]
        recorded = comparison.before.possible
        if recorded.has(*edge) and edge.source in Search(recorded.edges, starts):
            return judged
        if old.can_reach(starts, edge.source, old.along([edge])):
            return judged
        return replace(judged, violation=replace(violation, status=Status.NEW))

    def _use_waivers_of_other_platforms(self) -> None:
        """Keeps a waiver from going stale while its line is only in no declared configuration."""
        comparison = self.platforms.comparison
        if self.platforms.declared and self.context_of(comparison).waivers.unused():
            self._judged_in(comparison.all_lines)

    @staticmethod
    def _numbered(found: list[Judged]) -> Iterator[tuple[int, Judged]]:
        """Tells apart the parts of one edge's violation that different waivers name."""
        seen: dict[Hashable, int] = {}
        for judged in found:
            seen[judged.key] = seen.get(judged.key, -1) + 1
            yield seen[judged.key], judged

    @property
    def _side(self) -> SideLabel:
        return "old" if self.rule.subject is Subject.OLD_CHAINS else "new"

    def _with_condition(self, judged: Judged) -> Judged:
        if (
            self.rule.subject in (Subject.TOTALS, Subject.PATHS)
            or not self.platforms.has_conditions
        ):
            return judged
        return replace(
            judged, when=self.platforms.conditions[self._side].along(judged.edges).condition
        )

    def _beyond(self) -> Iterable[Judged]:
        """Returns the violations that need a line outside Doxygen's configuration."""
        subject = self.rule.subject
        found: dict[Hashable, Judged] = {}
        if subject in (Subject.NEW_CHAINS, Subject.OLD_CHAINS):
            for judged, way in self.platforms.beyond(
                self._judged_in, self._side, lambda judged: judged.violation.status.is_active
            ):
                found[judged.key] = replace(judged, when=way.condition, is_beyond=True)
        nearest: Iterable[tuple[str, Comparison]] = ()
        if subject is Subject.TOTALS:
            nearest = self.platforms.widenings()
        elif subject is Subject.OLD_CHAINS:
            nearest = self.platforms.narrowings
        for when, comparison in nearest:
            for judged in self._judged_in(comparison):
                if judged.violation.status is not Status.KNOWN:
                    found.setdefault(judged.key, replace(judged, when=when, is_beyond=True))
        return found.values()

    def _judged_in(self, comparison: Comparison) -> list[Judged]:
        context = self.context_of(comparison)
        vague = dict(vague_names(self.rule, context))
        found = sorted(self.rule.violations(context), key=lambda v: (v.source, v.target))
        doubted = (_with_doubt(violation, vague, comparison) for violation in found)
        return list(
            _condensed([Judged(*context.waivers.apply(self.rule.name, v)) for v in doubted])
        )


def _order(judged: Judged) -> tuple[bool, str, str]:
    violation = judged.violation
    is_summary = isinstance(violation.breach, UnseenIncludes) and not judged.waiver
    return is_summary, violation.source, violation.target


def _with_doubt(violation: Violation, vague: dict[str, Doubt], comparison: Comparison) -> Violation:
    """Makes a new violation undecided if it rests on a vague name, and finds each one's reason."""
    if violation.status is Status.NEW:
        names = violation.source, violation.target, *violation.chain[:1]
        if doubt := next(filter(None, map(vague.get, names)), None):
            return replace(violation, status=Status.UNDECIDED, doubt=doubt)
    if violation.status is Status.UNDECIDED and violation.target and not violation.doubt:
        edges = [(violation.source, violation.target), *pairwise(violation.chain)]
        doubts = (comparison.doubt(*edge) or vague.get(edge[1]) for edge in edges)
        return replace(violation, doubt=next(filter(None, doubts), None))
    return violation


def _condensed(found: list[Judged]) -> Iterator[Judged]:
    """Says once for each reason which files are open, but for those with a finding of their own."""
    violations = (judged.violation for judged in found)
    blamed = {v.source for v in violations if v.target and v.status.is_active}
    unseen: dict[Doubt | None, list[Violation]] = {}
    for judged in found:
        violation = judged.violation
        if not isinstance(violation.breach, UnseenIncludes) or judged.waiver:
            yield judged
        elif violation.source not in blamed:
            unseen.setdefault(violation.doubt, []).append(violation)
    for first, *others in unseen.values():
        breach = UnseenIncludes(tuple(violation.source for violation in others))
        yield Judged(replace(first, breach=breach), None)
