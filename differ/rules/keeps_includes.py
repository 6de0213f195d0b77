"""`keeps-includes`: public headers go on providing all that they did."""

from collections.abc import Iterator

from differ.analysis.public import narrowed
from differ.config.gate import KeepsIncludes
from differ.model.globs import Globs
from differ.rules.context import Context
from differ.rules.finding import Status, Violation
from differ.wording import count, some


def violations(rule: KeepsIncludes, context: Context) -> Iterator[Violation]:
    notes, targets = context.notes(rule.sources), Globs(rule.targets)
    for cause in narrowed(notes.may_break, lambda node: not targets or node in targets):
        source, target = cause.edge
        file, lost = cause.example
        message = (
            f"{source} no longer includes {target}, which may break users: "
            f"{count(len(cause.files), 'public header')} lost {some(cause.targets, 3)}"
        )
        chain = tuple(notes.old_chain(cause, file, lost))
        yield Violation(source, target, Status.NEW, message, chain)
    unsure = set(notes.undecided)
    for edge in context.diff.real.undecided:
        if (edge.source, edge.target) in unsure and (not targets or edge.target in targets):
            message = f"{edge.source} may no longer provide {edge.target}"
            yield Violation(edge.source, edge.target, Status.UNDECIDED, message, edge[:2])
