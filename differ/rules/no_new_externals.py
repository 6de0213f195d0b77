from collections.abc import Iterator

from differ.analysis.reach_gap import Cause, merged, narrowed
from differ.model.nodes import Edge
from differ.model.standard import is_third_party
from differ.rules.context import Context
from differ.rules.rule import InterfaceRule
from differ.rules.violation import Breach, Severity, Status, Violation


class GainedExternals(Breach, frozen=True):
    """Through an edge, some public headers need third-party headers that they did not."""

    headers: int
    gained: tuple[str, ...]


class NoNewExternals(InterfaceRule, frozen=True, kw_only=True, tag="no-new-externals"):
    """Public headers gain no external that is not a standard header."""

    severity: Severity = "warning"

    def violations(self, context: Context) -> Iterator[Violation]:
        gains = context.interface(self.sources).gains(is_third_party)
        failing: set[Edge] = set()
        maybe_files = context.comparison.after.maybe_files
        proven = narrowed(gains.proven, lambda node: node not in maybe_files)
        possible = narrowed(gains.proven, maybe_files.__contains__) + gains.possible
        for status, causes in (Status.NEW, proven), (Status.UNDECIDED, possible):
            for cause in merged(causes):
                waived, rest = self._split_by_waivers(cause, context)
                rest = [] if cause.edge in failing else rest
                failing.update(part.edge for part in rest)
                for part in waived + rest:
                    breach = GainedExternals(len(part.files), tuple(part.targets))
                    aliases = tuple((part.edge.source, target) for target in part.targets)
                    chain = gains.example_chain(part)
                    yield Violation(*part.edge, status, breach, chain, aliases)
        yield from map(Violation.unseen, gains.open_files())

    def _split_by_waivers(self, cause: Cause, context: Context) -> tuple[list[Cause], list[Cause]]:
        """Separates the externals that a waiver names from the others behind the same edge."""

        def is_waived(target: str) -> bool:
            names = target, cause.edge.target
            return any(context.waivers.excuses(self.name, cause.edge.source, n) for n in names)

        return narrowed([cause], is_waived), narrowed([cause], lambda node: not is_waived(node))
