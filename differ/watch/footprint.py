"""Remembers all that a reading looked at, so that a rescan need not open anything."""

import os
from pathlib import Path

from differ.tree.base import FileEnds, FolderEntry
from differ.tree.disk import is_plain_path
from differ.tree.folder import FileStamp, FolderTree


def _stamp(place: str) -> FileStamp | None:
    try:
        status = os.stat(place)
    except (OSError, ValueError):
        return None
    return FileStamp.of(status)


class Footprint(FolderTree):
    """A folder tree that notes the stamp of each file and folder before it is first used."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._folder_path = os.fspath(folder)
        self._listings: dict[str, list[FolderEntry]] = {}
        self._stamps = {self._folder_path: _stamp(self._folder_path)}

    def _note(self, path: str) -> None:
        place = self.root + path
        if place not in self._stamps and is_plain_path(path):
            self._stamps[place] = _stamp(place)

    def entries(self, folder: str = "") -> list[FolderEntry]:
        if folder not in self._listings:
            self._note(folder)
            self._listings[folder] = super().entries(folder)
        return self._listings[folder]

    def stamp(self, path: str) -> FileStamp | None:
        stamp = super().stamp(path)
        if stamp is None:
            self._note(path)
        else:
            self._stamps.setdefault(self.root + path, stamp)
        return stamp

    def read(self, path: str) -> bytes:
        self._note(path)
        return super().read(path)

    def ends(self, path: str, head: int, tail: int) -> FileEnds:
        self._note(path)
        return super().ends(path, head, tail)

    def is_too_recent(self) -> bool:
        """Returns whether a later write could have left some stamp as it was."""
        stamps = filter(None, self._stamps.values())
        newest = max(stamps, key=lambda stamp: stamp.ctime_ns, default=None)
        return newest is not None and newest.is_recent(self._opened_ns)

    def is_unchanged(self) -> bool:
        """Returns whether all that was used still has the stamp that it had then."""
        return all(_stamp(place) == stamp for place, stamp in self._stamps.items())
