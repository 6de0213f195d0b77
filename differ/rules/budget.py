from collections.abc import Iterator, Sequence
from typing import Annotated, NamedTuple

from msgspec import Meta

from differ.analysis.chains import Search
from differ.analysis.reach import reach_of, reach_sizes
from differ.analysis.scales import Scales
from differ.compare.comparison import Comparison
from differ.errors import GateError
from differ.model.globs import Globs
from differ.model.side import Side, Wildcard
from differ.rules.context import Context
from differ.rules.rule import InterfaceRule, Subject
from differ.rules.violation import Breach, Status, Violation
from differ.tables import Mistake, RawTable

_Cap = Annotated[int, Meta(ge=0)]
_UNBOUNDED = float("inf")
_CAPS = "max_reach", "max_growth", "max_lines", "max_line_growth"
_GRAVITY = Status.NEW, Status.UNDECIDED, Status.KNOWN


class OverBudget(Breach, frozen=True):
    """A header reaches more than `max_reach` or `max_lines`."""

    reach: int  # as far as it is proven, here and below
    reach_before: int | None
    cap: int
    unit: str = "header"  # or "line"
    unweighed: tuple[str, ...] = ()  # the externals that it gained, whose lines are unknown


class OverGrowth(OverBudget, frozen=True):
    """A header has gained more than `max_growth` or `max_line_growth`."""


class _Size(NamedTuple):
    """How many headers a header reaches on one side."""

    proven: int
    named: int  # with those that are only possible
    is_unbounded: bool  # it may reach more, which the input does not name
    unweighed: frozenset[str] = frozenset()  # the externals that count as no lines

    def beside(self, other: "_Size | None") -> "_Size":
        """An external of unknown size bears on growth only where one side alone has it."""
        own = self.unweighed - other.unweighed if other else self.unweighed
        return self._replace(unweighed=own)

    @property
    def at_most(self) -> float:
        return _UNBOUNDED if self.is_unbounded or self.unweighed else self.named


_UNCOUNTED = _Size(0, 0, True)  # the lines of a baseline that has no counts of them


class Budget(InterfaceRule, frozen=True, tag="budget"):
    """Caps on the headers and the lines that a header reaches, or gains in one release."""

    subject = Subject.TOTALS

    max_reach: _Cap | None = None
    max_growth: _Cap | None = None
    max_lines: _Cap | None = None
    max_line_growth: _Cap | None = None

    @classmethod
    def problems(cls, table: RawTable) -> Iterator[Mistake]:
        if not any(key in table for key in _CAPS):
            yield Mistake("max_reach", f"a budget needs one of {', '.join(_CAPS)}")

    def violations(self, context: Context) -> Iterator[Violation]:
        comparison = context.comparison
        is_public = context.interface(self.sources).is_public
        is_judged = context.judged(Globs(self.sources)) if self.sources else is_public
        headers = sorted(filter(is_judged, comparison.after.possible.edges))
        both = (
            _Caps(self.max_reach, self.max_growth, "header"),
            _Caps(self.max_lines, self.max_line_growth, "line"),
        )
        found: dict[str, Violation] = {}  # the gravest of each header
        for caps in (each for each in both if (each.most, each.growth) != (None, None)):
            if caps.unit == "line" and not Scales(comparison.after.graph).has_lines:
                raise GateError(
                    f'The rule "{self.name}" caps lines, and the new side has no counts of them.',
                    "Give sources, or Doxygen output with source listings. Or use max_reach.",
                )
            for each in caps.violations(comparison, headers):
                earlier = found.get(each.source, each)
                found[each.source] = min(earlier, each, key=lambda v: _GRAVITY.index(v.status))
        return iter(found.values())


