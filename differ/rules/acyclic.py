"""`acyclic`: no cycle among files, or among components."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from msgspec.structs import replace

from differ.analysis.reach import Reach, reach_of, shortest_chain
from differ.config.gate import Acyclic
from differ.model.globs import Globs
from differ.model.nodes import Adjacency
from differ.model.side import is_wildcard
from differ.rules.context import Context, Pair, status_of
from differ.rules.finding import Status, Violation
from differ.wording import count


class _Cycles:
    """The edges that lie inside a strongly connected set, by the pair of units that they join."""

    def __init__(
        self,
        adjacency: Adjacency,
        unit: Callable[[str], str | None] | None,
        reach: Reach | None = None,
    ) -> None:
        self.unit = unit or (lambda path: path)
        self.edges: dict[Pair, list[Pair]] = {}
        if unit is None:
            sets = (reach or Reach(adjacency)).cycles()
            self.set_of = {path: n for n, members in enumerate(sets) for path in members}
            joins = {(s, t): [(s, t)] for s in self.set_of for t in adjacency[s]}
        else:
            joins = self._joins(adjacency, unit)
            sets = Reach(_adjacency(joins)).cycles()
            self.set_of = {name: n for n, members in enumerate(sets) for name in members}
        self.sizes = [len(members) for members in sets]
        for (start, end), edges in sorted(joins.items()):
            if start in self.set_of and self.set_of[start] == self.set_of.get(end):
                self.edges[start, end] = edges
        self.inner = _adjacency(self.edges)

    @staticmethod
    def _joins(adjacency: Adjacency, unit: Callable[[str], str | None]) -> dict[Pair, list[Pair]]:
        joins: dict[Pair, list[Pair]] = {}
        for source in sorted(adjacency):
            for target in adjacency[source]:
                start, end = unit(source), unit(target)
                if start is not None and end is not None and start != end:
                    joins.setdefault((start, end), []).append((source, target))
        return joins

    def file_edges(self) -> Iterator[Pair]:
        return (edge for edges in self.edges.values() for edge in edges)


def _adjacency(pairs: dict[Pair, list[Pair]]) -> dict[str, list[str]]:
    adjacency: dict[str, list[str]] = {}
    for start, end in pairs:
        adjacency.setdefault(start, []).append(end)
    return adjacency


def violations(rule: Acyclic, context: Context) -> Iterator[Violation]:
    return _Judge(rule, context).violations()


class _Judge:
    def __init__(self, rule: Acyclic, context: Context) -> None:
        self.rule, self.context, self.diff = rule, context, context.diff
        self.sources = Globs(rule.sources)
        self.unit = self._component if rule.level == "components" else None
        self.added = set(self.diff.folded.unfolded().added)

    def _component(self, node: str) -> str | None:
        is_judged = not is_wildcard(node) and self._is_judged(node)
        return self.context.components.of(node) if is_judged else None

    def _is_judged(self, node: str) -> bool:
        return node not in self.diff.ignored and (not self.sources or node in self.sources)

    def _cycles(self, adjacency: Adjacency) -> _Cycles:
        sides = (self.diff.before, self.diff.after)
        same = (reach_of(side) for side in sides if side.proven is adjacency and self.unit is None)
        return _Cycles(adjacency, self.unit, next(same, None))

    def _had(self, adjacency: Adjacency) -> set[Pair]:
        """The pairs of units that lay inside a cycle of the baseline, under today's names."""
        cycles = self._cycles(adjacency)
        edges = self.context.carried(cycles.file_edges())
        edges.update((m.old, m.new) for m in self.diff.moves if m.old in cycles.set_of)
        return {(cycles.unit(source) or "", cycles.unit(target) or "") for source, target in edges}

    def violations(self) -> Iterator[Violation]:
        context, before, after = self.context, self.diff.before.proven, self.diff.after.proven
        now = self._cycles(after)
        if not now.edges and context.new_widest is after:
            return
        known = self._had(before)
        perhaps = known if context.old_widest is before else self._had(context.old_widest)
        # A waived edge excuses the cycles through it, so the rest is judged without it.
        waived = {pair: edges for pair, edges in now.edges.items() if self._is_waived(pair, edges)}
        yield from (self._violation(now, pair, Status.KNOWN) for pair in waived)
        cut = {edge for edges in waived.values() for edge in edges}
        rest = (
            self._cycles({s: [t for t in ts if (s, t) not in cut] for s, ts in after.items()})
            if cut
            else now
        )
        statuses = {pair: status_of(pair, known, perhaps) for pair in rest.edges}
        yield from self._one_for_each_cycle(rest, statuses)
        if context.new_widest is not after:
            wide = self._cycles(context.new_widest)
            unsure = wide.edges.keys() - now.edges.keys() - perhaps
            yield from self._one_for_each_cycle(wide, dict.fromkeys(unsure, Status.UNDECIDED))

    def _is_waived(self, pair: Pair, edges: list[Pair]) -> bool:
        waived, name = self.context.is_waived, self.rule.name
        return waived(name, *pair) or all(waived(name, *edge) for edge in edges)

    def _one_for_each_cycle(
        self, cycles: _Cycles, statuses: dict[Pair, Status]
    ) -> Iterator[Violation]:
        """An added edge is blamed for the cycle that it closes, and for all that this drags in."""
        ranks = list(Status)

        def is_added(pair: Pair) -> bool:
            return self.added.issuperset(cycles.edges[pair])

        covered: set[Pair] = set()
        reported: set[tuple[int, Status]] = set()
        for pair in sorted(statuses, key=lambda p: (ranks.index(statuses[p]), not is_added(p), p)):
            status, number = statuses[pair], cycles.set_of[pair[0]]
            is_explained = (number, status) in reported or (
                status is Status.UNDECIDED and (number, Status.NEW) in reported
            )
            if pair in covered or (is_explained and not is_added(pair)):
                continue
            if self.unit is None and not all(map(self._is_judged, pair)) and not is_added(pair):
                continue
            violation = self._violation(cycles, pair, status)
            if self.unit is None and not any(map(self._is_judged, violation.chain)):
                continue
            covered.update(pairwise(violation.chain))
            reported.add((number, status))
            if status is Status.KNOWN:
                others = (
                    p for p in statuses if cycles.set_of[p[0]] == number and statuses[p] is status
                )
                violation = replace(violation, aliases=(*violation.aliases, *others))
            yield violation

    def _violation(self, cycles: _Cycles, pair: Pair, status: Status) -> Violation:
        start, end = pair
        back = [start] if start == end else shortest_chain(cycles.inner, end, start) or []
        source, target = min(cycles.edges[pair], key=lambda edge: edge not in self.added)
        units = "component" if self.unit else "file"
        message = f"{source} includes {target}, closing a cycle of {count(len(back), units)}"
        if (size := cycles.sizes[cycles.set_of[start]]) > len(back):
            message += f" in a tangle of {size:,}"
        return Violation(source, target, status, message, (start, *back), (pair,))
