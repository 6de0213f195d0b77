"""A graph as rows. Each file and edge is kept once, with the first and last snapshot to hold it.

`last` is NULL while the newest stored graph holds the row. Every text is kept once, by number.
"""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

import msgspec

from differ.model.graph import File, Graph, Include, Inventory
from differ.store.records import FileFacts, GraphFacts

_POSSIBLE, _INFERRED, _MAYBE_HIDDEN = 1, 2, 4
_HELD_BY = "first <= :id AND (last IS NULL OR last >= :id)"
_TARGET = attrgetter("target")


class Span(NamedTuple):
    """The ids of the first and last snapshot that hold a file, or a proven edge."""

    node: str
    first: int
    last: int | None

    def holds(self, snapshot: int) -> bool:
        return self.first <= snapshot and (self.last is None or snapshot <= self.last)


def digest(graph: Graph) -> bytes:
    """A checksum of the files and their includes, without flags, that ignores the rows' layout."""
    checksum = zlib.crc32(_about(graph).encode())
    for path in sorted(graph.files):
        file = graph.files[path]
        facts = path, file.page, file.coverage, file.carrier, file.reaches, file.nameless
        lines = [(i.target, i.spelling) for i in file.includes + file.possible]
        checksum = zlib.crc32(msgspec.msgpack.encode((facts, lines)), checksum)
    return checksum.to_bytes(4)


def _about(graph: Graph) -> str:
    about = GraphFacts.of(graph)
    return msgspec.json.encode(about, order="deterministic").decode()


def read_graph(connection: sqlite3.Connection, snapshot: int, about: int) -> Graph:
    held = {"id": snapshot}
    texts: dict[int | None, str] = dict(connection.execute("SELECT id, text FROM texts"))
    proven: dict[str, Include] = {}
    possible: dict[str, Include] = {}
    for number, target, spelling, flags in connection.execute("SELECT * FROM includes"):
        include = Include(
            texts[target],
            texts.get(spelling),
            None,
            bool(flags & _INFERRED),
            bool(flags & _MAYBE_HIDDEN),
        )
        (possible if flags & _POSSIBLE else proven)[str(number)] = include
    query = f"SELECT source, group_concat(include) FROM edges WHERE {_HELD_BY} GROUP BY source"
    edges: dict[int, str] = dict(connection.execute(query, held))
    decoded: dict[int, FileFacts] = {}
    files = {}
    for path, facts_id, page in connection.execute(
        f"SELECT path, facts, page FROM files WHERE {_HELD_BY}", held
    ):
        if facts_id not in decoded:
            decoded[facts_id] = msgspec.json.decode(texts[facts_id], type=FileFacts)
        facts = decoded[facts_id]
        numbers = edges[path].split(",") if path in edges else []
        files[texts[path]] = File(
            texts[path],
            facts.coverage,
            tuple(sorted([proven[n] for n in numbers if n in proven], key=_TARGET)),
            tuple(sorted([possible[n] for n in numbers if n in possible], key=_TARGET))
            if possible
            else (),
            facts.carrier,
            facts.ending,
            facts.unbounded,
            facts.collides,
            texts.get(page),
            facts.reaches,
            facts.nameless,
            facts.nameless_direct,
            facts.prefix,
        )
    header = msgspec.json.decode(texts[about], type=GraphFacts)
    return header.graph(files, "")


class _Numbering(dict[object, int]):
    """Gives each new value the next number, and remembers which are new."""

    def __init__(self, known: Iterable[tuple[object, int]]) -> None:
        super().__init__(known)
        self.added: list[tuple[int, object]] = []
        self._next = max(self.values(), default=0) + 1

    def __missing__(self, value: object) -> int:
        number = self[value] = self._next + len(self.added)
        self.added.append((number, value))
        return number


