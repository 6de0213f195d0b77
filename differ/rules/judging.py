"""Runs one rule in every configuration, and gives each violation once."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from differ.analysis.platforms import Platforms
from differ.compare.comparison import Comparison
from differ.cpp.conditions import can_hold
from differ.model.answers import Doubt
from differ.model.globs import Globs
from differ.model.side import SideLabel
from differ.paths import Edge
from differ.rules.context import Context
from differ.rules.rule import Rule, Subject
from differ.rules.violation import Status, UnseenIncludes, Violation
from differ.rules.waivers import Waiver


class Judged(Struct, frozen=True):
    """A violation with its waiver, and where it holds."""

    violation: Violation
    waiver: Waiver | None
    when: str | None = None
    configurations: tuple[str, ...] = ()  # of those that are declared
    is_turned_on: bool = False  # the baseline has its lines, and they were not all active there

    @property
    def edges(self) -> Sequence[Edge]:
        return self.violation.edges

    @property
    def key(self) -> Hashable:
        return self.place, self.violation.status

    @property
    def place(self) -> Hashable:
        return self.violation.source, self.violation.target, type(self.violation.breach)


class RuleRun(NamedTuple):
    """Finds one rule's violations in each configuration, and merges those that are the same."""

    rule: Rule
    platforms: Platforms
    context_of: Callable[[Comparison], Context]

    def violations(self) -> list[Judged]:
        found: dict[Hashable, Judged] = {}
        for name, some in self._by_configuration():
            for order, judged in self._numbered(some):
                first = found.setdefault((judged.key, order), self._with_condition(judged))
                names = (*first.configurations, name) if name else ()
                found[judged.key, order] = replace(first, configurations=names)
        self._use_waivers_of_other_platforms()
        # Where it is proven somewhere, its being open or known elsewhere is no second finding.
        failing = {j.place for j in found.values() if j.violation.status is Status.NEW}
        lesser = Status.UNDECIDED, Status.KNOWN
        kept = (
            j for j in found.values() if j.place not in failing or j.violation.status not in lesser
        )
        return sorted(kept, key=_order)

    def _by_configuration(self) -> Iterator[tuple[str | None, list[Judged]]]:
        platforms, subject = self.platforms, self.rule.subject
        if subject is Subject.NAMES:
            yield None, self._judged_in(platforms.comparison)
            return
        if not platforms.is_open or subject is Subject.TOTALS:
            yield from ((name, self._judged_in(view)) for name, view in platforms.views)
        if platforms.is_open and subject is Subject.TOTALS:
            yield from ((None, some) for some in self._where_lines_are_added())
        elif platforms.is_open:
            yield from ((None, some) for some in self._in_every_configuration())

    def _where_lines_are_added(self) -> Iterator[list[Judged]]:
        for edge, view in self.platforms.witnesses.widenings():
            when = self.platforms.conditions["new"].along([edge]).condition
            found = self._judged_in(view)
            yield [replace(j, when=when) for j in found if j.violation.status is not Status.KNOWN]

    def _in_every_configuration(self) -> Iterator[list[Judged]]:
        """Yields what is new in a witness, and then the rest as all the lines show it."""
        comparison, witnesses = self.platforms.comparison, self.platforms.witnesses
        judged_in = cache(self._judged_in)
        is_by_line = self.rule.subject is Subject.LINES
        context = self.context_of(comparison)
        for view in () if is_by_line else witnesses.views(self.rule.cases(context, witnesses)):
            yield [
                j for j in self._possible(judged_in(view)) if j.violation.status is not Status.KNOWN
            ]
        rest = self._possible(judged_in(comparison.all_lines))
        yield [j for j in rest if is_by_line or j.violation.status is not Status.NEW]

    def _possible(self, found: list[Judged]) -> Iterator[Judged]:
        """Leaves out the violations whose lines are never active together."""
        return (j for j in found if self.platforms.witnesses.can_hold(j.edges, self._side))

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
        platforms = self.platforms
        if self.rule.subject in (Subject.TOTALS, Subject.NAMES) or not platforms.has_conditions:
            return judged
        old = platforms.comparison.read.old
        is_turned_on = (
            self.rule.subject is Subject.NEW_CHAINS
            and judged.violation.status is Status.NEW
            and all(lines := [old.line(*edge) for edge in judged.edges])
            and any(line and line.when for line in lines)
        )
        when = platforms.conditions[self._side].along(judged.edges).condition
        if self.rule.subject is Subject.OLD_CHAINS and (chain := judged.violation.chain):
            pair = Edge(chain[0], chain[-1])
            if platforms.conditions["new"].conditional({pair.source: (pair.target,)}):
                when = platforms.only_on("old", pair)
        violation = judged.violation
        is_cycle = violation.chain[1:] and violation.chain[0] == violation.chain[-1]
        if is_cycle and violation.status is Status.NEW and when and not can_hold(when):
            # Its lines are meant to exclude each other, and meet only if one file is read first.
            violation = replace(violation, status=Status.UNDECIDED, doubt=Doubt.ORDER_OF_HEADERS)
            return replace(judged, violation=violation)
        return replace(judged, when=when, is_turned_on=is_turned_on)

    def _judged_in(self, comparison: Comparison) -> list[Judged]:
        context = self.context_of(comparison)
        vague = dict(_uncertain_names(self.rule, context))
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


def partial_paths(rule: Rule, context: Context) -> list[str]:
    """Returns the files of which only the end of the path is known, where the rest matters."""
    old, new = context.comparison.before.graph.files, context.comparison.after.graph.files
    endings = {path for files in (old, new) for path, file in files.items() if file.ending}
    partial = (p for p in endings if all(files[p].ending for files in (old, new) if p in files))
    lists = [Globs(patterns) for patterns in rule.globs(context).values()]
    return sorted(
        path
        for path in partial
        if (rule.groups_by_folder and "/" not in path)
        or any(globs.hinges_on_folder(path) for globs in lists)
    )


def _uncertain_names(rule: Rule, context: Context) -> Iterator[tuple[str, Doubt]]:
    """Yields each name that leaves a violation which has it undecided, with the reason."""
    for path in partial_paths(rule, context):
        yield path, Doubt.PARTIAL_PATH
        if rule.groups_by_folder and (component := context.components.of(path)):
            yield component, Doubt.PARTIAL_PATH
    for node in context.comparison.after.maybe_files:
        yield node, Doubt.UNLINKABLE
