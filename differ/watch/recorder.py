"""Offers the daemon's builds to the store."""

import logging
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from differ.api.baseline import compare_builds, proves_change
from differ.api.recording import PlannedSnapshot, RecordedBuild, Submission, record
from differ.config.places import PLAIN, Place, PlainSources
from differ.config.settings import Config
from differ.config.web import Address, is_address
from differ.doxygen.write_order import BuildMarks
from differ.model.versions import is_release
from differ.store.outbox import Delivery
from differ.store.snapshot import Snapshot
from differ.store.store import Store, decode_memo, encode_memo
from differ.store.timelines import UNRECORDED, BuildRow, WatchedPlace
from differ.tree.disk import relative_to
from differ.watch.delivery import mend_queues
from differ.watch.journal import Journal, TakenBuild
from differ.watch.reporter import Reporter
from differ.watch.sinks.base import Sink
from differ.watch.stalls import Stall, find_stall
from differ.watch.tracker import Candidate, SettledBuild, folder_and_index
from differ.wording import count, some

log = logging.getLogger(__name__)
_PARTS_OF_AN_OUTPUT = ("html", "xml")


class Recorder:
    """The daemon's way into the store. A subfolder is "" in the `single` layout."""

    def __init__(
        self,
        folder: Place,
        config: Config,
        store: Store,
        sinks: Sequence[Sink],
        journal: Journal,
    ) -> None:
        self._config = config
        self._store = store
        self._journal = journal
        self._places = _WatchedPlaces(store, folder, config.source.releases)
        self._reporter = Reporter(config, store, sinks)

    def marks(self, subfolder: str) -> BuildMarks | None:
        """Returns the marks of the last good build from there."""
        memo = self._store.memos(self._marks_key(subfolder)).get("")
        return None if memo is None else decode_memo(self._store, memo, BuildMarks)

    def _marks_key(self, subfolder: str) -> str:
        return f"marks/{self._places.watched!a}/{subfolder}"

    def stamps_digest(self, subfolder: str) -> str | None:
        """Returns the digest of the loose maps that were last taken from there."""
        memo = self._store.memos(f"stamps/{self._marks_key(subfolder)}").get("")
        digest = None if memo is None else decode_memo(self._store, memo, str)
        if digest:
            self._places.take_over()  # they may never be offered again
        return digest

    def _memos(self, build: Candidate, subfolder: str) -> dict[str, bytes]:
        key = self._marks_key(subfolder)
        return {key: encode_memo(build.marks), f"stamps/{key}": encode_memo(build.stamps_digest)}

    def has_builds(self) -> bool:
        """Returns whether the daemon has ever stored a build here."""
        return bool(self._store.ledger().timelines.by_place)

    def record(self, build: SettledBuild, subfolder: str) -> None:
        """Stores the build and queues its reports, unless it only repeats the last one."""
        if pages := build.candidate.old_pages:
            which = f"{count(len(pages), 'page is', 'pages are')} still the last build's"
            build.hold_for(Stall(f"{which} ({some(sorted(pages), 2)})"))
        self.catch_up()
        self._places.take_over()
        row = self._places.row(subfolder)
        submission = self._submission(build.candidate, row)
        reporter = None if submission.is_hidden else partial(self._reports, build)
        recorded = record(submission, self._store, self._config, reporter)
        last = self._store.ledger().precedents(row).last
        if last:
            reports = recorded.reports if recorded else ()
            self._journal.note_build(row.place, TakenBuild(last, submission), reports)
        if recorded and not submission.is_hidden:
            _log_stored(build, recorded)
        elif last:
            is_listed = self._store.ledger().named(last.name)
            removed = "" if is_listed else ", which was removed"
            log.info("%s is as in the snapshot %s%s.", subfolder or "The build", last.name, removed)
        memos = self._memos(build.candidate, subfolder).items()
        if not recorded and not memos <= self._store.memos("").items():
            with self._store.change() as transaction:
                for key, memo in memos:
                    transaction.remember(key, memo)

    def _submission(self, build: Candidate, row: BuildRow) -> Submission:
        memos = self._memos(build, row.place.subfolder)
        if build.maps:
            memos["snapshot/{id}/missing"] = encode_memo(sorted(build.maps.missing))
        submission = Submission(build.graph, build=row, memos=memos)
        last = self._store.ledger().precedents(row).last
        if not self._was_seen_before_upgrade(build, row.place.subfolder, last):
            return submission
        is_whole = not (last and last.collapsed)
        return replace(
            submission,
            is_hidden=True,
            accept_scope=is_whole,
            created=last.created if last else None,
        )

    def catch_up(self) -> None:
        """Mends the queues, and puts back what the store has lost, as one from a backup has."""
        mend_queues(self._store.outbox)
        lost = self._journal.builds_lost_from(self._store.ledger())
        if not lost:
            return
        set_aside = {(each.sink, each.id) for each in self._store.outbox.set_aside()}
        for snapshot, submission in lost:
            assert submission.build
            log.warning("The store has lost %s, so it is stored again.", snapshot.name)
            self._places.take_over()
            record(replace(submission, created=snapshot.created), self._store, self._config)
            last = self._store.ledger().precedents(submission.build).last
            taken = TakenBuild(last or snapshot, submission)
            self._journal.note_build(submission.build.place, taken, ())
        ids = {s.name: s.id for s in self._store.ledger().snapshots}
        with self._store.change() as transaction:
            for sink, report, _ in self._journal.waiting():
                if (sink, report.id) not in set_aside:
                    number = ids.get(report.snapshot, 0)
                    transaction.enqueue(sink, replace(report, snapshot_id=number))

    def _reports(self, build: SettledBuild, plan: PlannedSnapshot) -> list[Delivery]:
        baseline = plan.precedents.baseline
        if baseline is None:
            log.info("%s is the first of its timeline, so it has no report.", plan.graph.name)
        elif plan.comparison:
            memo = self._store.memos(f"snapshot/{baseline.id}/").get("missing")
            missing = None if memo is None else decode_memo(self._store, memo, list[str])
            build.hold_for(find_stall(plan.comparison, build.candidate.maps, missing))
        return self._reporter.reports(plan)

    def _was_seen_before_upgrade(
        self, build: Candidate, subfolder: str, last: Snapshot | None
    ) -> bool:
        """Tells whether the daemon of an older format has dealt with this build.

        Its snapshot may show less, or have been replaced or removed by hand.
        """
        memos = self._store.memos("marks/")
        if subfolder not in memos or self._marks_key(subfolder).removeprefix("marks/") in memos:
            return False
        marks = decode_memo(self._store, memos[subfolder], BuildMarks)
        if (build.marks and replace(build.marks, ended_ns=0)) == marks and (
            build.written < last.created if last else marks
        ):
            return True
        comparison = last and compare_builds(self._store.load(last), build.graph, self._config)
        return bool(comparison and not comparison.collapse and not proves_change(comparison))


