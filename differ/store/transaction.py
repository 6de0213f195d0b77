"""The changes that can be made to a store together."""

import os
import sqlite3
import time
from collections.abc import Collection
from pathlib import Path

from differ.errors import StoreError
from differ.model.graph import Graph
from differ.store.ledger import COLUMNS, Ledger, hidden_name
from differ.store.outbox import QueuedReport, enqueue
from differ.store.rows import GraphReader, GraphWriter, Written, drop_unheld, write_names
from differ.store.seals import MismatchError, SealedTables, TableGroup
from differ.store.snapshot import Snapshot, SnapshotKind, check_name
from differ.store.timelines import BuildRow, write_build


class Transaction:
    """Changes that are all committed, or none. Other writers wait, so nothing slow belongs here."""

    def __init__(self, tables: SealedTables, folder: Path, written: Written) -> None:
        self.written = written
        self._tables = tables
        self._folder = folder

    def ledger(self) -> Ledger:
        """Returns the snapshots as they are now, with this transaction's changes."""
        return Ledger.read(self._tables.edit(TableGroup.SNAPSHOTS))

    def add(
        self,
        graph: Graph,
        name: str | None = None,
        *,
        replace: bool = False,
        build: BuildRow | None = None,
        collapsed: bool = False,
        created: float | None = None,
        is_hidden: bool = False,
    ) -> Snapshot:
        """Stores a graph under a name, or else under the time, and returns its snapshot.

        `build` makes it one of the daemon's, and one from a subfolder has that subfolder's name.
        """
        ledger = self.ledger()
        created = time.time() if created is None else created
        if build and build.place.subfolder:
            kind, name = SnapshotKind.RELEASE, build.place.subfolder
            if not is_hidden:
                self._supersede(ledger, name, build.is_branch)
        elif name is None:
            kind, name = SnapshotKind.BUILD, ledger.name_for_build(created)
        else:
            kind = self._free_for_command(ledger, name, replace)
        check_name(name)
        release = name if kind is SnapshotKind.RELEASE else None
        size = len(graph.files), graph.edge_count
        snapshot = Snapshot(ledger.next_id, name, created, kind, release, collapsed, *size)
        self._write(snapshot._replace(name=hidden_name(snapshot)) if is_hidden else snapshot, graph)
        if build:
            self.describe_build(ledger.next_id, build)
        self._drop_forgotten()
        return next((s for s in self.ledger().snapshots if s.id == snapshot.id), snapshot)

    def describe_build(self, snapshot_id: int, build: BuildRow) -> None:
        """Says where the daemon took a snapshot from."""
        write_build(self._tables.edit(TableGroup.SNAPSHOTS), snapshot_id, build)

    def _supersede(self, ledger: Ledger, name: str, is_branch: bool) -> None:
        if holder := ledger.named(name):
            self._tables.edit(TableGroup.SNAPSHOTS).execute(
                "UPDATE snapshots SET name = ?, release = coalesce(?, release) WHERE id = ?",
                (ledger.name_when_superseded(holder), None if is_branch else name, holder.id),
            )

    def _free_for_command(self, ledger: Ledger, name: str, replace: bool) -> SnapshotKind:
        """Frees a name, and returns the kind of the snapshot that gets it."""
        holder = ledger.named(name)
        if holder is None:
            file = self._folder / f"{name}.json"
            if "/" not in name and os.path.isfile(file):
                raise StoreError(f'"{name}" is the file {file}.', "Choose another name.")
            return SnapshotKind.NAMED
        if not replace:
            hint = "Choose another name, or pass --replace."
            raise StoreError(f'There is already a snapshot "{name}".', hint)
        self._hide([holder])
        return SnapshotKind.RELEASE if holder.release else SnapshotKind.NAMED

    def _write(self, snapshot: Snapshot, graph: Graph) -> None:
        is_known = self.written.is_newest(self._tables.edit(TableGroup.SNAPSHOTS), snapshot.id)
        only = self.written.differing(graph) if is_known else None
        try:
            self.written = self.written.followed_by(graph, snapshot.id)
        except UnicodeEncodeError as error:
            raise StoreError(
                f"Cannot store the name {error.object!a}, which is not UTF-8.", "Rename that file."
            ) from None
        about = GraphWriter(self._tables.edit(TableGroup.GRAPHS), graph, snapshot.id, only).write()
        self._tables.edit(TableGroup.SNAPSHOTS).execute(
            f"INSERT INTO snapshots ({COLUMNS}, about, digest) VALUES (?{', ?' * 9})",
            (*snapshot[: COLUMNS.count(",") + 1], about, self.written.digest),
        )
        if graph.names:
            write_names(self._tables.edit(TableGroup.SNAPSHOTS), snapshot.id, graph.names)

    def remove(self, snapshots: Collection[Snapshot]) -> None:
        """Removes the snapshots. That mends damaged graphs, if all that remain are sound.

        One that the daemon still needs stays, out of sight, unless it is damaged.
        """
        if snapshots:
            self._hide(snapshots)
            self._drop_forgotten(always_check=True)

    def _hide(self, snapshots: Collection[Snapshot]) -> None:
        connection = self._tables.edit(TableGroup.SNAPSHOTS)
        for snapshot in snapshots:
            query = "UPDATE snapshots SET name = ? WHERE id = ?"
            connection.execute(query, (hidden_name(snapshot), snapshot.id))
            connection.execute("DELETE FROM names WHERE snapshot = ?", (snapshot.id,))

    def _drop_forgotten(self, always_check: bool = False) -> None:
        """Deletes the hidden snapshots that the daemon cannot use."""
        ledger = self.ledger()
        needed = ledger.timelines.needed()
        doomed = [snapshot for snapshot in ledger.hidden if snapshot.id not in needed]
        if not doomed and not always_check:
            return
        # The seal stays broken until the commit, so a snapshot that relies on it cannot pass.
        was_intact = self._tables.is_intact(TableGroup.GRAPHS)
        connection = self._tables.edit_unchecked(TableGroup.GRAPHS)
        if not was_intact:
            doomed += [s for s in ledger.hidden if s.id in needed and _is_damaged(connection, s)]
        ids = [(snapshot.id,) for snapshot in doomed]
        connection.executemany("DELETE FROM snapshots WHERE id = ?", ids)
        connection.executemany("DELETE FROM builds WHERE snapshot = ?", ids)
        self._tables.edit(TableGroup.MEMOS).executemany(
            "DELETE FROM memos WHERE key LIKE 'snapshot/' || ? || '/%'", ids
        )
        drop_unheld(connection)
        if not was_intact:
            reader = GraphReader()
            for snapshot in ledger.snapshots:
                reader.read(connection, snapshot)

    def retain(self, keep: int | None, days: float | None) -> None:
        """Removes the builds that have expired."""
        if keep is not None or days is not None:
            self.remove(self.ledger().expired(keep, days))

    def remember(self, key: str, value: bytes) -> None:
        """Keeps a memo. One whose key starts with `snapshot/ID/` goes with that snapshot."""
        self._tables.edit(TableGroup.MEMOS).execute(
            "REPLACE INTO memos VALUES (?, ?)", (key, value)
        )

    def enqueue(self, sink: str, report: QueuedReport) -> None:
        """Lets a report wait for a sink."""
        enqueue(self._tables, sink, report)


def _is_damaged(connection: sqlite3.Connection, snapshot: Snapshot) -> bool:
    try:
        GraphReader().read(connection, snapshot)
    except (MismatchError, ValueError, sqlite3.OperationalError):  # the last is text, not UTF-8
        return True
    return False
