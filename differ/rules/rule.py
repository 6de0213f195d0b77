"""What every kind of rule has."""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, ClassVar

from msgspec import field

from differ.rules.violation import Breach, Severity, Violation
from differ.tables import ConfigTable, Glob, Name

if TYPE_CHECKING:
    from differ.analysis.boundaries import Boundary, Crossing
    from differ.analysis.witnesses import Case, Witnesses
    from differ.rules.context import Context
NamedGlobs = dict[str, Sequence[str]]  # by what the configuration calls each list


class Subject(Enum):
    """What a rule judges, which decides how the conditions of lines bear on it."""

    NEW_CHAINS = auto()  # it is judged in each configuration in which the new side may break it
    OLD_CHAINS = auto()  # likewise, and its findings' chains are the baseline's
    TOTALS = auto()  # lines of different configurations never add up
    LINES = auto()  # each line and each file is judged by itself
    NAMES = auto()  # it reads what files declare, and follows their conditions itself


class Rule(ConfigTable, frozen=True, kw_only=True, tag_field="kind"):
    """A `[[rule]]`. A kind adds its options as fields, and its tag is its `kind`."""

    subject: ClassVar[Subject] = Subject.NEW_CHAINS

    name: Name
    severity: Severity = "error"
    why: str = ""

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def groups_by_folder(self) -> bool:
        """Whether a file's folder matters to it even where no glob names that folder."""
        return False

    def violations(self, context: "Context") -> Iterable[Violation]:
        """Yields what breaks the rule on the new side, each judged against the baseline."""
        raise NotImplementedError

    def cases(self, context: "Context", witnesses: "Witnesses") -> Iterable["Case"]:
        """Yields each thing that breaks it in some configurations, to find one of those.

        A rule on chains needs this, or it would pass what stands under an `#if`.
        """
        raise NotImplementedError

    def globs(self, context: "Context") -> NamedGlobs:
        """Returns the globs that it matches paths with. It then refuses a guessed prefix."""
        return {}


class BoundaryRule(Rule, frozen=True):
    """A rule that says which files must not lead to which."""

    def boundaries(self, context: "Context") -> Sequence["Boundary"]:
        raise NotImplementedError

    def breaches(self, context: "Context") -> Callable[["Crossing"], Breach]:
        """Returns what tells how a crossing breaks it."""
        return lambda _: Breach()

    def violations(self, context: "Context") -> Iterable[Violation]:
        return context.crossings(self.boundaries(context), self.breaches(context))

    def cases(self, context: "Context", witnesses: "Witnesses") -> Iterable["Case"]:
        return witnesses.crossings(self.boundaries(context))


class InterfaceRule(Rule, frozen=True):
    """A rule about the public headers, or else about those of its own `from`."""

    sources: tuple[Glob, ...] = field(default=(), name="from")

    def globs(self, context: "Context") -> NamedGlobs:
        return {"from": self.sources} if self.sources else {"source.public": context.public}