class GraphWriter:
    """Writes the difference between the newest stored graph and another."""

    def __init__(self, connection: sqlite3.Connection, graph: Graph) -> None:
        self._connection, self._graph = connection, graph
        self._texts = _Numbering(connection.execute("SELECT text, id FROM texts"))
        rows = connection.execute("SELECT * FROM includes")
        self._includes = _Numbering((row[1:], row[0]) for row in rows)
        self._include_ids: tuple[dict[Include, int], dict[Include, int]] = {}, {}
        self.about = self._texts[_about(graph)]

    def write(self, snapshot: int) -> None:
        self._write_files(snapshot)
        self._write_edges(snapshot)
        run = self._connection.executemany
        run("INSERT INTO texts VALUES (?, ?)", self._texts.added)
        rows = ((number, *row) for number, row in self._includes.added)  # type: ignore[misc]
        run("INSERT INTO includes VALUES (?, ?, ?, ?)", rows)

    def _write_files(self, snapshot: int) -> None:
        texts, encoded, rows = self._texts, {}, set()
        for f in self._graph.files.values():
            facts = FileFacts.of(f)
            if facts not in encoded:
                encoded[facts] = texts[msgspec.json.encode(facts).decode()]
            rows.add((texts[f.path], encoded[facts], None if f.page is None else texts[f.page]))
        held = set(
            self._connection.execute("SELECT path, facts, page FROM files WHERE last IS NULL")
        )
        run = self._connection.executemany
        run(
            f"UPDATE files SET last = {snapshot - 1} WHERE path = ? AND last IS NULL",
            (row[:1] for row in held - rows),
        )
        run(f"INSERT INTO files VALUES (?, ?, ?, {snapshot}, NULL)", sorted(rows - held))

    def _write_edges(self, snapshot: int) -> None:
        query = "SELECT source, group_concat(include) FROM edges WHERE last IS NULL GROUP BY source"
        held: dict[int, str] = dict(self._connection.execute(query))
        came: list[tuple[int, int]] = []
        went: list[tuple[int, int]] = []
        for file in self._graph.files.values():
            source = self._texts[file.path]
            now = {*self._numbers(file.includes, 0), *self._numbers(file.possible, _POSSIBLE)}
            before = set(map(int, held.pop(source).split(","))) if source in held else set()
            if now != before:
                came += [(source, number) for number in sorted(now - before)]
                went += [(source, number) for number in before - now]
        went += [(source, int(n)) for source, numbers in held.items() for n in numbers.split(",")]
        run = self._connection.executemany
        is_open = "source = ? AND include = ? AND last IS NULL"
        run(f"UPDATE edges SET last = {snapshot - 1} WHERE {is_open}", went)
        run(f"INSERT INTO edges VALUES (?, ?, {snapshot}, NULL)", came)

    def _numbers(self, includes: tuple[Include, ...], flags: int) -> Iterator[int]:
        known, texts = self._include_ids[flags], self._texts
        for include in includes:
            if (number := known.get(include)) is None:
                own = flags | include.inferred * _INFERRED | include.maybe_hidden * _MAYBE_HIDDEN
                spelling = None if include.spelling is None else texts[include.spelling]
                number = known[include] = self._includes[texts[include.target], spelling, own]
            yield number


def drop_unheld(connection: sqlite3.Connection) -> None:
    """Deletes the rows that no snapshot holds."""
    holder = "SELECT 1 FROM snapshots WHERE id BETWEEN first AND coalesce(last, 1 << 62)"
    for table in ("files", "edges"):
        connection.execute(f"DELETE FROM {table} WHERE NOT EXISTS ({holder})")
    connection.execute("DELETE FROM includes WHERE id NOT IN (SELECT include FROM edges)")
    connection.execute(
        """DELETE FROM texts WHERE id NOT IN (
            SELECT about FROM snapshots UNION SELECT path FROM files UNION SELECT facts FROM files
            UNION SELECT coalesce(page, 0) FROM files UNION SELECT target FROM includes
            UNION SELECT coalesce(spelling, 0) FROM includes)"""
    )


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
        (spans.possible if flags & _POSSIBLE else spans.proven).append(Span(target, first, last))
    return spans


def is_closed(connection: sqlite3.Connection, snapshot: int) -> bool:
    query = "SELECT text FROM snapshots JOIN texts ON texts.id = about WHERE snapshots.id = ?"
    (about,) = connection.execute(query, (snapshot,)).fetchone()
    return msgspec.json.decode(about, type=GraphFacts).inventory is Inventory.CLOSED
