"""Decides whether a build is stored and against what it is reported, and stores it.

`differ snapshot`, its range of commits and the daemon all come through `record`.
"""

import time
from collections.abc import Callable, Mapping
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from differ.config.settings import Config
from differ.model.graph import Graph, Notice, same_content
from differ.store.outbox import QueuedReport
from differ.store.snapshot import Snapshot, SnapshotKind
from differ.store.store import Store, UnknownSnapshotError
from differ.store.timeline import Precedents, Timeline

if TYPE_CHECKING:
    from differ.compare.comparison import Comparison


class BuildOrigin(Enum):
    """Where a build comes from, which decides when it is not worth storing."""

    COMMAND = auto()  # it is always stored
    COMMIT = auto()  # not if its name is taken, or it repeats the commit before it
    WATCHED_FOLDER = auto()  # not if it repeats the last snapshot from that folder


class Submission(Struct, frozen=True):
    """A build that is offered to the store."""

    graph: Graph
    origin: BuildOrigin
    name: str | None = None  # without one, it is named by its time
    replace: bool = False
    accept_scope: bool = False
    created: float | None = None  # now, unless given
    previous_commit: Graph | None = None
    memos: Mapping[str, bytes] = {}  # committed together with its snapshot

    @property
    def release(self) -> str | None:
        """The release that it is, if it is a subfolder that the daemon watches."""
        return self.name if self.origin is BuildOrigin.WATCHED_FOLDER else None

    @property
    def kind(self) -> SnapshotKind:
        if self.name is None:
            return SnapshotKind.BUILD
        return SnapshotKind.RELEASE if self.release else SnapshotKind.NAMED


class PlannedSnapshot(NamedTuple):
    """A build that is about to be stored, and how it compares."""

    id: int
    graph: Graph  # under the snapshot's name
    last: Snapshot | None  # the last snapshot from the same place
    comparison: "Comparison | None"  # with its baseline, if it has one


class RecordedBuild(NamedTuple):
    """A build that was stored."""

    snapshot: Snapshot
    collapse: Notice | None  # the diff's warning, if the scope has collapsed


Reporter = Callable[[PlannedSnapshot], list[tuple[str, QueuedReport]]]  # each with its sink's name


def record(
    submission: Submission, store: Store, config: Config, reporter: Reporter | None = None
) -> RecordedBuild | None:
    """Stores a build together with its reports, or returns None if it has nothing new.

    Comparing and rendering take long, so they come before the transaction. If a snapshot came or
    went meanwhile, they are done again, and so `reporter` may be called more than once.
    """
    while True:
        timeline = store.timeline()
        created = time.time() if submission.created is None else submission.created
        try:
            if _is_redundant(submission, timeline, store):
                return None
            plan = _plan(submission, created, timeline, store, config)
            reports = reporter(plan) if reporter else []
        except UnknownSnapshotError:
            if store.timeline() == timeline:
                raise
            continue
        collapse = plan.comparison.collapse if plan.comparison else None
        with store.change() as transaction:
            if transaction.timeline() != timeline:
                continue
            snapshot = transaction.add(
                plan.graph,
                plan.graph.name,
                replace=submission.replace,
                kind=submission.kind,
                collapsed=collapse is not None,
                created=created,
            )
            for key, memo in submission.memos.items():
                transaction.remember(key, memo)
            for sink, report in reports:
                transaction.enqueue(sink, report)
            transaction.retain(config.store.keep, config.store.keep_days)
        return RecordedBuild(snapshot, collapse)


def _is_redundant(submission: Submission, timeline: Timeline, store: Store) -> bool:
    if submission.origin is BuildOrigin.COMMIT:
        if timeline.named(submission.name):
            return True
        previous = submission.previous_commit
        return previous is not None and same_content(previous, submission.graph)
    if submission.origin is BuildOrigin.WATCHED_FOLDER:
        last = timeline.precedents(submission.release).last
        return last is not None and same_content(store.load(last), submission.graph)
    return False


def _plan(
    submission: Submission, created: float, timeline: Timeline, store: Store, config: Config
) -> PlannedSnapshot:
    name = timeline.name_for_build(created) if submission.name is None else submission.name
    graph = replace(submission.graph, name=name)
    precedents = timeline.precedents(submission.release)
    if precedents.baseline is None or submission.accept_scope:
        return PlannedSnapshot(timeline.next_id, graph, precedents.last, None)
    baseline = store.load(precedents.baseline)
    if baseline.name == submission.release:
        baseline = replace(baseline, name=timeline.name_when_superseded(precedents.baseline))
    comparison = _compare(baseline, graph, precedents, store, config)
    return PlannedSnapshot(timeline.next_id, graph, precedents.last, comparison)


def _compare(
    baseline: Graph, graph: Graph, precedents: Precedents, store: Store, config: Config
) -> "Comparison":
    from differ.api.baseline import compare_builds, compare_with_last_known

    if precedents.baseline and precedents.baseline.collapsed and precedents.earlier:
        # After a collapsed release, the scope may have come back.
        comparison = compare_builds(store.load(precedents.earlier[-1]), graph, config)
        if not comparison.collapse:
            return comparison
    return compare_with_last_known(baseline, graph, precedents.earlier, store, config)
