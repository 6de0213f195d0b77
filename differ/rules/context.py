"""What a rule is given to judge."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from differ.analysis.boundaries import Boundary, Crossing, Crossings
from differ.analysis.components import Components
from differ.analysis.interface import Interface
from differ.analysis.spelling import Conventions
from differ.compare.comparison import Comparison
from differ.cpp.platform import Platform
from differ.model.globs import Globs
from differ.rules.violation import Breach, Status, Violation
from differ.rules.waivers import Waivers


class Context:
    """The two sides, and the settings that are no one rule's own."""

    def __init__(
        self,
        comparison: Comparison,
        public: Sequence[str],
        components: Mapping[str, Sequence[str]],
        waivers: Waivers,
        conventions: Conventions,
        declared: Sequence[Platform] = (),
    ) -> None:
        self.declared = declared
        self.comparison = comparison
        self.public = public
        self.named_components = components
        self.components = Components(components)
        self.waivers = waivers
        self.conventions = conventions

    def judged(self, globs: Globs) -> Callable[[str], bool]:
        """Returns the test for a node that the globs match, and that is not ignored."""
        return lambda node: node in globs and node not in self.comparison.ignored

    def interface(self, headers: Sequence[str]) -> Interface:
        """Returns the interface of those headers, or of the public ones if there are no globs."""
        return Interface(self.comparison, headers or self.public, self.conventions)

    def crossings(
        self, boundaries: Sequence[Boundary], breach: Callable[[Crossing], Breach]
    ) -> Iterator[Violation]:
        """Yields the violations of a rule that says which files must not lead to which."""
        crossings = Crossings(self.comparison, boundaries)
        for found in crossings.edges():
            yield Violation(*found.edge, Status.of(found.novelty), breach(found), found.chain)
        yield from map(Violation.unseen, crossings.open_files())