def _log_stored(build: SettledBuild, recorded: RecordedBuild) -> None:
    graph = build.candidate.graph
    size = f"{count(len(graph.files), 'file')}, {count(graph.edge_count, 'edge')}"
    carrier = graph.provenance.carrier.words
    log.info("Stored %s: %s, read from %s.", recorded.snapshot.name, size, carrier)
    for warning in () if recorded.reports else graph.warnings:
        log.warning("%s: %s", warning.code, warning.message)


class _WatchedPlaces:
    """The watched folder and its subfolders, among the places that the store has builds from."""

    def __init__(self, store: Store, folder: Place, release_globs: Sequence[str]) -> None:
        self._store = store
        self._globs = release_globs
        if isinstance(folder, Address):
            self.watched = str(folder).rstrip("/")
        elif isinstance(folder, PlainSources):
            layers = (
                relative_to(layer, store.folder) if isinstance(layer, Path) else str(layer)
                for layer in folder.layers
            )
            self.watched = PLAIN + ",".join(layers)
        else:
            self.watched = relative_to(folder_and_index(folder)[0], store.folder)

    def row(self, subfolder: str) -> BuildRow:
        """Returns how the store describes a build from that subfolder."""
        is_branch = bool(subfolder) and not is_release(subfolder, self._globs)
        return BuildRow(WatchedPlace(self.watched, subfolder), is_branch)

    def take_over(self) -> None:
        """Brings the store up to date with this folder's path, and with which are its releases."""
        builds = self._store.ledger().timelines.builds
        former = self._former_name([build.row.place.watched for build in reversed(builds)])
        rows = {
            snapshot.id: now
            for snapshot, row in builds
            if row.place.watched == former
            if (now := self.row(row.place.subfolder)._replace(is_accepted=row.is_accepted)) != row
        }
        if rows:
            with self._store.change() as transaction:
                for snapshot_id, row in rows.items():
                    transaction.describe_build(snapshot_id, row)

    def _former_name(self, newest_first: list[str]) -> str | None:
        """Returns the store's name for this folder. A folder that is gone has moved here."""
        names = list(dict.fromkeys(newest_first))
        if self.watched in names:
            return self.watched
        here = self._output_at(self.watched)
        for name in names:
            if name != UNRECORDED and self._output_at(name) == here:
                return name
        return names[0] if names and self._is_gone(names[0]) else None

    def _is_gone(self, name: str) -> bool:
        is_no_folder = is_address(name) or name.startswith(PLAIN)
        return name == UNRECORDED or not (is_no_folder or os.path.exists(self._path(name)))

    def _path(self, name: str) -> str:
        return os.path.abspath(self._store.folder / name)

    def _output_at(self, name: str) -> str:
        folder, last = os.path.split(path := self._path(name))
        return os.path.realpath(folder if last in _PARTS_OF_AN_OUTPUT else path)
