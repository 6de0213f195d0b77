"""The short results: questions about a graph, and the store."""

from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from differ.model.graph import Notice
from differ.report.json.encoding import document
from differ.report.options import ReportOptions
from differ.store.outbox import Backlog, SetAside
from differ.store.snapshot import Snapshot, SnapshotKind, utc_name

if TYPE_CHECKING:
    from differ.analysis.queries import Dependents, Why
    from differ.store.health import DaemonHealth
    from differ.store.history import History
    from differ.store.outbox import Undelivered
    from differ.store.snapshot import StoredSnapshots
    from differ.store.verify import VerifiedStore


class WhyRecord(Struct):
    schema: Literal["differ.why/1"]
    source: str
    target: str
    status: Literal["proven", "possible", "undecided", "none"]
    chain: list[str]
    elsewhere: str | None


class DependentsRecord(Struct):
    schema: Literal["differ.dependents/1"]
    target: str
    direct: list[str]
    indirect: list[str]


class EventRecord(Struct):
    snapshot: str
    change: Literal["present", "added", "removed"]
    target: str


class HistoryRecord(Struct):
    schema: Literal["differ.history/1"]
    file: str
    target: str | None
    events: list[EventRecord]


class SnapshotRecord(Struct):
    """A baseline file has no time and no counts."""

    name: str
    kind: SnapshotKind
    created: str | None
    files: int | None
    edges: int | None
    collapsed: bool
    timeline: str


class LogRecord(Struct):
    """The snapshots that `differ log` lists, `snapshot` stored or `remove` removed."""

    schema: Literal["differ.log/1"]
    snapshots: list[SnapshotRecord]
    warnings: list[Notice]


class SetAsideRecord(Struct):
    """A report that is damaged has no title."""

    id: str
    sink: str
    title: str | None
    reason: str
    time: str


class UndeliveredRecord(Struct):
    """The reports that `differ undelivered` lists, queued again or dropped."""

    schema: Literal["differ.undelivered/1"]
    set_aside: list[SetAsideRecord]


class VerifyRecord(Struct):
    schema: Literal["differ.verify/1"]
    snapshots: int
    set_aside: list[SetAsideRecord]


class StatusRecord(Struct):
    schema: Literal["differ.status/1"]
    well: bool
    alive: bool
    pid: int | None
    mode: str | None
    last_build: SnapshotRecord | None
    last_error: str | None
    problems: list[str]
    deliveries_waiting: int
    deliveries: list[Backlog]
    set_aside: list[SetAsideRecord]


def why(answer: "Why", options: ReportOptions) -> str:
    """Returns the answer of `differ why` as JSON."""
    return document(WhyRecord("differ.why/1", *answer, answer.elsewhere))


def dependents(answer: "Dependents", options: ReportOptions) -> str:
    """Returns the answer of `differ dependents` as JSON."""
    return document(
        DependentsRecord("differ.dependents/1", answer.target, answer.direct, answer.indirect)
    )


def history(answer: "History", options: ReportOptions) -> str:
    """Returns the answer of `differ history` as JSON."""
    events = [EventRecord(e.snapshot.name, e.change, e.target) for e in answer.events]
    return document(HistoryRecord("differ.history/1", answer.file, answer.target, events))


def _snapshot(s: Snapshot) -> SnapshotRecord:
    created = None if s.kind is SnapshotKind.BASELINE else utc_name(s.created)
    return SnapshotRecord(s.name, s.kind, created, s.files, s.edges, s.collapsed, s.timeline)


def log(snapshots: list[Snapshot], options: ReportOptions) -> str:
    """Returns the snapshots that were listed or removed, as JSON."""
    return document(LogRecord("differ.log/1", list(map(_snapshot, snapshots)), []))


def snapshot(stored: "StoredSnapshots", options: ReportOptions) -> str:
    """Returns the snapshots that were stored, newest first, as JSON."""
    newest_first = list(map(_snapshot, reversed(stored.snapshots)))
    return document(LogRecord("differ.log/1", newest_first, stored.warnings))


def _set_aside(reports: list[SetAside]) -> list[SetAsideRecord]:
    return [
        SetAsideRecord(
            r.id, r.sink, r.report.title if r.report else None, r.reason, utc_name(r.time)
        )
        for r in reports
    ]


def undelivered(answer: "Undelivered", options: ReportOptions) -> str:
    """Returns the answer of `differ undelivered` as JSON."""
    return document(UndeliveredRecord("differ.undelivered/1", _set_aside(answer.reports)))


def verify(verified: "VerifiedStore", options: ReportOptions) -> str:
    """Returns the answer of `differ verify` as JSON."""
    return document(
        VerifyRecord("differ.verify/1", verified.snapshots, _set_aside(verified.set_aside))
    )


def status(health: "DaemonHealth", options: ReportOptions) -> str:
    """Returns the daemon's health as JSON."""
    state = health.state
    running = state if health.alive else None
    return document(
        StatusRecord(
            "differ.status/1",
            well=health.is_well,
            alive=health.alive,
            pid=running.pid if running else None,
            mode=running.mode if running else None,
            last_build=_snapshot(health.last_build) if health.last_build else None,
            last_error=state.last_error if state else None,
            problems=health.problems,
            deliveries_waiting=sum(backlog.waiting for backlog in health.deliveries),
            deliveries=health.deliveries,
            set_aside=_set_aside(health.set_aside),
        )
    )
