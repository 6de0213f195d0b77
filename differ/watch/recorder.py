"""Offers the daemon's builds to the store, and renders the reports that go with them."""

import logging
import uuid
from collections.abc import Sequence

from msgspec.structs import replace

from differ.analysis.diff import Diff, diff_of
from differ.api import compare
from differ.api.gate import judge
from differ.api.recording import BuildOrigin, PlannedSnapshot, Submission, record
from differ.config.settings import Config
from differ.errors import GateError
from differ.model.graph import Notice
from differ.report.build import BuildReport, render_build
from differ.store.memos import decode_memo, encode_memo
from differ.store.outbox import QueuedReport
from differ.store.store import Store
from differ.watch.readiness import BuildMarks
from differ.watch.sinks import Sink
from differ.watch.tracker import SettledBuild
from differ.wording import count

log = logging.getLogger(__name__)
_MARKS = "marks/"  # and the release, if there is one, make the key of a memo


class Recorder:
    """The daemon's way into the store."""

    def __init__(self, config: Config, store: Store, sinks: Sequence[Sink]) -> None:
        # A file of macros is read once, so that a later change to it cannot stop the reports.
        self._config = replace(config, configurations=())
        self._store = store
        self._sinks = sinks
        self._configurations = config.read_configurations()

    def marks(self, release: str | None) -> BuildMarks | None:
        """Returns the marks of the last good build of that release, or of the single folder."""
        memo = self._store.memos(_MARKS).get(release or "")
        return None if memo is None else decode_memo(self._store, memo, BuildMarks)

    def has_builds(self) -> bool:
        """Returns whether the database holds any snapshot."""
        return bool(self._store.timeline().snapshots)

    def record(self, build: SettledBuild, release: str | None) -> None:
        """Stores the build and queues its reports, unless it only repeats the last one."""
        key = _MARKS + (release or "")
        marks = encode_memo(build.marks)
        graph = build.graph
        is_news = False

        def reports(plan: PlannedSnapshot) -> list[tuple[str, QueuedReport]]:
            nonlocal is_news
            changes = (
                diff_of(plan.comparison, configurations=self._configurations)
                if plan.comparison
                else None
            )
            is_news = changes is not None and self._is_news(changes, plan)
            return self._reports(changes, plan) if changes and is_news else []

        submission = Submission(graph, BuildOrigin.WATCHED_FOLDER, release, memos={key: marks})
        recorded = record(submission, self._store, self._config, reports)
        if recorded is None:
            if last := self._store.timeline().precedents(release).last:
                log.info("%s is as in the snapshot %s.", release or "The build", last.name)
            if build.marks != self.marks(release):
                with self._store.change() as transaction:
                    transaction.remember(key, marks)
            return
        size = f"{count(len(graph.files), 'file')}, {count(graph.edge_count, 'edge')}"
        carrier = graph.provenance.carrier.words
        log.info("Stored %s: %s, read from %s.", recorded.snapshot.name, size, carrier)
        for warning in () if is_news else graph.warnings:
            log.warning("%s: %s", warning.code, warning.message)

    def _is_news(self, changes: Diff, plan: PlannedSnapshot) -> bool:
        """Returns whether the build is worth a report."""
        if plan.last and plan.last.collapsed:
            if changes.collapsed:
                # The collapse has been reported, so only what changed since then counts.
                changes = compare.diff(self._store.load(plan.last), plan.graph, self._config)
            else:
                log.info("The scope is whole again.")
        elif changes.collapsed:
            return True
        old_codes = {warning.code for warning in changes.old.warnings}
        new_codes = {warning.code for warning in plan.graph.warnings} - old_codes
        is_unlike = any(
            warning.code in ("provenance", "computed-include") for warning in changes.warnings
        )
        is_unsettled = changes.edges.retargeted or changes.edges.undecided or changes.reach
        return bool(changes.changed or is_unsettled or new_codes or is_unlike)

    def _reports(self, changes: Diff, plan: PlannedSnapshot) -> list[tuple[str, QueuedReport]]:
        """Returns the report for each sink that wants it, with the sink's name."""
        result = None
        try:
            result = None if changes.collapsed else judge(changes, self._config)
        except GateError as error:
            unchecked = Notice("unchecked", f"{error.message} {error.hint or ''}".strip())
            changes = replace(changes, warnings=[*changes.warnings, unchecked])
        impact = compare.impact(changes, self._config)
        report = BuildReport(uuid.uuid4().hex, impact, result, bool(self._config.rules))
        is_wanted = {
            "all": True,
            "changes": changes.changed or changes.collapsed,
            "violations": result is None or bool(result.findings),
        }

        def rendered_for(sink: Sink) -> QueuedReport:
            texts = {format: render_build(report, format, sink.options) for format in sink.formats}
            name = plan.graph.name
            return QueuedReport(report.id, report.title, name, plan.id, texts, report.verdict)

        return [(sink.name, rendered_for(sink)) for sink in self._sinks if is_wanted[sink.on]]
