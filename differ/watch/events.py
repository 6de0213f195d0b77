"""File system events, as hints to look sooner. The folder itself is the truth."""

import logging
import os
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

log = logging.getLogger(__name__)

# Opening and closing a file are left out, since differ's own reads cause them.
_KINDS: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
]


class EventHints(events.FileSystemEventHandler):
    """Collects the paths that changed under a folder, and sets `wake` for each."""

    def __init__(self, folder: Path, own: Sequence[Path], wake: threading.Event) -> None:
        self.is_working = False
        self._folder = os.path.abspath(folder)
        self._own = tuple(os.path.realpath(path) + os.sep for path in own)
        self._wake = wake
        self._observer: BaseObserver | None = None
        self._armed_for: object = None
        self._root = self._link = ""
        self._touched: set[str] = set()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for path in filter(None, map(os.fsdecode, (event.src_path, event.dest_path))):
            if path.startswith(self._root + os.sep):
                if (path + os.sep).startswith(self._own) and not self._root.startswith(self._own):
                    continue
                self._touched.add(path[len(self._root) + 1 :].partition(os.sep)[0])
            elif path == self._root or f"{self._link}{os.sep}".startswith(path + os.sep):
                self._touched.add("")
            else:
                continue
            self._wake.set()

    def take(self) -> set[str]:
        """Returns the subfolders touched since the last call; `""` is the folder itself."""
        touched = self._touched
        self._touched = set()
        return touched

    def arm(self) -> None:
        """Starts to watch, or starts again if the folder is no longer the same one.

        watchdog goes deaf, and looks alive, when its root is deleted, renamed or a link.
        """
        root = os.path.realpath(self._folder)
        above = os.path.dirname(self._folder)
        while not os.path.isdir(above) and above != os.path.dirname(above):  # a drive can be gone
            above = os.path.dirname(above)
        state = root, _identity(root), above, _identity(above)
        if state == self._armed_for and (not self.is_working or self._is_alive()):
            return
        self.stop()
        self._armed_for = state
        self._root = root
        self._link = os.path.join(
            os.path.realpath(above), self._folder[len(above) :].lstrip(os.sep)
        )
        observer = self._observer = Observer()
        try:
            observer.start()
            # On Windows, a folder that is watched itself cannot be deleted and made again.
            from_above = sys.platform == "win32" and root == self._link
            observer.schedule(
                self, os.path.realpath(above), recursive=from_above, event_filter=_KINDS
            )
            if os.path.isdir(root) and not from_above:
                observer.schedule(self, root, recursive=True, event_filter=_KINDS)
        except OSError as error:
            self.stop()
            if isinstance(error, FileNotFoundError | NotADirectoryError):
                self._armed_for = None  # it went away just now
            else:
                log.warning("No file events (%s), so polling instead.", error.strerror or error)
        else:
            self.is_working = True
        self._touched.add("")

    def _is_alive(self) -> bool:
        observer = self._observer
        return bool(
            observer and observer.is_alive() and all(e.is_alive() for e in observer.emitters)
        )

    def stop(self) -> None:
        self.is_working = False
        if self._observer is not None:
            self._observer.stop()
            if self._observer.is_alive():
                self._observer.join(5)
            self._observer = None


def _identity(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino
