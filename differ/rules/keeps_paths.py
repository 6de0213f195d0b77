"""`keeps-paths`: no public path vanishes."""

from collections.abc import Iterator

from differ.config.gate import KeepsPaths
from differ.rules.context import Context
from differ.rules.finding import Status, Violation


def violations(rule: KeepsPaths, context: Context) -> Iterator[Violation]:
    notes = context.notes(rule.sources)
    for path, moved_to in notes.gone:
        message = f"{path} left the docs, so users who include it may break"
        if moved_to:
            line = notes.include_line(moved_to)
            message = (
                f"{path} moved to {moved_to} with no forwarding header; users must write {line}"
            )
        yield Violation(path, moved_to or "", Status.NEW, message)
    for path in context.diff.files.undecided:
        if path in context.diff.old.files and notes.is_public(path):
            yield Violation(path, "", Status.UNDECIDED, f"{path} is not in the new output")
