"""`differ.check/1`."""

from typing import Literal

from msgspec import Struct

from differ.model.graph import Notice
from differ.report.json.diff import SideRecord, side_record
from differ.report.json.encoding import document
from differ.report.options import ReportOptions
from differ.rules.finding import CheckResult, Finding


class CheckRecord(Struct):
    """The output of `differ check`. With `--all`, `findings` has the known and waived too."""

    schema: Literal["differ.check/1"]
    passed: bool
    old: SideRecord
    new: SideRecord
    findings: list[Finding]
    warnings: list[Notice]


def render(result: CheckResult, options: ReportOptions) -> str:
    return document(check_record(result, options))


def check_record(result: CheckResult, options: ReportOptions) -> CheckRecord:
    findings = result.findings + (result.accepted if options.everything else [])
    findings.sort(key=lambda finding: (finding.rule, finding.source, finding.target))
    sides = side_record(result.diff.old), side_record(result.diff.new)
    return CheckRecord("differ.check/1", result.passed, *sides, findings, result.warnings)
