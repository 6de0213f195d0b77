"""What every kind of rule has, and what it is given to judge."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from msgspec import field

from differ.analysis.boundaries import Boundary, Crossing, Crossings
from differ.analysis.components import Components
from differ.analysis.interface import Interface
from differ.compare.comparison import Comparison
from differ.model.globs import Globs
from differ.rules.violation import Breach, Severity, Status, Violation
from differ.rules.waivers import Waivers
from differ.tables import Glob, Name, Table

NamedGlobs = dict[str, Sequence[str]]  # by what the configuration calls each list


class Context:
    """The two sides, and the settings that are no one rule's own."""

    def __init__(
        self,
        comparison: Comparison,
        public: Sequence[str],
        components: Mapping[str, Sequence[str]],
        waivers: Waivers,
    ) -> None:
        self.comparison = comparison
        self.public = public
        self.named_components = components
        self.components = Components(components)
        self.waivers = waivers

    def judged(self, globs: Globs) -> Callable[[str], bool]:
        """Returns the test for a node that the globs match, and that is not ignored."""
        return lambda node: node in globs and node not in self.comparison.ignored

    def crossings(
        self, boundaries: Sequence[Boundary], breach: Callable[[Crossing], Breach]
    ) -> Iterator[Violation]:
        """Yields the violations of a rule that says which files must not lead to which."""
        crossings = Crossings(self.comparison, boundaries)
        for found in crossings.edges():
            yield Violation(*found.edge, Status.of(found.novelty), breach(found), found.chain)
        yield from map(Violation.unseen, crossings.open_files())


class Rule(Table, frozen=True, kw_only=True, tag_field="kind"):
    """A `[[rule]]`. A kind adds its options as fields, and its tag is its `kind`."""

    name: Name
    severity: Severity = "error"
    why: str = ""

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    def violations(self, context: Context) -> Iterable[Violation]:
        """Yields what breaks the rule on the new side, each judged against the baseline."""
        raise NotImplementedError

    def globs(self, context: Context) -> NamedGlobs:
        """Returns the globs that it matches paths with."""
        return {}


class InterfaceRule(Rule, frozen=True):
    """A rule about the public headers, or else about those of its own `from`."""

    sources: tuple[Glob, ...] = field(default=(), name="from")

    def interface(self, context: Context) -> Interface:
        return Interface(context.comparison, self.sources or context.public)

    def globs(self, context: Context) -> NamedGlobs:
        return {"from": self.sources} if self.sources else {"source.public": context.public}
