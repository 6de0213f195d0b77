"""A graph as rows: writing it, and reading it back against its digest.

Each file and edge is kept once, with the ids of the first and the last snapshot that hold it.
`last` is NULL while the newest stored graph holds the row. Every text is kept once, by number.
"""

import sqlite3
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from contextlib import suppress
from operator import attrgetter
from typing import NamedTuple, TypeVar

import msgspec

from differ.cpp.names import FileNames
from differ.model.graph import File, Graph, Include
from differ.store.records import (
    FORMAT_1_DIGEST_SIZE,
    STORED_OF_INCLUDE,
    FileFacts,
    GraphFacts,
    IncludeFlag,
    file_facts,
    format_1_digest,
    graph_digest,
    sum_of_files,
)
from differ.store.schema import is_format_1
from differ.store.seals import MismatchError, SealedTables, TableGroup
from differ.store.snapshot import Snapshot

_Value = TypeVar("_Value")
_TARGET = attrgetter("target")
# What rows that are missing, or hold values of the wrong type, lead to.
_BAD_ROWS = (KeyError, TypeError, ValueError, msgspec.DecodeError)
_StoredNames = tuple[int, dict[str, FileNames]]  # with the id, so that no row can be swapped


class _Numbering(dict[_Value, int]):
    """Gives each new value the next number, and remembers which are new."""

    def __init__(self, known: Iterable[tuple[_Value, int]]) -> None:
        super().__init__(known)
        self.added: list[tuple[int, _Value]] = []
        self._first_free = max(self.values(), default=0) + 1

    def __missing__(self, value: _Value) -> int:
        number = self[value] = self._first_free + len(self.added)
        self.added.append((number, value))
        return number


class Written(NamedTuple):
    """A graph that this process has stored. Its successor's work follows what differs from it."""

    snapshot_id: int = 0
    digest: bytes = b""
    files: Mapping[str, File] = {}
    checksum: int = 0

    def is_newest(self, connection: sqlite3.Connection, next_id: int) -> bool:
        query = "SELECT digest FROM snapshots WHERE id = ?"
        row = connection.execute(query, (self.snapshot_id,)).fetchone()
        return next_id == self.snapshot_id + 1 and row == (self.digest,)

    def differing(self, graph: Graph) -> set[str]:
        """Returns the paths at which a graph has something else, or nothing."""
        old, new = self.files, graph.files
        return {p for p, file in new.items() if old.get(p) != file} | old.keys() - new.keys()

    def followed_by(self, graph: Graph, snapshot_id: int) -> "Written":
        paths = self.differing(graph)
        came, went = ([f[p] for p in paths if p in f] for f in (graph.files, self.files))
        checksum = self.checksum + sum_of_files(came) - sum_of_files(went)
        digest = graph_digest(GraphFacts.of(graph), checksum)
        return Written(snapshot_id, digest, dict(graph.files), checksum)


