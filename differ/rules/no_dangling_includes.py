from collections.abc import Iterator

from differ.analysis.dangling import dangling_includes
from differ.model.answers import Doubt
from differ.rules.context import Context
from differ.rules.rule import Rule
from differ.rules.violation import Breach, Status, Violation


class DanglingInclude(Breach, frozen=True):
    """A line names a file of the project that the new side lacks."""

    file: str
    moved_to: str | None


class NoDanglingIncludes(Rule, frozen=True, tag="no-dangling-includes"):
    """No file includes one of the project's that is gone."""

    def violations(self, context: Context) -> Iterator[Violation]:
        interface = context.interface(())
        for line in filter(interface.is_dangling, dangling_includes(context.comparison)):
            breach = DanglingInclude(line.file, line.moved_to)
            status, doubt = (
                (Status.NEW, None) if line.is_proven else (Status.UNDECIDED, Doubt.LEFT_THE_DOCS)
            )
            aliases = ((line.source, line.file),)
            yield Violation(line.source, line.target, status, breach, aliases=aliases, doubt=doubt)
