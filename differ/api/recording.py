"""Decides whether a build is stored and against what it is reported, and stores it.

`differ snapshot`, its range of commits and the daemon all come through here.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import permutations
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from differ.config.settings import Config
from differ.model.graph import Graph, same_content
from differ.notices import Notice
from differ.store.ledger import Ledger
from differ.store.outbox import Delivery
from differ.store.snapshot import Snapshot
from differ.store.store import Store, UnknownSnapshotError
from differ.store.timelines import Build, BuildRow, Precedents
from differ.store.transaction import Transaction

if TYPE_CHECKING:
    from differ.compare.comparison import Comparison

_COMMITS_AT_ONCE = 10


class Submission(Struct, frozen=True):
    """A build that is offered to the store."""

    graph: Graph
    name: str | None = None  # without one, it is named by its subfolder or its time
    replace: bool = False
    accept_scope: bool = False
    created: float | None = None  # now, unless given
    is_commit: bool = False  # then it is not stored if its name is taken
    # One of the daemon's builds is not stored if it repeats the last one from its place.
    build: BuildRow | None = None
    is_hidden: bool = False  # it serves the daemon alone
    memos: Mapping[str, bytes] = {}  # committed with it; `{id}` in a key is its snapshot's


class PlannedSnapshot(NamedTuple):
    """A build that is about to be stored, and how it compares."""

    graph: Graph  # under the snapshot's name
    precedents: Precedents
    comparison: "Comparison | None" = None  # with its baseline, if it has one

    @property
    def collapse(self) -> Notice | None:
        collapse = self.comparison.collapse if self.comparison else None
        return collapse.notice() if collapse else None


class RecordedBuild(NamedTuple):
    """A build that was stored."""

    snapshot: Snapshot
    collapse: Notice | None
    reports: list[Delivery]


ReportsOfPlan = Callable[[PlannedSnapshot], list[Delivery]]


def record(
    submission: Submission, store: Store, config: Config, reporter: ReportsOfPlan | None = None
) -> RecordedBuild | None:
    """Stores a build together with its reports, or returns None if it has nothing new.

    Comparing and rendering take long, so they come before the transaction. If what they rest on
    changed meanwhile, they are done again, and so `reporter` may be called more than once.
    """
    while True:
        ledger = store.ledger()
        created = time.time() if submission.created is None else submission.created
        basis = _basis(submission, created, ledger)
        try:
            if _is_redundant(submission, ledger, store):
                return None
            plan = _plan(submission, *basis, ledger, store, config)
            reports = reporter(plan) if reporter else []
            accepted = list(_accepted(submission, ledger, store, config))
        except UnknownSnapshotError:
            if store.ledger().snapshots == ledger.snapshots:
                raise
            continue
        with store.change() as transaction:
            if _basis(submission, created, transaction.ledger()) != basis:
                continue
            snapshot = _add(submission, plan.graph, created, transaction, plan.collapse is not None)
            for build in accepted:
                transaction.describe_build(build.snapshot.id, build.row._replace(is_accepted=True))
            reports = [
                Delivery(sink, replace(report, snapshot_id=snapshot.id))
                for sink, report, _ in reports
            ]
            for sink, report, _ in reports:
                transaction.enqueue(sink, report)
            transaction.retain(config.store.keep, config.store.keep_days)
        return RecordedBuild(snapshot, plan.collapse, reports)


def record_commits(
    commits: Iterable[Submission], store: Store, config: Config
) -> Iterator[RecordedBuild]:
    """Is `record` for each. Plain sources, which need no comparison, are stored a few at a time.

    Checking and renewing the seals would otherwise take as long as writing a commit.
    """
    pending: list[Submission] = []

    def flush() -> list[RecordedBuild]:
        batch, pending[:] = pending[:], []
        with store.change() as transaction:
            taken = {snapshot.name for snapshot in transaction.ledger().snapshots}
            return [
                RecordedBuild(_add(each, each.graph, each.created, transaction), None, [])
                for each in batch
                if each.name not in taken
            ]

    try:
        for commit in commits:
            if not commit.graph.provenance.is_plain:
                yield from filter(None, [record(commit, store, config)])
                continue
            pending.append(commit)
            yield from flush() if len(pending) == _COMMITS_AT_ONCE else ()
    finally:  # what was read before an interruption is kept
        rest = flush() if pending else []
    yield from rest


def _add(
    submission: Submission,
    graph: Graph,
    created: float | None,
    transaction: Transaction,
    is_collapsed: bool = False,
) -> Snapshot:
    snapshot = transaction.add(
        graph,
        submission.name,
        replace=submission.replace,
        build=submission.build,
        collapsed=is_collapsed,
        created=created,
        is_hidden=submission.is_hidden,
    )
    for key, memo in submission.memos.items():
        transaction.remember(key.replace("snapshot/{id}", f"snapshot/{snapshot.id}"), memo)
    return snapshot


def _basis(submission: Submission, created: float, ledger: Ledger) -> tuple[str, Precedents]:
    """Returns all that a plan takes from the ledger: the snapshot's name, and what it follows."""
    subfolder = submission.build and submission.build.place.subfolder
    name = submission.name or subfolder or ledger.name_for_build(created)
    return name, ledger.precedents(submission.build)


def _is_redundant(submission: Submission, ledger: Ledger, store: Store) -> bool:
    if submission.is_commit:
        return ledger.named(submission.name) is not None
    last = submission.build and ledger.precedents(submission.build).last
    return last is not None and same_content(store.load(last), submission.graph)


def _plan(
    submission: Submission,
    name: str,
    precedents: Precedents,
    ledger: Ledger,
    store: Store,
    config: Config,
) -> PlannedSnapshot:
    graph = replace(submission.graph, name=name)
    # Without a report to make, the comparison only looks for a collapse, and sources have none.
    is_needless = submission.build is None and graph.provenance.is_plain
    if precedents.baseline is None or submission.accept_scope or is_needless:
        return PlannedSnapshot(graph, precedents)
    from differ.api.baseline import compare_with_last_known

    def as_reported(snapshot: Snapshot) -> Snapshot:
        is_superseded = submission.build and snapshot.name == name
        return (
            snapshot._replace(name=ledger.name_when_superseded(snapshot))
            if is_superseded
            else snapshot
        )

    whole = list(map(as_reported, precedents.whole or [precedents.baseline]))
    return PlannedSnapshot(graph, precedents, compare_with_last_known(whole, graph, store, config))


def _accepted(
    submission: Submission, ledger: Ledger, store: Store, config: Config
) -> Iterator[Build]:
    """Yields the daemon's collapsed builds whose scope is the one that a command accepts."""
    is_asked = submission.accept_scope and submission.build is None
    for *_, last in ledger.timelines.by_place.values() if is_asked else ():
        if not last.is_whole:
            from differ.api.baseline import compare_builds

            graphs = store.load(last.snapshot), submission.graph
            if not any(compare_builds(a, b, config).collapse for a, b in permutations(graphs)):
                yield last
