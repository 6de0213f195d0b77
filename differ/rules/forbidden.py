from collections.abc import Iterable

from msgspec import field

from differ.analysis.boundaries import Boundary
from differ.model.globs import Globs
from differ.rules.context import Context
from differ.rules.rule import NamedGlobs, Rule
from differ.rules.violation import Breach, Violation
from differ.tables import SomeGlobs


class ForbiddenInclude(Breach, frozen=True):
    """An edge leads into `to`."""


class Forbidden(Rule, frozen=True, tag="forbidden"):
    """No file of `from` includes anything in `to`."""

    sources: SomeGlobs = field(name="from")
    targets: SomeGlobs = field(name="to")
    transitive: bool = False

    def violations(self, context: Context) -> Iterable[Violation]:
        targets = Globs(self.targets)
        is_source = context.judged(Globs(self.sources))
        boundary = Boundary(is_source, context.judged(targets), None, targets.names_externals)
        if self.transitive:
            # One leak is the edge that crosses over, however many headers lead to it.
            boundary = boundary._replace(
                starts=lambda path: is_source(path) and path not in targets,
                passes=lambda node: node not in targets,
            )
        return context.crossings([boundary], lambda _: ForbiddenInclude())

    def chain_starts(self, violation: Violation, paths: Iterable[str]) -> Iterable[str]:
        return filter(Globs(self.sources).__contains__, paths)

    def globs(self, context: Context) -> NamedGlobs:
        return {"from": self.sources, "to": self.targets}
