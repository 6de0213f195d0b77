"""The history page of a reports folder. Each snapshot is measured once, and the result kept."""

from differ.analysis.measures import Measures, measure
from differ.config.settings import Config
from differ.encoding import encode_json
from differ.model.globs import Globs
from differ.model.prefix import without_prefix
from differ.store.memos import decode_memo, encode_memo
from differ.store.outbox import QueuedReport
from differ.store.store import Store

_MOST_SNAPSHOTS = 500


def link_report(store: Store, sink: str, report: QueuedReport, file_name: str) -> None:
    """Remembers the file that holds a snapshot's report, and the words for the link to it."""
    link = file_name, report.verdict or report.title
    with store.change() as transaction:
        transaction.remember(f"snapshot/{report.snapshot_id}/report/{sink}", encode_memo(link))


def history_page(config: Config, sink: str) -> str:
    """Returns the HTML page that lists the newest snapshots, with that sink's reports."""
    from differ.report.html.history import Point, render

    store = Store(config.store.path)
    source = config.source
    settings = encode_json((source.strip, source.public)).decode()
    memos = store.memos("snapshot/")
    new_memos = {}
    points = []
    for snapshot in store.ledger().snapshots[-_MOST_SNAPSHOTS:]:
        key = f"{snapshot.id}/measures/{settings}"
        measures = decode_memo(store, memos[key], Measures) if key in memos else None
        if measures is None:
            graph = without_prefix(store.load(snapshot), source.strip)
            measures = measure(graph, Globs(source.public))
            new_memos[f"snapshot/{key}"] = encode_memo(measures)
        link = memos.get(f"{snapshot.id}/report/{sink}")
        report = decode_memo(store, link, tuple[str, str]) if link else None
        points.append(Point(snapshot, measures, report))
    if new_memos:
        with store.change() as transaction:
            for key, memo in new_memos.items():
                transaction.remember(key, memo)
    return render(points)
