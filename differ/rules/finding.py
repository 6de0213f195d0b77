"""The result of a check, as the Python API and the reports have it."""

from msgspec import Struct

from differ.analysis.diff import Diff
from differ.model.answers import Doubt
from differ.notices import Notice
from differ.rules.kinds import IdleRule
from differ.rules.rule import Rule
from differ.rules.violation import Breach, Severity, Status
from differ.rules.waivers import Waiver, waiver_text


class Finding(Struct, frozen=True):
    """A violation with its rule, its place and its message. `breach` has the message's facts."""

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
    breach: Breach = Breach()
    waiver: Waiver | None = None
    doubt: Doubt | None = None
    when: str | None = None  # the condition of its chain
    configurations: tuple[str, ...] = ()  # those, of the declared ones, in which it holds
    is_turned_on: bool = False  # the baseline has its lines, and they were not all active there
    fix: str = ""  # what to do about it
    has_line: bool = False  # if not, `line` is 1 for want of another
    is_excused: bool = False  # it would fail the check but for its waiver

    @property
    def waiver_text(self) -> str:
        """The table that would waive it, to paste into the configuration."""
        return waiver_text(self.rule, self.source, self.target)


class CheckResult(Struct):
    diff: Diff
    rules: list[Rule]
    findings: list[Finding]  # those that need attention, errors first
    accepted: list[Finding]  # those that are known or waived
    warnings: list[Notice]
    failing_warnings: list[Notice]  # those of `warnings` that fail a strict check
    idle_rules: list[IdleRule] = []

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def excused(self) -> list[Finding]:
        return [finding for finding in self.accepted if finding.is_excused]

    @property
    def passed(self) -> bool:
        return not self.errors and not self.failing_warnings
