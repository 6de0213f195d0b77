"""Reports that wait to be delivered. They are committed together with their snapshot."""

import zlib
from typing import NamedTuple

import msgspec
from msgspec import Struct

from differ.encoding import encode_json
from differ.store.database import Database
from differ.store.seals import MismatchError, SealedTables, TableGroup
from differ.wording import printable


class QueuedReport(Struct, frozen=True):
    """A report on one build, rendered for one sink."""

    id: str  # the same in every sink, and on every attempt
    title: str
    snapshot: str
    snapshot_id: int
    texts: dict[str, str]  # by format
    verdict: str | None = None  # a report that format 1 queued has only its title


class Delivery(NamedTuple):
    """A report's place in a sink's queue."""

    id: int
    report: QueuedReport


class Backlog(Struct, frozen=True):
    """What waits for one sink."""

    sink: str
    waiting: int
    attempts: int
    error: str | None


def enqueue(tables: SealedTables, sink: str, report: QueuedReport) -> None:
    """Adds a report to a sink's queue, within the transaction that stores its snapshot."""
    payload = zlib.compress(encode_json(report), 1)
    query = "INSERT INTO deliveries (report, sink, payload) VALUES (?, ?, ?)"
    tables.edit(TableGroup.DELIVERIES).execute(query, (report.id, sink, payload))


class Outbox:
    """The queues of a store's sinks."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def next_delivery(self, sink: str, after: int = 0) -> Delivery | None:
        """Returns the sink's first waiting report after the delivery with that id."""
        query = "SELECT id, payload FROM deliveries WHERE sink = ? AND id > ? ORDER BY id LIMIT 1"
        with self._database.reading(TableGroup.DELIVERIES) as connection:
            row = connection.execute(query, (sink, after)).fetchone()
            return None if row is None else _delivery(*row)

    def mark_delivered(self, sink: str, up_to: int) -> None:
        """Forgets the sink's reports, up to the delivery with that id."""
        query = "DELETE FROM deliveries WHERE sink = ? AND id <= ?"
        with self._database.writing() as tables:
            tables.edit(TableGroup.DELIVERIES).execute(query, (sink, up_to))

    def mark_failed(self, delivery: Delivery, error: str) -> None:
        """Counts a failed attempt, and keeps its reason for `differ status`."""
        query = "UPDATE deliveries SET attempts = attempts + 1, error = ? WHERE id = ?"
        with self._database.writing() as tables:
            tables.edit(TableGroup.DELIVERIES).execute(query, (printable(error), delivery.id))

    def backlogs(self) -> list[Backlog]:
        """Returns a backlog for each sink that has a report waiting."""
        query = "SELECT sink, count(*), max(attempts), max(error) FROM deliveries GROUP BY sink"
        with self._database.reading(TableGroup.DELIVERIES) as connection:
            rows = connection.execute(query).fetchall()
            checked = msgspec.convert(rows, list[tuple[str, int, int, str | None]])
        return [Backlog(*row) for row in checked]

    def check(self) -> None:
        """Reads every waiting report, and raises if one is damaged."""
        with self._database.reading(TableGroup.DELIVERIES) as connection:
            for row in connection.execute("SELECT id, payload FROM deliveries"):
                _delivery(*row)


def _delivery(number: int, payload: bytes) -> Delivery:
    try:
        return Delivery(number, msgspec.json.decode(zlib.decompress(payload), type=QueuedReport))
    except (zlib.error, TypeError):
        raise MismatchError("a waiting report does not match its checksum") from None
