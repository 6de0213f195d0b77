"""What rules find. None of it knows how it is shown."""

from enum import StrEnum

from msgspec import Struct

from differ.analysis.diff import Diff
from differ.config.gate import Rule, Severity
from differ.model.graph import Notice


class Status(StrEnum):
    NEW = "new"
    EXPIRED = "expired"  # its waiver has run out, so it fails even if the baseline has it
    UNDECIDED = "undecided"  # it would be new if an edge that the input leaves open were settled
    KNOWN = "known"  # the baseline has it too
    WAIVED = "waived"

    @property
    def is_active(self) -> bool:
        return self not in (Status.KNOWN, Status.WAIVED)


class Violation(Struct, frozen=True):
    """One edge that breaks a rule, or one file, with no target."""

    source: str
    target: str
    status: Status
    message: str
    chain: tuple[str, ...] = ()
    aliases: tuple[tuple[str, str], ...] = ()  # other pairs by which a waiver may name it


class Finding(Struct, frozen=True):
    rule: str
    severity: Severity
    status: Status
    source: str
    target: str
    message: str
    why: str
    chain: tuple[str, ...]
    path: str  # of the source, in the repository
    line: int = 1


class CheckResult(Struct):
    diff: Diff
    rules: list[Rule]
    findings: list[Finding]  # those that need attention, errors first
    accepted: list[Finding]  # those that are known or waived
    warnings: list[Notice]
    failing_warnings: list[Notice]  # those of `warnings` that fail a strict check

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def passed(self) -> bool:
        return not self.errors and not self.failing_warnings
