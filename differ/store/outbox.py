"""Reports that wait to be delivered. They are committed together with their snapshot."""

import zlib
from typing import NamedTuple

import msgspec
from msgspec import Struct

from differ.store.store import Change, Store


class Report(Struct, frozen=True):
    id: str  # the same in every sink, and on every attempt
    title: str
    snapshot: str
    snapshot_id: int
    texts: dict[str, str]  # by format


class Delivery(NamedTuple):
    id: int
    report: Report


class Backlog(Struct, frozen=True):
    """What waits for one sink."""

    sink: str
    waiting: int
    attempts: int
    error: str | None


def enqueue(change: Change, sink: str, report: Report) -> None:
    payload = zlib.compress(msgspec.json.encode(report), 1)
    query = "INSERT INTO deliveries (report, sink, payload) VALUES (?, ?, ?)"
    change.connection.execute(query, (report.id, sink, payload))


def next_delivery(store: Store, sink: str, after: int = 0) -> Delivery | None:
    query = "SELECT id, payload FROM deliveries WHERE sink = ? AND id > ? ORDER BY id"
    with store.database.reading() as connection:
        row = connection.execute(f"{query} LIMIT 1", (sink, after)).fetchone()
    if row is None:
        return None
    return Delivery(row[0], msgspec.json.decode(zlib.decompress(row[1]), type=Report))


def mark_delivered(store: Store, sink: str, up_to: int) -> None:
    with store.database.writing() as connection:
        connection.execute("DELETE FROM deliveries WHERE sink = ? AND id <= ?", (sink, up_to))


def mark_failed(store: Store, delivery: Delivery, error: str) -> None:
    query = "UPDATE deliveries SET attempts = attempts + 1, error = ? WHERE id = ?"
    with store.database.writing() as connection:
        connection.execute(query, (error, delivery.id))


def backlogs(store: Store) -> list[Backlog]:
    query = "SELECT sink, count(*), max(attempts), max(error) FROM deliveries GROUP BY sink"
    with store.database.reading() as connection:
        return [Backlog(*row) for row in connection.execute(query)]
