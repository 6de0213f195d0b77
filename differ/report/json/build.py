"""What the daemon says of a build: a diff, with an id and the result of the rules."""

import msgspec

from differ.analysis.impact import Impact
from differ.encoding import encode_json
from differ.report.json.check import CheckRecord, check_record
from differ.report.json.diff import DiffRecord, diff_record
from differ.report.options import ReportOptions
from differ.rules.finding import CheckResult


class BuildRecord(DiffRecord):
    """A line of `differ watch`. A report that is delivered twice has the same `id` both times."""

    id: str
    check: CheckRecord | None


def json_line(report_id: str, impact: Impact, result: CheckResult | None) -> str:
    """Returns the report as one line of JSON."""
    check = check_record(result, ReportOptions()) if result else None
    record = BuildRecord(**msgspec.structs.asdict(diff_record(impact)), id=report_id, check=check)
    return encode_json(record).decode() + "\n"
