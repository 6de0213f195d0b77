"""`no-new-externals`: public headers gain no third-party header."""

from collections.abc import Iterator

from differ.analysis.public import chain_through
from differ.config.gate import NoNewExternals
from differ.rules.context import Context
from differ.rules.finding import Status, Violation
from differ.wording import count, some


def violations(rule: NoNewExternals, context: Context) -> Iterator[Violation]:
    for cause in context.notes(rule.sources).new_third_party:
        source, target = cause.edge
        message = (
            f"{source} now includes {target}: {count(len(cause.files), 'public header')} "
            f"gained {some(cause.targets, 3)}"
        )
        chain = tuple(chain_through(context.diff.after.proven, cause, *cause.example))
        yield Violation(
            source, target, Status.NEW, message, chain, tuple((source, t) for t in cause.targets)
        )
