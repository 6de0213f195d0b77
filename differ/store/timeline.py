"""The snapshots in the database: their order, their names, and which one a new build follows."""

import sqlite3
import time
from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple, Self

import msgspec

from differ.store.snapshot import Snapshot, SnapshotKind, utc_name
from differ.store.versions import version_key

COLUMNS = "id, name, created, kind, release, collapsed, files, edges"
_Time = Annotated[float, msgspec.Meta(ge=-1e15, le=1e15)]  # what `utc_name` can take
_Row = tuple[int, str, _Time, SnapshotKind, str | None, Literal[0, 1], int, int]
_DAY = 86_400  # seconds


class Precedents(NamedTuple):
    """The snapshots that bear on a new build."""

    last: Snapshot | None  # the last one from the same place, which the build may only repeat
    baseline: Snapshot | None  # the one that it is reported against
    earlier: list[Snapshot]  # those before the baseline, for what the baseline does not know


class Timeline(NamedTuple):
    """The database's snapshots at one moment. Two are equal if none came or went in between."""

    snapshots: list[Snapshot]  # oldest first
    next_id: int

    @classmethod
    def read(cls, connection: sqlite3.Connection) -> Self:
        found = connection.execute(f"SELECT {COLUMNS} FROM snapshots ORDER BY id").fetchall()
        rows = msgspec.convert(found, list[_Row])
        snapshots = [
            Snapshot(number, name, created, kind, release, bool(collapsed), files, edges)
            for number, name, created, kind, release, collapsed, files, edges in rows
        ]
        # An id is never used twice, since rows and memos may still name it.
        query = "SELECT seq FROM sqlite_sequence WHERE name = 'snapshots'"
        used = msgspec.convert([last for (last,) in connection.execute(query)], list[int])
        return cls(_in_order(snapshots), max([0, *used, *(s.id for s in snapshots)]) + 1)

    def named(self, name: str | None) -> Snapshot | None:
        """Returns the snapshot of that name, if there is one."""
        return next((snapshot for snapshot in self.snapshots if snapshot.name == name), None)

    def name_for_build(self, created: float) -> str:
        """Returns the name of a snapshot that is given none."""
        return self._free_name(utc_name(created))

    def name_when_superseded(self, release: Snapshot) -> str:
        """Returns what a release's snapshot is called once the release has been stored again."""
        return self._free_name(f"{release.name}@{utc_name(release.created)}")

    def _free_name(self, name: str) -> str:
        taken = {snapshot.name for snapshot in self.snapshots}
        candidate = name
        number = 1
        while candidate in taken:
            number += 1
            candidate = f"{name}.{number}"
        return candidate

    def precedents(self, release: str | None) -> Precedents:
        """Returns what a new build follows. This is the one place that chooses a baseline.

        A release follows what it was before, or else the release below it. Any other build
        follows the last snapshot whose scope had not collapsed.
        """
        snapshots = self.snapshots
        if release is None:
            whole = [snapshot for snapshot in snapshots if not snapshot.collapsed] or snapshots
            return Precedents(_last(snapshots), _last(whole), whole[:-1])
        own = self.named(release)
        rank = version_key(release), release
        lower = [
            s for s in snapshots if s.release == s.name and (version_key(s.name), s.name) < rank
        ]
        if own is None and not any(snapshot.release for snapshot in snapshots):
            lower = snapshots[-1:]
        baseline = own or _last(lower)
        return Precedents(own, baseline, [s for s in lower if s != baseline and not s.collapsed])

    def expired(self, keep: int | None, days: float | None) -> set[Snapshot]:
        """Returns the builds beyond the newest `keep`, and those older than `days`.

        Named snapshots never expire, nor does what the next build will be compared with.
        """
        builds = [snapshot for snapshot in self.snapshots if snapshot.kind is SnapshotKind.BUILD]
        expired = set(builds[:-keep] if keep else ())
        if days is not None:
            expired.update(s for s in builds if s.created < time.time() - days * _DAY)
        needed = self.precedents(None)
        return expired - {needed.last, needed.baseline}


def _last(snapshots: Sequence[Snapshot]) -> Snapshot | None:
    return snapshots[-1] if snapshots else None


def _in_order(snapshots: Sequence[Snapshot]) -> list[Snapshot]:
    """Returns the snapshots with the releases' places traded, so as to stand in version order."""
    releases = (snapshot for snapshot in snapshots if snapshot.release is not None)
    by_version = iter(
        sorted(releases, key=lambda s: (version_key(s.release or ""), s.release, s.id))
    )
    return [s if s.release is None else next(by_version) for s in snapshots]
