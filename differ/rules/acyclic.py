from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import Literal

from msgspec import field
from msgspec.structs import replace

from differ.analysis.chains import Search
from differ.analysis.novelty import OpenFile, newly_open
from differ.analysis.tangles import Join, KnownTangles, Tangles
from differ.analysis.witnesses import Case, Witnesses
from differ.model.globs import Globs
from differ.model.side import EdgeSet
from differ.paths import Edge, is_header
from differ.rules.context import Context
from differ.rules.rule import NamedGlobs, Rule
from differ.rules.violation import Breach, Status, Violation
from differ.tables import Glob

Level = Literal["files", "components"]


class ClosedCycle(Breach, frozen=True):
    """An edge lies on a cycle."""

    level: Level
    length: int  # of the shortest cycle through the edge
    tangle: int  # the size of its strongly connected set


class Acyclic(Rule, frozen=True, tag="acyclic"):
    """No cycle among files, or among components."""

    level: Level = "files"
    sources: tuple[Glob, ...] = field(default=(), name="from")

    @property
    def groups_by_folder(self) -> bool:
        return self.level == "components"

    def violations(self, context: Context) -> Iterable[Violation]:
        return _CycleJudge(self, context).violations()

    def cases(self, context: Context, witnesses: Witnesses) -> Iterable[Case]:
        return _CycleJudge(self, context).cases(witnesses)

    def globs(self, context: Context) -> NamedGlobs:
        named = context.named_components.values() if self.level == "components" else ()
        return {"from": self.sources, "components": [glob for globs in named for glob in globs]}


