"""Stores a build and queues its report, in one transaction."""

import logging
import uuid
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from differ.analysis.diff import Diff
from differ.api import compare
from differ.api.baseline import with_last_known
from differ.api.gate import judge
from differ.config.settings import Config
from differ.errors import GateError
from differ.model.graph import Graph, Notice, same_content
from differ.report.build import BuildReport, render_build
from differ.store.outbox import Report, enqueue
from differ.store.snapshot import Kind, Snapshot, version_key
from differ.store.store import Store
from differ.watch.readiness import Marks
from differ.watch.sinks import Sink
from differ.watch.tracker import Build
from differ.wording import count

log = logging.getLogger(__name__)


class _Plan(NamedTuple):
    same: Snapshot | None  # the build is not stored if it equals this
    against: Snapshot | None
    earlier: list[Snapshot]


class Recorder:
    def __init__(self, config: Config, store: Store, sinks: Sequence[Sink]) -> None:
        self.config, self.store, self.sinks = config, store, sinks
        self._last: tuple[Snapshot, Graph] | None = None

    def marks(self, release: str | None) -> Marks | None:
        memo = self.store.memos("marks/").get(release or "")
        return msgspec.json.decode(memo, type=Marks | None) if memo else None

    def has_builds(self) -> bool:
        return any(snapshot.id for snapshot in self.store.snapshots())

    def record(self, build: Build, release: str | None) -> None:
        """Unless the build says what the last one did."""
        plan, graph = self._plan(release), build.graph
        marks = f"marks/{release or ''}", msgspec.json.encode(build.marks)
        if plan.same and same_content(self._load(plan.same), graph):
            log.info("%s is as in the snapshot %s.", release or "The build", plan.same.name)
            if build.marks != self.marks(release):
                with self.store.change() as change:
                    change.remember(*marks)
            return
        changes = self._compare(plan, graph)
        is_news = changes is not None and self._is_news(changes, plan, graph)
        with self.store.change() as change:
            if changes and plan.against and plan.against.name == release:
                changes.before.graph = replace(changes.old, name=change.earlier_name(plan.against))
            kind = Kind.RELEASE if release else Kind.BUILD
            snapshot = change.add(
                graph, release, kind=kind, collapsed=bool(changes and changes.collapsed)
            )
            change.remember(*marks)
            if changes and is_news:
                changes.after.graph = replace(changes.new, name=snapshot.name)
                for sink, report in self._reports(changes, snapshot):
                    enqueue(change, sink.name, report)
            change.retain(self.config.store.keep, self.config.store.keep_days)
        self._last = snapshot, replace(graph, name=snapshot.name)
        size = f"{count(len(graph.files), 'file')}, {count(graph.edge_count, 'edge')}"
        log.info(
            "Stored %s: %s, read from %s.", snapshot.name, size, graph.provenance.carrier.words
        )
        for warning in () if is_news else graph.warnings:
            log.warning("%s: %s", warning.code, warning.message)

    def _plan(self, release: str | None) -> _Plan:
        snapshots = [s for s in self.store.snapshots() if s.kind is not Kind.BASELINE]
        if release is None:
            whole = [s for s in snapshots if not s.collapsed] or snapshots
            return _Plan(
                snapshots[-1] if snapshots else None, whole[-1] if whole else None, whole[:-1]
            )
        own = next((s for s in snapshots if s.name == release), None)
        key = version_key(release), release
        lower = [
            s for s in snapshots if s.release == s.name and (version_key(s.name), s.name) < key
        ]
        if own is None and not lower and not any(s.release for s in snapshots):
            lower = snapshots[-1:]
        # A release that changes is compared with what it was.
        against = own or (lower[-1] if lower else None)
        return _Plan(own, against, [s for s in lower if s != against and not s.collapsed])

    def _load(self, snapshot: Snapshot) -> Graph:
        if self._last is None or self._last[0] != snapshot:
            self._last = snapshot, self.store.load(snapshot)
        return self._last[1]

    def _compare(self, plan: _Plan, graph: Graph) -> Diff | None:
        if plan.against is None:
            return None
        if plan.against.collapsed and plan.earlier:
            # A release after a collapsed one: has the scope come back?
            changes = compare.diff(self._load(plan.earlier[-1]), graph, self.config)
            if not changes.collapsed:
                return changes
        previous = with_last_known(self._load(plan.against), graph, plan.earlier, self.store)
        return compare.diff(previous, graph, self.config)

    def _is_news(self, changes: Diff, plan: _Plan, graph: Graph) -> bool:
        if changes.collapsed:
            if not (plan.same and plan.same.collapsed):
                return True
            changes = compare.diff(self._load(plan.same), graph, self.config)  # said once already
        elif plan.same and plan.same.collapsed:
            log.info("The scope is whole again.")
        old_codes = {warning.code for warning in changes.old.warnings}
        new_codes = {warning.code for warning in graph.warnings} - old_codes
        is_unlike = any(warning.code == "provenance" for warning in changes.warnings)
        is_unsettled = changes.edges.retargeted or changes.edges.undecided or changes.reach
        return bool(changes.changed or is_unsettled or new_codes or is_unlike)

    def _reports(self, changes: Diff, snapshot: Snapshot) -> list[tuple[Sink, Report]]:
        result = None
        try:
            result = None if changes.collapsed else judge(changes, self.config)
        except GateError as error:
            changes.warnings.append(
                Notice("unchecked", f"{error.message} {error.hint or ''}".strip())
            )
        report = BuildReport(
            uuid.uuid4().hex, compare.impact(changes, self.config), result, bool(self.config.rules)
        )
        wanted = {
            "all": True,
            "changes": changes.changed or changes.collapsed,
            "violations": result is None or bool(result.findings),
        }
        queued = []
        for sink in (sink for sink in self.sinks if wanted[sink.on]):
            texts = {format: render_build(report, format, sink.options) for format in sink.formats}
            queued.append(
                (sink, Report(report.id, report.title, snapshot.name, snapshot.id, texts))
            )
        return queued
