"""`differ.breaks/1`."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict

from differ.breaks.finding import Break, Breaks, Certainty, Fate, Lack, Uncertainty
from differ.model.graph import Notice
from differ.report.json.diff import SideRecord, side_record
from differ.report.json.encoding import document
from differ.report.json.notes import CauseRecord
from differ.report.options import ReportOptions
from differ.report.outline.breaks import explanation, not_judged


class BreakRecord(Struct):
    """A symbol in one file, at its first use. Paths of your code are from the current folder."""

    file: str
    line: int
    symbol: str
    certainty: Certainty
    add: str | None
    units: list[str]
    causes: list[CauseRecord]
    lack: Lack
    fate: Fate
    source: str
    was_in: list[str]
    condition: str | None
    uncertainty: Uncertainty | None
    unread: list[str]
    may_units: list[str]
    configurations: list[str]
    message: str


class BreaksRecord(Struct):
    """The output of `differ breaks`."""

    schema: Literal["differ.breaks/1"]
    old: SideRecord
    new: SideRecord
    findings: list[BreakRecord]
    warnings: list[Notice]
    units_judged: int
    units_with_library: int
    not_judged: str


def render(result: Breaks, options: ReportOptions) -> str:
    return document(
        BreaksRecord(
            "differ.breaks/1",
            side_record(result.old),
            side_record(result.new),
            [_record(each, result) for each in result.findings],
            result.warnings,
            result.units,
            result.users,
            not_judged(result),
        )
    )


def _record(finding: Break, result: Breaks) -> BreakRecord:
    fields = asdict(finding)
    fields["causes"] = [CauseRecord(*edge) for edge in finding.causes]
    return BreakRecord(**fields, message="".join(explanation(finding, result)))