class _Caps(NamedTuple):
    most: int | None
    growth: int | None
    unit: str

    def violations(self, comparison: Comparison, headers: list[str]) -> Iterator[Violation]:
        measure = _lines if self.unit == "line" else _sizes
        origins = {header: _origins(comparison, header) for header in headers}
        now = measure(comparison, comparison.after, headers)
        then = measure(
            comparison, comparison.before, [p for paths in origins.values() for p in paths if p]
        )
        for header in headers:
            sizes = [then[path] if path else None for path in origins[header]]
            if status := self._status(now[header], sizes):
                breach = self._breach(now[header], sizes[0])
                chain = _growth(comparison, header, origins[header][0]) if status.is_active else ()
                yield Violation(header, "", status, breach, chain)

    def _fails(self, now: float, before: float | None) -> bool:
        """Tells whether a size breaks a cap anew. `before` is None for a new header."""
        if self.most is not None and now > self.most and (before is None or now > before):
            return True
        return self._has_outgrown(now, before)

    def _has_outgrown(self, now: float, before: float | None) -> bool:
        return self.growth is not None and before is not None and now > before + self.growth

    def _status(self, now: _Size, sizes_before: Sequence[_Size | None]) -> Status | None:
        """Judges a header against each size that it may have had."""
        if all(self._fails(now.proven, size and size.beside(now).at_most) for size in sizes_before):
            return Status.NEW
        if any(self._may_fail(now.beside(size), size) for size in sizes_before):
            return Status.UNDECIDED
        return Status.KNOWN if self._fails(now.proven, None) else None

    def _may_fail(self, now: _Size, before: _Size | None) -> bool:
        if before is None:
            return self._fails(now.at_most, None)
        # What is open on both sides alike shows no growth.
        if now.unweighed or (now.is_unbounded and not before.is_unbounded):
            return True
        return self._fails(now.proven, before.proven) or self._fails(
            now.named, before.named if now.named > now.proven else before.proven
        )

    def _breach(self, now: _Size, before: _Size | None) -> OverBudget:
        """Returns the cap that is proven to be broken, or else the one that may be."""
        proven_before = before.proven if before and before != _UNCOUNTED else None
        has_grown = self._has_outgrown(now.proven, proven_before)
        reach = now.proven if has_grown else now.named
        gained = tuple(sorted(now.beside(before).unweighed))
        if self.most is not None and (self.growth is None or reach > self.most):
            return OverBudget(now.proven, proven_before, self.most, self.unit, gained)
        return OverGrowth(now.proven, proven_before, self.growth or 0, self.unit, gained)


def _origins(comparison: Comparison, header: str) -> list[str | None]:
    """Returns the paths that a header may have had, the likeliest first. None is a new header."""
    before = comparison.before
    if header in before.graph.files:
        return [header]
    origins: list[str | None] = [*comparison.names_on(before, header)[1:]]
    if origins and before.is_exact and comparison.after.is_exact:
        return origins
    others = comparison.possible_names_on(before, header)
    return [*origins, None, *(path for path in others if path not in before.lacked)]


def _sizes(comparison: Comparison, side: Side, headers: Sequence[str]) -> dict[str, _Size]:
    proven = reach_sizes(reach_of(side.proven), headers)
    widest = comparison.widest(side)
    if widest is side.proven:
        return {header: _Size(size, size, False) for header, size in proven.items()}
    named = reach_sizes(reach_of(widest), headers)
    # Where neither side names externals, neither count has them.
    counts_externals = comparison.before.names_any_external or comparison.after.names_any_external
    open_files = (
        path
        for path, wildcard in widest.wildcards.items()
        if counts_externals or wildcard is Wildcard.ANYTHING
        if path not in comparison.after.lacked or side is comparison.before
    )
    is_open = reach_of(widest).gather(dict.fromkeys(open_files, 1))
    return {h: _Size(max(proven[h], 0), named[h], bool(is_open[h])) for h in headers}


def _lines(comparison: Comparison, side: Side, headers: Sequence[str]) -> dict[str, _Size]:
    scales = Scales(side.graph)
    if not scales.has_lines:
        return dict.fromkeys(headers, _UNCOUNTED)
    widest = comparison.widest(side)
    proven = scales.totals(reach_of(side.proven), headers)
    named = proven if widest is side.proven else scales.totals(reach_of(widest), headers)
    unlisted = (path for path, file in side.graph.files.items() if file.size is None)
    is_open = reach_of(widest).gather(dict.fromkeys([*widest.wildcards, *unlisted], 1))
    unweighed = scales.unweighed(reach_of(widest), headers)
    return {h: _Size(proven[h], named[h], bool(is_open[h]), unweighed[h]) for h in headers}


def _growth(comparison: Comparison, header: str, origin: str | None) -> tuple[str, ...]:
    """Returns the chain to the nearest header that it did not reach before."""
    after = comparison.after
    reached = Search(comparison.before.proven.edges, [origin] if origin else [])
    had = {header, *(name for node in reached for name in comparison.names_on(after, node))}
    search = Search(after.proven.edges, [header])
    gained = next((node for node in search if node not in had), None)
    return () if gained is None else tuple(search.chain_to(gained))
