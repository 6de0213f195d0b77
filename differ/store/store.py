"""The snapshots of one project: a database, and any graph JSON files beside it."""

import os
import sqlite3
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec.structs import replace

from differ.errors import StoreError
from differ.model.graph import Graph
from differ.store import rows, spans
from differ.store.database import DamagedStoreError, Database
from differ.store.snapshot import (
    LATEST,
    Kind,
    Snapshot,
    check_name,
    in_order,
    utc_name,
    version_key,
)
from differ.wording import count, some

_COLUMNS = "id, name, created, kind, release, collapsed, files, edges"


class UnknownSnapshotError(StoreError):
    """The store has no snapshot of that name."""


class Store:
    """Opening a store and reading from it create nothing."""

    def __init__(self, folder: str | os.PathLike[str] = "snapshots") -> None:
        self.folder = Path(folder)
        self.database = Database(self.folder)

    def snapshots(self) -> list[Snapshot]:
        """Oldest first. Baseline files come before what the database holds."""
        with self.database.reading() as connection:
            stored = _stored(connection)
        taken = {snapshot.name for snapshot in stored}
        files = (
            file for file in self.folder.glob("*.json") if file.stem not in taken and file.is_file()
        )
        return [
            Snapshot(0, file.stem, file.stat().st_mtime, Kind.BASELINE, None, False, None, None)
            for file in sorted(files, key=lambda file: version_key(file.stem))
        ] + stored

    def find(self, reference: str) -> Snapshot:
        """`NAME`, `latest` or `latest~N`, with or without a leading `@`."""
        name = reference.removeprefix("@")
        snapshots = self.snapshots()
        if latest := LATEST.fullmatch(name):
            if (back := int(latest[1] or 0)) < len(snapshots):
                return snapshots[-1 - back]
        elif found := next((s for s in snapshots if s.name == name), None):
            return found
        names = [snapshot.name for snapshot in reversed(snapshots)]
        has = f"has {count(len(names), 'snapshot')}: {some(names, 5)}" if names else "is empty"
        raise UnknownSnapshotError(
            f'There is no snapshot "{name}". The store {self.folder} {has}.',
            "Store one with `differ snapshot SOURCE --name NAME`.",
        )

    def load(self, snapshot: str | Snapshot) -> Graph:
        snapshot = self.find(snapshot) if isinstance(snapshot, str) else snapshot
        if snapshot.kind is Kind.BASELINE:
            from differ.store.graph_json import decode_graph

            file = self.folder / f"{snapshot.name}.json"
            return replace(decode_graph(file.read_bytes(), str(file)), name=snapshot.name)
        with self.database.reading() as connection:
            query = "SELECT about, digest FROM snapshots WHERE id = ?"
            found = connection.execute(query, (snapshot.id,)).fetchone()
            if found is None:
                raise UnknownSnapshotError(f'The snapshot "{snapshot.name}" was just removed.')
            try:
                graph = rows.read_graph(connection, snapshot.id, found[0])
            except (KeyError, TypeError, msgspec.DecodeError):
                graph = None
        if graph is None or rows.digest(graph) != found[1]:
            problem = f'the snapshot "{snapshot.name}" does not match its checksum'
            raise DamagedStoreError(self.database.path, problem)
        return replace(graph, name=snapshot.name)

    def stored_paths(self) -> list[str]:
        """Returns every path that some snapshot in the database has, sorted."""
        with self.database.reading() as connection:
            return sorted(spans.path_numbers(connection))

    def turning_points(self, is_wanted: Callable[[str], bool]) -> list[Snapshot]:
        """Returns the first snapshot, and each that differs from the one before it.

        What counts is the facts and includes of the wanted paths, a collapsed scope, and the
        graph's inventory, carrier, listed files and path form. Baseline files are left out.
        """
        with self.database.reading() as connection:
            return spans.turning_points(connection, _stored(connection), is_wanted)

    def last_knowing(self, paths: Iterable[str], among: Sequence[Snapshot]) -> dict[str, Snapshot]:
        """Returns, for each path that has one, the last of `among` that knows its includes."""
        with self.database.reading() as connection:
            return spans.last_knowing(connection, paths, among)

    def add(self, graph: Graph, name: str | None = None, *, replace: bool = False) -> Snapshot:
        """Stores a graph under a name, or else under the time."""
        with self.change() as change:
            return change.add(graph, name, replace=replace)

    def remove(self, references: Collection[str]) -> list[Snapshot]:
        doomed = list(dict.fromkeys(map(self.find, references)))
        for snapshot in doomed:
            if snapshot.kind is Kind.BASELINE:
                file = self.folder / f"{snapshot.name}.json"
                raise StoreError(f'"{snapshot.name}" is the file {file}.', "Delete that file.")
        with self.change() as change:
            change.remove(doomed)
        return doomed

    @contextmanager
    def change(self) -> Iterator["Change"]:
        """One transaction."""
        with self.database.writing() as connection:
            yield Change(connection, self.folder)

    def memos(self, prefix: str) -> dict[str, bytes]:
        """What the daemon noted under keys that start with the prefix, by the rest of the key."""
        query = "SELECT substr(key, length(:p) + 1), value FROM memos WHERE instr(key, :p) = 1"
        with self.database.reading() as connection:
            return dict(connection.execute(query, {"p": prefix}))


