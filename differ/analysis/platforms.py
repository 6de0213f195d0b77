"""One comparison in each configuration that matters: those declared, or else any that can be."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from differ.analysis.chain_conditions import ChainConditions
from differ.analysis.presence import active_lines
from differ.analysis.witnesses import Case, Witnesses
from differ.compare.comparison import Comparison
from differ.cpp.conditions import all_of, can_hold, negation, simplest_of
from differ.cpp.platform import Platform
from differ.model.selection import conditional_files
from differ.model.side import SideLabel
from differ.paths import Edge


class View(NamedTuple):
    name: str | None  # of a declared configuration
    comparison: Comparison


class Platforms:
    """Gives a comparison in other configurations, and the conditions of its chains."""

    def __init__(self, comparison: Comparison, declared: Sequence[Platform] = ()) -> None:
        self.comparison = comparison
        read = comparison.read
        # A compiler's headers are read with its own macros, which leave no other configuration.
        self._is_settled = read.new.provenance.compiler is not None
        self.declared = () if self._is_settled else declared
        self.conditions = {"old": ChainConditions(read.old), "new": ChainConditions(read.new)}
        self.witnesses = Witnesses(comparison)

    @cached_property
    def views(self) -> list[View]:
        """The comparison in each declared configuration, or else in Doxygen's own."""
        if not self.declared:
            return [View(None, self.witnesses.recorded if self.is_open else self.comparison)]
        selectors = ((c.name, partial(active_lines, platform=c)) for c in self.declared)
        return [View(name, self.comparison.selecting(select, name)) for name, select in selectors]

    def views_of(self, cases: Iterable[Case]) -> list[View]:
        """Returns the declared configurations, or else enough others to show all the cases."""
        if not self.is_open:
            return self.views
        return [View(None, comparison) for comparison in self.witnesses.views(cases)]

    def only_on(self, side: SideLabel, pair: Edge) -> str | None:
        """Returns a condition under which a header reaches a node on that side alone."""
        other = self.conditions["old" if side == "new" else "new"]
        if other.is_whole(*pair):
            own = self.conditions[side].condition(*pair)
            when = all_of([own, negation(other.condition(*pair))])
            # Where a #define has changed, the lines read alike on both sides.
            if when is not None and can_hold(when):
                return simplest_of([when])
        return self.witnesses.example_of(pair, side)

    @cached_property
    def has_conditions(self) -> bool:
        read = self.comparison.read
        return not self._is_settled and any(
            any(conditional_files(graph)) for graph in (read.old, read.new)
        )

    @property
    def is_open(self) -> bool:
        """Whether lines have conditions, and no configuration is declared, so that all count."""
        return not self.declared and self.has_conditions
