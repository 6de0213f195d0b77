"""When one file's rows were held."""

import sqlite3
from typing import NamedTuple

import msgspec

from differ.model.graph import File, Inventory
from differ.store.records import FileFacts, GraphFacts, IncludeFlag


class Span(NamedTuple):
    """The ids of the first and last snapshot that hold a file, or a proven edge."""

    node: str
    first: int
    last: int | None

    def holds(self, snapshot: int) -> bool:
        return self.first <= snapshot and (self.last is None or snapshot <= self.last)


class FileSpans(NamedTuple):
    """When one path was stored, and what it included."""

    files: list[tuple[Span, File]]  # the file without its includes
    proven: list[Span]
    possible: list[Span]


def stored_paths(connection: sqlite3.Connection) -> dict[str, int]:
    return dict(
        connection.execute("SELECT text, id FROM texts WHERE id IN (SELECT path FROM files)")
    )


def file_spans(connection: sqlite3.Connection, path: str, number: int) -> FileSpans:
    spans = FileSpans([], [], [])
    query = (
        "SELECT text, first, last FROM files JOIN texts ON id = facts WHERE path = ? ORDER BY first"
    )
    for text, first, last in connection.execute(query, (number,)):
        facts = msgspec.json.decode(text, type=FileFacts)
        file = File(
            path,
            facts.coverage,
            carrier=facts.carrier,
            unbounded=facts.unbounded,
            nameless_direct=facts.nameless_direct,
        )
        spans.files.append((Span(path, first, last), file))
    query = """SELECT text, first, last, flags FROM edges JOIN includes ON includes.id = include
        JOIN texts ON texts.id = target WHERE source = ? ORDER BY first"""
    for target, first, last, flags in connection.execute(query, (number,)):
        (spans.possible if flags & IncludeFlag.POSSIBLE else spans.proven).append(
            Span(target, first, last)
        )
    return spans


def is_closed(connection: sqlite3.Connection, snapshot: int) -> bool:
    query = "SELECT text FROM snapshots JOIN texts ON texts.id = about WHERE snapshots.id = ?"
    (about,) = connection.execute(query, (snapshot,)).fetchone()
    return msgspec.json.decode(about, type=GraphFacts).inventory is Inventory.CLOSED
