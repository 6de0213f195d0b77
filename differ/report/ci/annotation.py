"""What every service is told of a check."""

from hashlib import sha256
from typing import NamedTuple

from differ.config.gate import Severity
from differ.rules.finding import CheckResult, Finding
from differ.wording import printable

_CONFIGURATION = "differ.toml"  # where a warning about the rules is pinned, as it needs some file


class Annotation(NamedTuple):
    rule: str
    severity: Severity
    text: str  # the message, the chain and the reason, a line each
    path: str
    line: int
    subject: str
    fingerprint: str  # stays the same when lines shift


def annotations(result: CheckResult) -> list[Annotation]:
    """Errors first. A warning that fails a strict check is one, so every failure is explained."""
    found = list(map(_of_finding, result.findings))
    for warning in result.failing_warnings:
        text = printable(warning.message)
        found.append(Annotation(warning.code, "error", text, _CONFIGURATION, 1, text, _hash(text)))
    return sorted(found, key=lambda annotation: annotation.severity != "error")


def _of_finding(finding: Finding) -> Annotation:
    chain = f"Chain: {' -> '.join(finding.chain)}" if len(finding.chain) > 2 else ""
    lines = filter(None, (finding.message, chain, finding.why and f"Why: {finding.why}"))
    return Annotation(
        printable(finding.rule),
        finding.severity,
        "\n".join(map(printable, lines)),
        finding.path,
        finding.line,
        printable(" -> ".join(filter(None, (finding.source, finding.target)))),
        _hash(finding.rule, finding.source, finding.target),
    )


def _hash(*parts: str) -> str:
    return sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:32]
