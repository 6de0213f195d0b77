"""What every service is told."""

from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple

from differ.model.graph import Notice
from differ.rules.violation import Severity


class Annotation(NamedTuple):
    """A finding, or a warning that fails the check, at a line of the repository."""

    rule: str
    severity: Severity
    message: str
    details: list[str]  # the chain and the rule's reason, where there are any
    path: str
    line: int
    subject: str
    fingerprint: str  # stays the same when lines shift

    @property
    def text(self) -> str:
        """Returns the message and the details, a line each."""
        return "\n".join([self.message, *self.details])


class RuleText(NamedTuple):
    title: str
    why: str


class Review(NamedTuple):
    """A result, as the services take it."""

    found: list[Annotation]
    warnings: Sequence[Notice]
    rules: dict[str, RuleText]
    tests: list[str]  # the rules that count as passed unless they have an error
    annotated_warnings: Sequence[Notice] = ()  # those that are among `found`
    category: str = "differ/"  # by which GitHub keeps the results of two commands apart

    @property
    def annotations(self) -> list[Annotation]:
        """Errors come first, since a service shows only so many."""
        return sorted(self.found, key=lambda annotation: annotation.severity != "error")


def fingerprint(*parts: str) -> str:
    return sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:32]