class _CycleJudge:
    def __init__(self, rule: Acyclic, context: Context) -> None:
        self.rule = rule
        self.context = context
        self.comparison = context.comparison
        self.sources = Globs(rule.sources)
        self.component_of = self._component if rule.level == "components" else None
        self.baseline = KnownTangles(self.comparison, self.comparison.before, self.component_of)

    def violations(self) -> Iterator[Violation]:
        after = self.comparison.after
        waived, proven = self._without_waived(after.proven)
        statuses = {join: Status.of(self.baseline.novelty(join)) for join in proven.joins}
        yield from self._one_for_each_cycle(proven, statuses)
        if (widest := self.comparison.widest(after)) is not after.proven:
            perhaps_waived, wide = self._without_waived(widest)
            waived = perhaps_waived | waived
            unsure = wide.joins.keys() - proven.joins.keys() - self.baseline.possible
            yield from self._one_for_each_cycle(wide, dict.fromkeys(unsure, Status.UNDECIDED))
            yield from map(Violation.unseen, self._open_files(widest))
        yield from waived.values()

    def cases(self, witnesses: Witnesses) -> Iterator[Case]:
        if self.component_of:
            return witnesses.cycles(self.component_of, self._is_waived)
        return witnesses.cycles(None, self._is_waived, self._is_judged)

    def _is_judged(self, node: str) -> bool:
        return node not in self.comparison.ignored and (not self.sources or node in self.sources)

    def _component(self, node: str) -> str | None:
        return self.context.components.of(node) if self._is_judged(node) else None

    @cached_property
    def _added(self) -> set[Edge]:
        return set(self.comparison.folded.unfolded().added)

    def _without_waived(self, extent: EdgeSet) -> tuple[dict[Join, Violation], Tangles]:
        """Takes out the waived edges, since each excuses the cycles through it and no others."""
        tangles = Tangles(extent, self.component_of)
        waived: dict[Join, Violation] = {}
        cut: set[Edge] = set()
        if not self.context.waivers.has_any(self.rule.name):
            return waived, tangles
        is_proven = extent is self.comparison.after.proven
        for join, edges in tangles.joins.items():
            if named := [edge for edge in edges if self._is_waived(edge) or self._is_waived(join)]:
                status = Status.of(self.baseline.novelty(join)) if is_proven else Status.KNOWN
                violation = self._violation(tangles, join, named, status)
                waived[join] = replace(violation, aliases=(join, *named))
                cut.update(named)
        if not cut:
            return waived, tangles
        if is_proven:
            waived |= self._excusing_new_cycles(tangles, waived)
        rest = {s: [t for t in targets if (s, t) not in cut] for s, targets in extent.edges.items()}
        return waived, Tangles(EdgeSet(rest), self.component_of)

    def _excusing_new_cycles(
        self, tangles: Tangles, waived: dict[Join, Violation]
    ) -> dict[Join, Violation]:
        """An old edge's waiver excuses a new cycle through it, and so counts as a new one's."""
        statuses = {join: Status.of(self.baseline.novelty(join)) for join in tangles.joins}
        joins = {edge: join for join, each in waived.items() for edge in each.aliases}
        found = {}
        for cycle in self._one_for_each_cycle(tangles, statuses):
            own = [joins[edge] for edge in pairwise(cycle.chain) if edge in joins]
            if own and cycle.status is Status.NEW and Status.NEW not in map(statuses.get, own):
                found[own[0]] = replace(waived[own[0]], status=Status.NEW, chain=cycle.chain)
        return found

    def _is_waived(self, pair: tuple[str, str]) -> bool:
        return self.context.waivers.excuses(self.rule.name, *pair)

    def _one_for_each_cycle(
        self, tangles: Tangles, statuses: dict[Join, Status]
    ) -> Iterator[Violation]:
        """Blames an added edge for the cycle that it closes, and for all that this drags in."""
        ranks = {status: rank for rank, status in enumerate(Status)}
        among_files = self.component_of is None
        added = {join for join in statuses if self._added.issuperset(tangles.joins[join])}
        alike: dict[tuple[int, Status], list[Join]] = {}
        for join, status in statuses.items():
            alike.setdefault((tangles.tangle_of[join.start], status), []).append(join)
        covered: set[tuple[str, str]] = set()
        reported: set[tuple[int, Status]] = set()
        for join in sorted(statuses, key=lambda j: (ranks[statuses[j]], j not in added, j)):
            if join in covered:
                continue
            status = statuses[join]
            tangle = tangles.tangle_of[join.start]
            is_explained = (tangle, status) in reported or (
                status is Status.UNDECIDED and (tangle, Status.NEW) in reported
            )
            is_aside = among_files and not any(map(self._is_judged, join))
            if (is_explained or is_aside) and join not in added:
                continue
            violation = self._violation(tangles, join, tangles.joins[join], status)
            if among_files and not any(map(self._is_judged, violation.chain)):
                continue
            covered.update(pairwise(violation.chain))
            reported.add((tangle, status))
            if status is Status.KNOWN:
                # One finding stands for the tangle, so a waiver that expires anywhere in it counts.
                pairs = (p for j in alike[tangle, status] for p in (j, *tangles.joins[j]))
                violation = replace(violation, aliases=tuple(pairs))
            yield violation

    def _violation(
        self, tangles: Tangles, join: Join, edges: list[Edge], status: Status
    ) -> Violation:
        way_back = tangles.way_back(join)
        tangle = tangles.members[tangles.tangle_of[join.start]]
        breach = ClosedCycle(self.rule.level, len(way_back), len(tangle))
        if self.component_of is None:
            return Violation(*join, status, breach, (join.start, *way_back), (join,))
        edge = min(edges, key=lambda edge: (edge not in self._added, self._has_condition(edge)))
        behind = (
            min(tangles.joins[Join(*ends)], key=self._has_condition) for ends in pairwise(way_back)
        )
        joining = (edge, *behind)
        return Violation(*edge, status, breach, (join.start, *way_back), (join,), joining=joining)

    def _has_condition(self, edge: Edge) -> bool:
        line = self.comparison.after.graph.line(*edge)
        return bool(line and line.when)

    def _open_files(self, widest: EdgeSet) -> Iterator[OpenFile]:
        """Yields the files through which a cycle may close unseen."""
        before, after = self.comparison.before, self.comparison.after

        def suspects(extent: EdgeSet) -> dict[str, None]:
            judged = sorted(filter(self._is_judged, extent.edges))
            if self.component_of:
                return dict.fromkeys(judged)
            # A source file that nothing includes is on no cycle.
            included = {target for targets in extent.edges.values() for target in targets}
            starts = (path for path in judged if is_header(path) or path in included)
            return dict.fromkeys(Search(extent.edges, starts))

        if any(map(widest.is_unbounded, after.possible.wildcards)):
            here, there = suspects(widest), suspects(before.possible)
            yield from newly_open(self.comparison, after, here, there, externals_matter=False)
