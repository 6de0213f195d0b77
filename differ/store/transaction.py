"""The changes that can be made to a store together."""

import os
import time
from collections.abc import Collection
from pathlib import Path

from differ.errors import StoreError
from differ.model.graph import Graph
from differ.store import digests
from differ.store.names import write_names
from differ.store.outbox import QueuedReport, enqueue
from differ.store.reader import GraphReader
from differ.store.records import GraphFacts
from differ.store.seals import SealedTables, TableGroup
from differ.store.snapshot import Snapshot, SnapshotKind, check_name
from differ.store.timeline import COLUMNS, Timeline
from differ.store.writer import GraphWriter, drop_unheld


class Transaction:
    """Changes that are all committed, or none. Other writers wait, so nothing slow belongs here."""

    def __init__(self, tables: SealedTables, folder: Path) -> None:
        self._tables = tables
        self._folder = folder

    def timeline(self) -> Timeline:
        """Returns the snapshots as they are now, with this transaction's changes."""
        return Timeline.read(self._tables.edit(TableGroup.SNAPSHOTS))

    def add(
        self,
        graph: Graph,
        name: str | None = None,
        *,
        replace: bool = False,
        kind: SnapshotKind | None = None,
        collapsed: bool = False,
        created: float | None = None,
    ) -> Snapshot:
        """Stores a graph under a name, or else under the time, and returns its snapshot."""
        timeline = self.timeline()
        created = time.time() if created is None else created
        kind = kind or (SnapshotKind.BUILD if name is None else SnapshotKind.NAMED)
        name = timeline.name_for_build(created) if name is None else name
        check_name(name)
        replaced = self._make_room(timeline, name, kind, replace)
        if replaced and replaced.release:
            kind = SnapshotKind.RELEASE
        snapshot = Snapshot(
            id=timeline.next_id,
            name=name,
            created=created,
            kind=kind,
            release=name if kind is SnapshotKind.RELEASE else None,
            collapsed=collapsed,
            files=len(graph.files),
            edges=graph.edge_count,
        )
        self._write(snapshot, graph)
        if replaced:
            self.remove([replaced])
        return snapshot

    def _make_room(
        self, timeline: Timeline, name: str, kind: SnapshotKind, replace: bool
    ) -> Snapshot | None:
        """Frees a name, and returns the snapshot that was deleted for it."""
        holder = timeline.named(name)
        if holder is None:
            file = self._folder / f"{name}.json"
            if kind is SnapshotKind.NAMED and "/" not in name and os.path.isfile(file):
                raise StoreError(f'"{name}" is the file {file}.', "Choose another name.")
            return None
        connection = self._tables.edit(TableGroup.SNAPSHOTS)
        if kind is SnapshotKind.RELEASE:
            query = "UPDATE snapshots SET name = ?, release = ? WHERE id = ?"
            connection.execute(query, (timeline.name_when_superseded(holder), name, holder.id))
            return None
        if not replace:
            hint = "Choose another name, or pass --replace."
            raise StoreError(f'There is already a snapshot "{name}".', hint)
        connection.execute("DELETE FROM snapshots WHERE id = ?", (holder.id,))
        return holder

    def _write(self, snapshot: Snapshot, graph: Graph) -> None:
        try:
            digest = digests.digest(
                GraphFacts.of(graph), digests.sum_of_files(graph.files.values())
            )
        except UnicodeEncodeError as error:
            raise StoreError(
                f"Cannot store the name {error.object!a}, which is not UTF-8.", "Rename that file."
            ) from None
        about = GraphWriter(self._tables.edit(TableGroup.GRAPHS), graph, snapshot.id).write()
        self._tables.edit(TableGroup.SNAPSHOTS).execute(
            f"INSERT INTO snapshots ({COLUMNS}, about, digest) VALUES (?{', ?' * 9})",
            (*snapshot, about, digest),
        )
        if graph.names:
            write_names(self._tables.edit(TableGroup.SNAPSHOTS), snapshot.id, graph.names)

    def remove(self, snapshots: Collection[Snapshot]) -> None:
        """Deletes the snapshots. That mends damaged graphs, if all that remain are sound."""
        if not snapshots:
            return
        ids = [(snapshot.id,) for snapshot in snapshots]
        self._tables.edit(TableGroup.SNAPSHOTS).executemany(
            "DELETE FROM snapshots WHERE id = ?", ids
        )
        self._tables.edit(TableGroup.SNAPSHOTS).executemany(
            "DELETE FROM names WHERE snapshot = ?", ids
        )
        self._tables.edit(TableGroup.MEMOS).executemany(
            "DELETE FROM memos WHERE key LIKE 'snapshot/' || ? || '/%'", ids
        )
        # The seal stays broken until the commit, so a snapshot that relies on it cannot pass.
        was_intact = self._tables.is_intact(TableGroup.GRAPHS)
        connection = self._tables.edit_unchecked(TableGroup.GRAPHS)
        drop_unheld(connection)
        if not was_intact:
            reader = GraphReader()
            for snapshot in self.timeline().snapshots:
                reader.read(connection, snapshot)

    def retain(self, keep: int | None, days: float | None) -> None:
        """Removes the builds that have expired."""
        if keep is not None or days is not None:
            self.remove(self.timeline().expired(keep, days))

    def remember(self, key: str, value: bytes) -> None:
        """Keeps a memo. One whose key starts with `snapshot/ID/` goes with that snapshot."""
        self._tables.edit(TableGroup.MEMOS).execute(
            "REPLACE INTO memos VALUES (?, ?)", (key, value)
        )

    def enqueue(self, sink: str, report: QueuedReport) -> None:
        """Lets a report wait for a sink."""
        enqueue(self._tables, sink, report)
