"""Checks a whole store for damage."""

from typing import NamedTuple

from differ.errors import SourceError, StoreError
from differ.store.database import DamagedStoreError
from differ.store.store import Store


class Verified(NamedTuple):
    folder: str
    snapshots: int


def verify(store: Store) -> Verified:
    """Reads every page of the database and every snapshot. Raises if any is damaged."""
    if not store.folder.is_dir():
        raise StoreError(f"There is no store at {store.folder}.", "Name it with --store.")
    with store.database.reading() as connection:
        (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        raise DamagedStoreError(store.database.path, " ".join(verdict.split()))
    snapshots, problems = store.snapshots(), []
    for snapshot in snapshots:
        try:
            store.load(snapshot)
        except (DamagedStoreError, SourceError) as error:
            problems.append(error.message)
    if problems:
        hint = "Restore a backup, or remove those snapshots."
        raise StoreError("Not every snapshot can be read:", hint, details=problems)
    return Verified(str(store.folder), len(snapshots))
