"""The snapshots of one project: a database, and any graph JSON files beside it."""

import json
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from differ.errors import StoreError
from differ.model.graph import Graph, Stage
from differ.model.versions import version_key
from differ.store import spans
from differ.store.database import DamagedStoreError, Database
from differ.store.ledger import Ledger
from differ.store.outbox import Outbox
from differ.store.rows import GraphReader, Written, read_names
from differ.store.seals import SealedTables, TableGroup
from differ.store.snapshot import LATEST, RELEASES, Snapshot, SnapshotKind, without_branches
from differ.store.spans import Excerpts
from differ.store.transaction import Transaction
from differ.wording import count, some

_Value = TypeVar("_Value")


class UnknownSnapshotError(StoreError):
    """The store has no snapshot of that name."""


class Store:
    """The snapshots in one folder. Opening a store and reading from it create nothing."""

    def __init__(self, folder: str | os.PathLike[str] = "snapshots") -> None:
        self.folder = Path(folder)
        self.database = Database(self.folder)
        self.outbox = Outbox(self.database)
        self._reader = GraphReader()
        self._written = Written()

    def ledger(self) -> Ledger:
        """Returns the snapshots in the database, without the baseline files."""
        with self.database.reading(TableGroup.SNAPSHOTS) as connection:
            return Ledger.read(connection)

    def snapshots(self, timeline: str | None = None) -> list[Snapshot]:
        """Returns the snapshots, or one timeline's, oldest first. Baseline files come first."""
        stored = self.ledger().snapshots
        taken = {snapshot.name for snapshot in stored}
        files = (
            file for file in self.folder.glob("*.json") if file.stem not in taken and file.is_file()
        )
        baselines = [
            Snapshot(
                0, file.stem, file.stat().st_mtime, SnapshotKind.BASELINE, None, False, None, None
            )
            for file in sorted(files, key=lambda file: version_key(file.stem))
        ]
        return self._along(timeline, baselines + stored) if timeline else baselines + stored

    def _along(self, timeline: str, snapshots: list[Snapshot]) -> list[Snapshot]:
        """Returns the snapshots of a timeline. A release's own builds count as one."""
        own = [s for s in snapshots if (s.release, s.timeline) == (timeline, RELEASES)]
        if found := [s for s in snapshots if s.timeline == timeline] or own:
            return found
        names = sorted({snapshot.timeline for snapshot in snapshots})
        has = f"has {some(names, 8)}" if names else "is empty"
        raise StoreError(
            f'There is no timeline "{timeline}". The store {self.folder} {has}.',
            "`differ log` shows the timeline of each snapshot.",
        )

    def find(self, reference: str) -> Snapshot:
        """Returns the snapshot `NAME`, `latest` or `latest~N`. A leading `@` is allowed."""
        name = reference.removeprefix("@")
        snapshots = self.snapshots()
        if latest := LATEST.fullmatch(name):
            counted = without_branches(snapshots)
            if (back := int(latest[1] or 0)) < len(counted):
                return counted[-1 - back]
        elif found := next((s for s in snapshots if s.name == name), None):
            return found
        names = [snapshot.name for snapshot in reversed(snapshots)]
        has = f"has {count(len(names), 'snapshot')}: {some(names, 5)}" if names else "is empty"
        raise UnknownSnapshotError(
            f'There is no snapshot "{name}". The store {self.folder} {has}.',
            "A branch is never `latest`: name it, or set source.releases."
            if latest and counted != snapshots
            else "Store one with `differ snapshot SOURCE --name NAME`.",
        )

    def load(self, snapshot: str | Snapshot, *, names: bool = False) -> Graph:
        """Returns a snapshot's graph, checked against its checksum, and its names if asked."""
        snapshot = self.find(snapshot) if isinstance(snapshot, str) else snapshot
        if snapshot.kind is SnapshotKind.BASELINE:
            from differ.store.graph_json import decode_graph

            file = self.folder / f"{snapshot.name}.json"
            return replace(decode_graph(file.read_bytes(), str(file), names), name=snapshot.name)
        with self.database.reading() as connection:
            graph = self._reader.read(connection, snapshot)
            if graph and names:
                graph = replace(graph, names=read_names(connection, snapshot.id))
        if graph is None:
            raise UnknownSnapshotError(
                f'The snapshot "{snapshot.name}" was just removed.',
                "Run it again with one that `differ log` lists.",
            )
        return graph

    def stored_paths(self) -> list[str]:
        """Returns every path that some snapshot in the database has, sorted."""
        with self.database.reading(TableGroup.GRAPHS) as connection:
            return sorted(spans.path_numbers(connection))

    def change_points(
        self, is_wanted: Callable[[str], bool], timeline: str | None = None
    ) -> dict[Snapshot, Stage]:
        """Returns the first snapshot, and each that differs from the one before it.

        What counts is the facts and includes of the wanted paths, a collapsed scope, and the
        graph's inventory, carrier, listed files and path form. Baseline files are left out, and
        so are branches, unless one is the timeline.
        """
        with self.database.reading(TableGroup.SNAPSHOTS, TableGroup.GRAPHS) as connection:
            stored = Ledger.read(connection).snapshots
            followed = self._along(timeline, stored) if timeline else without_branches(stored)
            points = spans.change_points(connection, followed, is_wanted)
            # Without seals, only a whole snapshot can be checked.
            is_sealed = SealedTables(connection).has_seals
            excerpt = Excerpts(connection, is_wanted).of if is_sealed else self.load
        return {s: Stage(partial(excerpt, s), partial(self.load, s), s.collapsed) for s in points}

    def last_knowing(self, paths: Iterable[str], among: Sequence[Snapshot]) -> dict[str, Snapshot]:
        """Returns, for each path that has one, the last of `among` that knows its includes."""
        with self.database.reading(TableGroup.GRAPHS) as connection:
            return spans.last_knowing(connection, paths, among)

    def add(self, graph: Graph, name: str | None = None, *, replace: bool = False) -> Snapshot:
        """Stores a graph under a name, or else under the time, and returns its snapshot."""
        with self.change() as transaction:
            return transaction.add(graph, name, replace=replace)

    def remove(self, references: Collection[str]) -> list[Snapshot]:
        """Deletes the snapshots of those names, and returns them."""
        ledger = self.ledger()
        # `differ verify` may name a hidden one as damaged.
        hidden = {s.name: s for s in ledger.hidden if not ledger.named(s.name.removeprefix("@"))}
        doomed = list(dict.fromkeys(hidden.get(name) or self.find(name) for name in references))
        for snapshot in doomed:
            if snapshot.kind is SnapshotKind.BASELINE:
                file = self.folder / f"{snapshot.name}.json"
                raise StoreError(f'"{snapshot.name}" is the file {file}.', "Delete that file.")
        with self.change() as transaction:
            transaction.remove(doomed)
        return doomed

    @contextmanager
    def change(self) -> Iterator[Transaction]:
        """Yields a transaction, and commits it unless the block raises."""
        with self.database.writing() as tables:
            yield (transaction := Transaction(tables, self.folder, self._written))
        self._written = transaction.written

    def memos(self, prefix: str) -> dict[str, bytes]:
        """Returns the memos whose keys start with the prefix, by the rest of the key."""
        with self.database.reading(TableGroup.MEMOS) as connection:
            rows = connection.execute("SELECT key, value FROM memos").fetchall()
            memos = msgspec.convert(rows, list[tuple[str, bytes]], builtin_types=[bytes])
        return {key.removeprefix(prefix): value for key, value in memos if key.startswith(prefix)}


def encode_memo(value: object) -> bytes:
    """Returns a value of the daemon's as the bytes for `Transaction.remember`.

    This is the standard library's JSON, since it keeps a file name that is not UTF-8 as it is.
    """
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":")).encode()


def decode_memo(store: Store, memo: bytes, kind: type[_Value]) -> _Value | None:
    """Returns the value of one of `Store.memos`. Raises unless it is of that kind, or None."""
    try:
        value = json.loads(memo)
        return None if value is None else msgspec.convert(value, kind)
    except (ValueError, msgspec.ValidationError):
        raise DamagedStoreError(store.database.path, "a memo cannot be read") from None
