from collections.abc import Iterator

from differ.rules.context import Context
from differ.rules.rule import InterfaceRule, Subject
from differ.rules.violation import Breach, Status, Violation


class PathGone(Breach, frozen=True):
    """A public header is no longer there."""

    from_docs: bool = True  # then it may only have left them


class PathMoved(Breach, frozen=True):
    """A public header moved, and left no forwarder."""

    include_line: str | None  # if its new spelling is known, and it is still public


class PathUnlisted(Breach, frozen=True):
    """The new side neither lists a public header nor rules it out."""


class KeepsPaths(InterfaceRule, frozen=True, tag="keeps-paths"):
    """No public path vanishes."""

    subject = Subject.LINES

    def violations(self, context: Context) -> Iterator[Violation]:
        interface = context.interface(self.sources)
        for path, moved_to in interface.unlisted:
            advised = interface.advised(moved_to) if moved_to else None
            gone = PathGone(from_docs=not context.comparison.read.new.provenance.is_plain)
            breach = PathMoved(advised and f"#include {advised}") if moved_to else gone
            yield Violation(path, moved_to or "", Status.NEW, breach)
        for path, doubt in context.comparison.after.unplaced.items():
            if interface.is_public(path):
                yield Violation(path, "", Status.UNDECIDED, PathUnlisted(), doubt=doubt)
