"""The history page of a reports folder. Each snapshot is measured once, and the result kept."""

import msgspec

from differ.analysis.measures import Measures, measure
from differ.config.settings import Config
from differ.model.globs import Globs
from differ.model.prefix import without_prefix
from differ.store.outbox import Report
from differ.store.snapshot import Kind
from differ.store.store import Store

_MOST_SNAPSHOTS = 500


def link_report(store: Store, sink: str, report: Report, file_name: str) -> None:
    verdict = report.title.rpartition(f"{report.snapshot}: ")[2]
    with store.change() as change:
        key = f"snapshot/{report.snapshot_id}/report/{sink}"
        change.remember(key, msgspec.json.encode((file_name, verdict)))


def history_page(config: Config, sink: str) -> str:
    from differ.report.html.history import Point, render

    store, source = Store(config.store.path), config.source
    snapshots = [s for s in store.snapshots() if s.kind is not Kind.BASELINE][-_MOST_SNAPSHOTS:]
    memos, measured, points = store.memos("snapshot/"), {}, []
    settings = msgspec.json.encode((source.strip, source.public)).decode()
    for snapshot in snapshots:
        key = f"{snapshot.id}/measures/{settings}"
        if key not in memos:
            graph = without_prefix(store.load(snapshot), source.strip)
            memos[key] = measured[key] = msgspec.json.encode(measure(graph, Globs(source.public)))
        link = memos.get(f"{snapshot.id}/report/{sink}")
        report = msgspec.json.decode(link, type=tuple[str, str]) if link else None
        points.append(Point(snapshot, msgspec.json.decode(memos[key], type=Measures), report))
    if measured:
        with store.change() as change:
            for key, value in measured.items():
                change.remember(f"snapshot/{key}", value)
    return render(points)