def _stored(connection: sqlite3.Connection) -> list[Snapshot]:
    kinds = {kind.value: kind for kind in Kind}
    found = connection.execute(f"SELECT {_COLUMNS} FROM snapshots ORDER BY id")
    return in_order(
        [
            Snapshot(
                number,
                name,
                created,
                kinds.get(kind, Kind.NAMED),
                release,
                bool(collapsed),
                files,
                edges,
            )
            for number, name, created, kind, release, collapsed, files, edges in found
        ]
    )


class Change:
    """What can be done inside a transaction."""

    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        self.connection = connection
        self._folder = folder

    def add(
        self,
        graph: Graph,
        name: str | None = None,
        *,
        replace: bool = False,
        kind: Kind | None = None,
        collapsed: bool = False,
        created: float | None = None,
    ) -> Snapshot:
        created = time.time() if created is None else created
        kind = kind or (Kind.BUILD if name is None else Kind.NAMED)
        name = self.free_name(utc_name(created)) if name is None else name
        check_name(name)
        replaced = self._make_room(name, kind, replace)
        writer = rows.GraphWriter(self.connection, graph)
        release = name if kind is Kind.RELEASE or (replaced and replaced.release) else None
        facts = (
            name,
            created,
            Kind.RELEASE if release else kind,
            release,
            collapsed,
            len(graph.files),
            graph.edge_count,
        )
        cursor = self.connection.execute(
            f"INSERT INTO snapshots ({_COLUMNS}, about, digest) VALUES (NULL{', ?' * 9})",
            (*facts, writer.about, rows.digest(graph)),
        )
        snapshot = Snapshot(cursor.lastrowid or 0, *facts)
        writer.write(snapshot.id)
        if replaced:
            rows.drop_unheld(self.connection)
        return snapshot

    def _make_room(self, name: str, kind: Kind, replace: bool) -> Snapshot | None:
        """Frees a name, and returns the snapshot that was deleted for it."""
        if not self._is_taken(name):
            file = self._folder / f"{name}.json"
            if kind is Kind.NAMED and "/" not in name and os.path.isfile(file):
                raise StoreError(f'"{name}" is the file {file}.', "Choose another name.")
            return None
        holder = next(s for s in _stored(self.connection) if s.name == name)
        if kind is Kind.RELEASE:
            query = "UPDATE snapshots SET name = ?, release = ? WHERE id = ?"
            self.connection.execute(query, (self.earlier_name(holder), name, holder.id))
            return None
        if not replace:
            hint = "Choose another name, or pass --replace."
            raise StoreError(f'There is already a snapshot "{name}".', hint)
        self.connection.execute("DELETE FROM snapshots WHERE id = ?", (holder.id,))
        return holder

    def earlier_name(self, release: Snapshot) -> str:
        """What a release's snapshot is called once the release has been stored again."""
        return self.free_name(f"{release.name}@{utc_name(release.created)}")

    def free_name(self, name: str) -> str:
        candidate, number = name, 1
        while self._is_taken(candidate):
            number += 1
            candidate = f"{name}.{number}"
        return candidate

    def _is_taken(self, name: str) -> bool:
        query = "SELECT 1 FROM snapshots WHERE name = ?"
        return self.connection.execute(query, (name,)).fetchone() is not None

    def remove(self, snapshots: Collection[Snapshot]) -> None:
        if snapshots:
            ids = [(snapshot.id,) for snapshot in snapshots]
            self.connection.executemany("DELETE FROM snapshots WHERE id = ?", ids)
            self.connection.executemany(
                "DELETE FROM memos WHERE key LIKE 'snapshot/' || ? || '/%'", ids
            )
            rows.drop_unheld(self.connection)

    def retain(self, keep: int | None, days: float | None) -> None:
        """Removes builds beyond the newest `keep`, and those older than `days`.

        Named snapshots stay, and so does what the next build will be compared with.
        """
        if keep is None and days is None:
            return
        snapshots = _stored(self.connection)
        needed = {*snapshots[-1:], *[s for s in snapshots if not s.collapsed][-1:]}
        builds = [snapshot for snapshot in snapshots if snapshot.kind is Kind.BUILD]
        doomed = set(builds[:-keep] if keep else ())
        if days is not None:
            doomed.update(s for s in builds if s.created < time.time() - days * 86_400)
        self.remove(doomed - needed)

    def remember(self, key: str, value: bytes) -> None:
        self.connection.execute("REPLACE INTO memos VALUES (?, ?)", (key, value))
