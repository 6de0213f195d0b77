"""The SQLite file: its format, its transactions, and what its errors mean."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from differ.errors import StoreError

FILE_NAME = "differ.db"
_APPLICATION_ID = 0x64696666  # "diff"
_PATIENCE = 60  # seconds to wait for another process's transaction
_IGNORED_BY_GIT = "differ.db*\ndaemon.*\n"

# Step n takes a database from format n to n + 1. A released step never changes.
MIGRATIONS = [
    """
    CREATE TABLE snapshots (
        id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, created REAL NOT NULL,
        kind TEXT NOT NULL, release TEXT, collapsed INTEGER NOT NULL, about INTEGER NOT NULL,
        files INTEGER NOT NULL, edges INTEGER NOT NULL, digest BLOB NOT NULL);
    CREATE TABLE texts (id INTEGER PRIMARY KEY, text TEXT NOT NULL);
    CREATE TABLE includes (
        id INTEGER PRIMARY KEY, target INTEGER NOT NULL, spelling INTEGER, flags INTEGER NOT NULL);
    CREATE TABLE files (
        path INTEGER, facts INTEGER NOT NULL, page INTEGER, first INTEGER, last INTEGER,
        PRIMARY KEY (path, first)) WITHOUT ROWID;
    CREATE TABLE edges (
        source INTEGER, include INTEGER, first INTEGER, last INTEGER,
        PRIMARY KEY (source, include, first)) WITHOUT ROWID;
    CREATE TABLE deliveries (
        id INTEGER PRIMARY KEY AUTOINCREMENT, report TEXT NOT NULL, sink TEXT NOT NULL,
        payload BLOB NOT NULL, attempts INTEGER NOT NULL DEFAULT 0, error TEXT);
    CREATE TABLE memos (key TEXT PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID
    """,
]


class DamagedStoreError(StoreError):
    """The database is not as differ wrote it."""

    def __init__(self, path: Path, problem: object) -> None:
        super().__init__(
            f"The database {path} is damaged: {problem}.",
            "differ leaves it untouched. Restore it from a backup, or move it away to start anew.",
        )


class NewerStoreError(StoreError):
    """A later version of differ wrote the database."""


class Database:
    """Each transaction opens the file anew, so any thread may use it, and a restore is noticed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / FILE_NAME
        self._is_checked = False

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Where there is no database, an empty one in memory stands in."""
        exists = self.path.exists() and self.path.stat().st_size > 0
        with self._connected(
            f"{self.path.absolute().as_uri()}?mode=rw" if exists else ":memory:"
        ) as connection:
            connection.execute("BEGIN")
            version = self._format(connection)
            if version == len(MIGRATIONS):
                yield connection
                return
            # Reading changes nothing on disk, so an older format is upgraded in a copy.
            with self._connected(":memory:") as copy:
                if version:
                    connection.backup(copy)
                _migrate(copy, version)
                yield copy

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All of it is committed, or none."""
        self.create_folder()
        with self._connected(self.path.absolute().as_uri()) as connection:
            connection.execute("BEGIN IMMEDIATE")
            version = self._format(connection)
            if not self._is_checked:
                (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
                if verdict != "ok":
                    raise DamagedStoreError(self.path, " ".join(verdict.split()))
                self._is_checked = True
            _migrate(connection, version)
            yield connection
            connection.execute("COMMIT")

    def create_folder(self) -> None:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            if not self.path.exists() and not (self.folder / ".gitignore").exists():
                (self.folder / ".gitignore").write_text(_IGNORED_BY_GIT)
        except OSError as error:
            hint = "Choose another place with --store or store.path."
            raise StoreError(
                f"Cannot create the store {self.folder}: {error.strerror}.", hint
            ) from None

    @contextmanager
    def _connected(self, address: str) -> Iterator[sqlite3.Connection]:
        try:
            connection = sqlite3.connect(address, _PATIENCE, isolation_level=None, uri=True)
            try:
                yield connection
            finally:
                connection.close()
        except sqlite3.Error as error:
            raise self._explained(error) from error

    def _format(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        (owner,) = connection.execute("PRAGMA application_id").fetchone()
        (tables,) = connection.execute("SELECT count(*) FROM sqlite_master").fetchone()
        if tables and (owner != _APPLICATION_ID or version < 1):
            raise DamagedStoreError(self.path, "it is not differ's")
        if version > len(MIGRATIONS):
            raise NewerStoreError(
                f"The database {self.path} has format {version}, from a newer differ; this one "
                f"reads up to format {len(MIGRATIONS)}.",
                "Upgrade differ.",
            )
        return version

    def _explained(self, error: sqlite3.Error) -> StoreError:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            problem, hint = f"{error}", "Is the disk full? Free some space; nothing stored is lost."
        elif code.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")):
            is_readable = os.access(self.path, os.R_OK) or not self.path.exists()
            problem = "it is read-only" if is_readable else "it cannot be opened"
            hint = "Give this user write access to the folder and the file, or use --store."
        elif code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            problem, hint = "another process keeps it locked", "Try again when that has ended."
        else:
            self._is_checked = False
            return DamagedStoreError(self.path, error)
        return StoreError(f"Cannot use the database {self.path}: {problem}.", hint)


def _migrate(connection: sqlite3.Connection, version: int) -> None:
    for number, step in enumerate(MIGRATIONS[version:], version + 1):
        for statement in step.split(";"):
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {number}")
        connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