class GraphWriter:
    """Writes the difference between the newest stored graph and another.

    `only` are the paths at which they may differ, if that is known.
    """

    def __init__(
        self, connection: sqlite3.Connection, graph: Graph, snapshot_id: int, only: Set[str] | None
    ) -> None:
        self._connection = connection
        self._graph = graph
        self._files = [file for path, file in graph.files.items() if only is None or path in only]
        self._snapshot_id = snapshot_id
        self._texts = _Numbering[str](connection.execute("SELECT text, id FROM texts"))
        rows = connection.execute("SELECT * FROM includes")
        self._includes = _Numbering[tuple[int, int | None, int]]((row[1:], row[0]) for row in rows)
        self._numbered: dict[int, dict[object, int]] = {0: {}, IncludeFlag.POSSIBLE: {}}
        known = (self._texts[path] for path in only or () if path in self._texts)
        self._among = "NOT NULL" if only is None else f"IN ({', '.join(map(str, known))})"

    def write(self) -> int:
        """Writes the rows, and returns the number of the text with the graph's own facts."""
        about = self._texts[GraphFacts.of(self._graph).encoded().decode()]
        self._write_files()
        self._write_edges()
        self._connection.executemany("INSERT INTO texts VALUES (?, ?)", self._texts.added)
        includes = ((number, *row) for number, row in self._includes.added)
        self._connection.executemany("INSERT INTO includes VALUES (?, ?, ?, ?)", includes)
        return about

    def _write_files(self) -> None:
        texts = self._texts
        rows = set()
        for file in self._files:
            facts = texts[msgspec.json.encode(file_facts(file)).decode()]
            path = texts[file.path]
            rows.add((path, facts, None if file.page is None else texts[file.page]))
        query = f"SELECT path, facts, page FROM files WHERE last IS NULL AND path {self._among}"
        held = set(self._connection.execute(query))
        self._connection.executemany(
            f"UPDATE files SET last = {self._snapshot_id - 1} WHERE path = ? AND last IS NULL",
            (row[:1] for row in held - rows),
        )
        self._connection.executemany(
            f"INSERT INTO files VALUES (?, ?, ?, {self._snapshot_id}, NULL)", sorted(rows - held)
        )

    def _write_edges(self) -> None:
        query = f"""SELECT source, group_concat(include) FROM edges
            WHERE last IS NULL AND source {self._among} GROUP BY source"""
        held: dict[int, str] = dict(self._connection.execute(query))
        came: list[tuple[int, int]] = []
        went: list[tuple[int, int]] = []
        for file in self._files:
            source = self._texts[file.path]
            now = {
                *self._numbers(file.includes, 0),
                *self._numbers(file.possible, IncludeFlag.POSSIBLE),
            }
            before = set(map(int, held.pop(source).split(","))) if source in held else set()
            if now != before:
                came += [(source, number) for number in sorted(now - before)]
                went += [(source, number) for number in before - now]
        went += [(source, int(n)) for source, numbers in held.items() for n in numbers.split(",")]
        is_open = "source = ? AND include = ? AND last IS NULL"
        self._connection.executemany(
            f"UPDATE edges SET last = {self._snapshot_id - 1} WHERE {is_open}", went
        )
        self._connection.executemany(
            f"INSERT INTO edges VALUES (?, ?, {self._snapshot_id}, NULL)", came
        )

    def _numbers(self, includes: tuple[Include, ...], shared_flags: int) -> Iterator[int]:
        numbered = self._numbered[shared_flags]
        for include in includes:
            stored = STORED_OF_INCLUDE(include)
            if (number := numbered.get(stored)) is None:
                flags = (
                    shared_flags
                    | include.inferred * IncludeFlag.INFERRED
                    | include.maybe_hidden * IncludeFlag.MAYBE_HIDDEN
                )
                spelling = None if include.spelling is None else self._texts[include.spelling]
                row = self._texts[include.target], spelling, flags
                number = numbered[stored] = self._includes[row]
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


class _SnapshotFiles(NamedTuple):
    """The files that one snapshot holds."""

    snapshot_id: int
    by_number: dict[int, File]  # by the number of the path, in rising order
    checksum: int


class GraphReader:
    """Reads graphs, and keeps the last one's files, since the next shares most of them."""

    def __init__(self) -> None:
        self._last: _SnapshotFiles | None = None

    def read(self, connection: sqlite3.Connection, snapshot: Snapshot) -> Graph | None:
        """Returns the snapshot's graph, or None if it was removed. Raises if it is damaged."""
        query = """SELECT text, digest FROM snapshots LEFT JOIN texts ON texts.id = about
            WHERE snapshots.id = ?"""
        row = connection.execute(query, (snapshot.id,)).fetchone()
        if row is None:
            SealedTables(connection).check(TableGroup.SNAPSHOTS)
            return None
        about, digest = msgspec.convert(row, tuple[str, bytes])
        facts = msgspec.json.decode(about, type=GraphFacts)
        is_format_1 = len(digest) == FORMAT_1_DIGEST_SIZE
        if is_format_1:
            SealedTables(connection).check(TableGroup.GRAPHS)  # it covers what the digest does not
        # If the last snapshot was removed since, its rows may be gone. Then all is read anew.
        for start in (self._last, None) if self._last else (None,):
            with suppress(*_BAD_ROWS):
                files = _files_of(connection, snapshot.id, start)
                graph = facts.graph({f.path: f for f in files.by_number.values()}, snapshot.name)
                if is_format_1:
                    is_sound = _matches_format_1(graph, snapshot, digest)
                else:
                    is_sound = graph_digest(facts, files.checksum) == digest
                if is_sound:
                    self._last = files
                    return graph
        raise MismatchError(f'the snapshot "{snapshot.name}" does not match its checksum')


def _matches_format_1(graph: Graph, snapshot: Snapshot, digest: bytes) -> bool:
    # Only the count of edges shows a possible include that has become a proven one.
    has_size = (len(graph.files), graph.edge_count) == (snapshot.files, snapshot.edges)
    return has_size and format_1_digest(graph) == digest


def _held_by(snapshot_id: int) -> str:
    """Returns the SQL condition that a snapshot holds a row."""
    return f"(first <= {snapshot_id:d} AND (last IS NULL OR last >= {snapshot_id:d}))"


