"""What every service is told of a check."""

from hashlib import sha256
from typing import NamedTuple

from differ.model.graph import Notice
from differ.rules.finding import CheckResult, Finding
from differ.rules.violation import Severity
from differ.wording import printable

_CONFIGURATION = "differ.toml"  # where a warning about the rules is pinned, as it needs some file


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


def annotations(result: CheckResult) -> list[Annotation]:
    """Returns all that a service should show, errors first, so that every failure is explained."""
    found = [*map(_of_finding, result.findings), *map(_of_warning, result.failing_warnings)]
    return sorted(found, key=lambda annotation: annotation.severity != "error")


def _of_finding(finding: Finding) -> Annotation:
    details = []
    if len(finding.chain) > 2:
        details.append(f"Chain: {' -> '.join(finding.chain)}")
    if finding.why:
        details.append(f"Why: {finding.why}")
    details += [f"Fix: {finding.fix} Or waive it:", *finding.waiver_text.splitlines()]
    return Annotation(
        rule=printable(finding.rule),
        severity=finding.severity,
        message=printable(finding.message),
        details=list(map(printable, details)),
        path=finding.path,
        line=finding.line,
        subject=printable(" -> ".join(filter(None, (finding.source, finding.target)))),
        fingerprint=_hash(finding.rule, finding.source, finding.target),
    )


def _of_warning(warning: Notice) -> Annotation:
    message = printable(warning.message)
    return Annotation(
        rule=warning.code,
        severity="error",
        message=message,
        details=[],
        path=_CONFIGURATION,
        line=1,
        subject=message,
        fingerprint=_hash(message),
    )


def _hash(*parts: str) -> str:
    return sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:32]
