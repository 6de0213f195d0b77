"""What the history page knows of each snapshot."""

from typing import NamedTuple

from differ.analysis.measures import Measures
from differ.store.snapshot import Snapshot


class ReportLink(NamedTuple):
    file: str
    verdict: str
    alarms: tuple[str, ...] = ()  # a link that format 1 stored has none
    against: str = ""


class Point(NamedTuple):
    snapshot: Snapshot
    measures: Measures
    report: ReportLink | None

    @property
    def alarms(self) -> tuple[str, ...]:
        return self.report.alarms if self.report else ()