def _files_of(
    connection: sqlite3.Connection, snapshot_id: int, start: _SnapshotFiles | None
) -> _SnapshotFiles:
    """Returns a snapshot's files, and reads only those that differ from `start`."""
    if start is not None:
        differs = f"{_held_by(snapshot_id)} != {_held_by(start.snapshot_id)}"
        query = f"""SELECT path FROM files WHERE {differs}
            UNION SELECT source FROM edges WHERE {differs}"""
        changed = [number for (number,) in connection.execute(query)]
        if len(changed) * 2 <= len(start.by_number):
            files = dict(start.by_number)
            went = [files.pop(number) for number in changed if number in files]
            came = _read_files(connection, snapshot_id, changed)
            files.update(came)
            gain = sum_of_files(came.values()) - sum_of_files(went)
            in_order = {number: files[number] for number in sorted(files)}
            return _SnapshotFiles(snapshot_id, in_order, start.checksum + gain)
    files = _read_files(connection, snapshot_id, None)
    return _SnapshotFiles(snapshot_id, files, sum_of_files(files.values()))


def _read_files(
    connection: sqlite3.Connection, snapshot_id: int, only: Collection[int] | None
) -> dict[int, File]:
    """Returns the snapshot's files by the number of their path: all, or only those."""
    files = f"files WHERE {_held_by(snapshot_id)}"
    edges = f"edges WHERE {_held_by(snapshot_id)}"
    includes = "includes"
    texts = "texts"
    if only is not None:
        listed = ", ".join(f"{number:d}" for number in only)
        files += f" AND path IN ({listed})"
        edges += f" AND source IN ({listed})"
        includes += f" WHERE id IN (SELECT include FROM {edges})"
        texts += f""" WHERE id IN (
            SELECT path FROM {files} UNION SELECT facts FROM {files} UNION SELECT page FROM {files}
            UNION SELECT target FROM {includes} UNION SELECT spelling FROM {includes})"""
    text_of: dict[int | None, str] = dict(connection.execute(f"SELECT id, text FROM {texts}"))
    proven, possible = read_includes(connection.execute(f"SELECT * FROM {includes}"), text_of)
    # One row a file is much quicker to fetch than one an edge.
    query = f"SELECT source, group_concat(include) FROM {edges} GROUP BY source"
    includes_of: dict[int, str] = dict(connection.execute(query))
    facts_of: dict[int, FileFacts] = {}
    read = {}
    for path, facts, page in connection.execute(f"SELECT path, facts, page FROM {files}"):
        if facts not in facts_of:
            facts_of[facts] = msgspec.json.decode(text_of[facts], type=FileFacts)
        numbers = includes_of.get(path, "").split(",")
        read[path] = facts_of[facts].file(
            text_of[path],
            text_of.get(page),
            includes_numbered(numbers, proven),
            includes_numbered(numbers, possible) if possible else (),
        )
    return read


def read_includes(
    rows: sqlite3.Cursor, text_of: dict[int | None, str]
) -> tuple[dict[str, Include], dict[str, Include]]:
    """Returns the proven and the possible includes, each by its number as text."""
    proven: dict[str, Include] = {}
    possible: dict[str, Include] = {}
    for number, target, spelling, flags in rows:
        (possible if flags & IncludeFlag.POSSIBLE else proven)[str(number)] = Include(
            text_of[target],
            text_of.get(spelling),
            inferred=bool(flags & IncludeFlag.INFERRED),
            maybe_hidden=bool(flags & IncludeFlag.MAYBE_HIDDEN),
        )
    return proven, possible


def includes_numbered(numbers: list[str], includes: dict[str, Include]) -> tuple[Include, ...]:
    """Returns those of the includes that have one of the numbers, as a `File` holds them."""
    return tuple(sorted(filter(None, map(includes.get, numbers)), key=_TARGET))


def write_names(connection: sqlite3.Connection, snapshot: int, names: dict[str, FileNames]) -> None:
    data = zlib.compress(msgspec.msgpack.encode((snapshot, names)))
    connection.execute("INSERT INTO names VALUES (?, ?)", (snapshot, data))


def read_names(connection: sqlite3.Connection, snapshot: int) -> dict[str, FileNames] | None:
    if is_format_1(connection):
        return None
    row = connection.execute("SELECT data FROM names WHERE snapshot = ?", (snapshot,)).fetchone()
    if row is None:
        return None
    try:
        owner, names = msgspec.msgpack.decode(zlib.decompress(row[0]), type=_StoredNames)
    except (zlib.error, TypeError):
        owner = None
    if owner != snapshot:
        raise MismatchError("the names of a snapshot do not match their checksum")
    return names
