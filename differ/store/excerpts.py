"""Snapshots with all of their files, and the includes of only a few.

The rows of every snapshot are fetched at once, so that following one file through many of them
costs about as much as loading one.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import Generic, NamedTuple, TypeVar

import msgspec

from differ.model.graph import File, Graph
from differ.store.reader import includes_numbered, read_includes
from differ.store.records import FileFacts, GraphFacts
from differ.store.snapshot import Snapshot

_Row = TypeVar("_Row")
_OPEN_END = 1 << 62


class _Held(NamedTuple, Generic[_Row]):
    """A row, with the first and last snapshot that hold it."""

    row: _Row
    first: int
    last: int


def _held_by(snapshot: Snapshot, rows: list[_Held[_Row]]) -> list[_Row]:
    return [row for row, first, last in rows if first <= snapshot.id <= last]


class Excerpts:
    """Gives each snapshot's graph with the includes of only the wanted paths.

    It reads from tables whose seals have been checked, and keeps no connection.
    """

    def __init__(self, connection: sqlite3.Connection, is_wanted: Callable[[str], bool]) -> None:
        texts: dict[int | None, str] = dict(connection.execute("SELECT id, text FROM texts"))
        abouts = connection.execute("SELECT id, about FROM snapshots")
        self._about = {snapshot: texts[about] for snapshot, about in abouts}
        facts_of = cache(lambda number: msgspec.json.decode(texts[number], type=FileFacts))
        span = f"first, coalesce(last, {_OPEN_END})"
        rows = connection.execute(f"SELECT path, facts, {span} FROM files").fetchall()
        self._files = [
            _Held((facts_of(facts), facts_of(facts).file(texts[path])), first, last)
            for path, facts, first, last in rows
        ]
        wanted = ", ".join({f"{path:d}" for path, *_ in rows if is_wanted(texts[path])})
        edges = f"edges WHERE source IN ({wanted})"
        query = f"SELECT * FROM includes WHERE id IN (SELECT include FROM {edges})"
        self._proven, self._possible = read_includes(connection.execute(query), texts)
        self._edges: dict[str, list[_Held[str]]] = defaultdict(list)
        query = f"SELECT source, include, {span} FROM {edges}"
        for source, include, first, last in connection.execute(query):
            self._edges[texts[source]].append(_Held(str(include), first, last))

    def of(self, snapshot: Snapshot) -> Graph:
        held = _held_by(snapshot, self._files)
        files: dict[str, File] = {file.path: file for _, file in held}
        facts_of = {file.path: facts for facts, file in held if file.path in self._edges}
        for path in self._edges.keys() & files.keys():
            numbers = _held_by(snapshot, self._edges[path])
            proven = includes_numbered(numbers, self._proven)
            possible = includes_numbered(numbers, self._possible)
            files[path] = facts_of[path].file(path, None, proven, possible)
        facts = msgspec.json.decode(self._about[snapshot.id], type=GraphFacts)
        return facts.graph(files, snapshot.name)
