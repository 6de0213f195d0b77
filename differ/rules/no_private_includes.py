from collections.abc import Iterable

from differ.analysis.boundaries import Boundary
from differ.rules.context import Context
from differ.rules.rule import InterfaceRule
from differ.rules.violation import Breach, Severity, Violation


class PrivateInclude(Breach, frozen=True):
    """A public header includes a file that users do not have."""


class NoPrivateIncludes(InterfaceRule, frozen=True, kw_only=True, tag="no-private-includes"):
    """No public header includes a project file that is not public."""

    severity: Severity = "warning"

    def violations(self, context: Context) -> Iterable[Violation]:
        interface = context.interface(self.sources)
        boundaries = [Boundary(interface.is_public, interface.is_private)]
        return context.crossings(boundaries if interface.public else [], lambda _: PrivateInclude())
