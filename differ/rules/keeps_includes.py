from collections.abc import Iterator

from msgspec import field

from differ.analysis.reach_gap import Cause, merged, narrowed
from differ.model.globs import Globs
from differ.rules.context import Context
from differ.rules.rule import InterfaceRule, NamedGlobs, Subject
from differ.rules.violation import Breach, Severity, Status, Violation
from differ.tables import Glob


class LostIncludes(Breach, frozen=True):
    """Without an edge, some public headers provide less."""

    headers: int
    lost: tuple[str, ...]


class KeepsIncludes(InterfaceRule, frozen=True, kw_only=True, tag="keeps-includes"):
    """Public headers go on providing all that they did."""

    subject = Subject.OLD_CHAINS

    severity: Severity = "warning"
    targets: tuple[Glob, ...] = field(default=(), name="to")

    def violations(self, context: Context) -> Iterator[Violation]:
        comparison = context.comparison
        interface = context.interface(self.sources)
        targets = Globs(self.targets)

        def is_counted(node: str) -> bool:
            return interface.is_mendable(node) and (not targets or node in targets)

        def may_have_left(node: str) -> bool:
            names = comparison.possible_names_on(comparison.after, node)
            return node in comparison.after.unplaced or names != [node]

        def violation(cause: Cause, status: Status) -> Violation:
            breach = LostIncludes(len(cause.files), tuple(cause.targets))
            return Violation(*cause.edge, status, breach, losses.example_chain(cause))

        losses = interface.losses(is_counted)
        proven = {c.edge: c for c in narrowed(losses.proven, lambda n: not may_have_left(n))}
        yield from (violation(cause, Status.NEW) for cause in proven.values())
        for cause in merged([*narrowed(losses.proven, may_have_left), *losses.possible]):
            if cause.edge not in proven:
                yield violation(cause, Status.UNDECIDED)
        yield from map(Violation.unseen, losses.open_files(not targets or targets.names_externals))

    def globs(self, context: Context) -> NamedGlobs:
        return super().globs(context) | {"to": self.targets}
