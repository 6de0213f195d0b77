"""Watches a folder on disk, and hands over each build once it is whole and has settled."""

import hashlib
import logging
import os
import time
from collections.abc import Collection, Hashable
from pathlib import Path

from differ.config.daemon import WatchSettings
from differ.config.settings import Config
from differ.doxygen.live import Watch
from differ.doxygen.loader import ReadCounts
from differ.doxygen.locate import locate
from differ.doxygen.output import OutputReading, read_output
from differ.doxygen.write_order import BuildMarks, last_change_ns
from differ.encoding import encode_json
from differ.errors import DifferError, NoOutputError, SourceError
from differ.sources.releases import subfolders
from differ.tree.base import FileEnds, FolderEntry
from differ.tree.disk import is_plain_path
from differ.tree.folder import FileStamp, FolderTree
from differ.watch.layout import Layout
from differ.watch.recorder import Recorder
from differ.watch.tracker import GRACE, Candidate, Tracker, folder_and_index

log = logging.getLogger(__name__)
_PAUSE = 0.2  # seconds between two readings of a folder that keeps changing


def _stamp(place: str) -> FileStamp | None:
    try:
        status = os.stat(place)
    except (OSError, ValueError):
        return None
    return FileStamp.of(status)


class _StampedTree(FolderTree):
    """A folder tree that notes the stamp of each file and folder before it is first used.

    So a rescan can tell that nothing has changed, and need not open anything.
    """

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


class FolderTracker(Tracker):
    """Follows one folder, or the one output in it whose index is named."""

    def __init__(
        self,
        place: Path,
        settings: WatchSettings,
        marks: BuildMarks | None = None,
        stored: str | None = None,
    ) -> None:
        """`stored` is the `stamps_digest` of the loose maps that the store has from here."""
        self.folder, self._index = folder_and_index(place)
        super().__init__(str(self.folder), settings)
        self.counts = ReadCounts()  # of the last reading
        self._marks = marks
        self._stored = stored
        self._tree: _StampedTree | None = None
        self._must_read_again = False
        self._next_reading = 0.0

    @property
    def due(self) -> float | None:
        if self._tree is None or self._must_read_again:
            is_sooner = self.is_settling and time.monotonic() < self._quiet_at < self._next_reading
            return self._quiet_at if is_sooner else self._next_reading
        return super().due

    def accept(self, keep_cache: bool = True) -> None:
        self._marks = self._candidate and self._candidate.marks
        super().accept(keep_cache)

    def look(self) -> None:
        now = time.monotonic()
        is_changed = self._tree is None or not self._tree.is_unchanged()
        if is_changed:
            self.changed_at = now
            self._is_settled = False
            self._must_read_again = True
            self._next_reading = min(self._next_reading, now + _PAUSE)
            if now < self._next_reading:
                return
        if self._must_read_again and now >= self._next_reading:
            self._read(now)
        self._is_settled = self._candidate is not None and now >= self._quiet_at

    def _read(self, now: float) -> None:
        tree = self._tree = _StampedTree(self.folder)
        with self._noting_problems():
            if self._stored is None or self._stored != self._digest_of_maps(tree):
                self._stored = None
                self._consider(self._whole_build(tree), now)
        ended = time.monotonic()
        self._must_read_again = tree.is_too_recent() or _may_pass(self.problem)
        # A doubt that outlasts the coarsest file times, such as a clock that runs ahead, can wait.
        is_lasting = self._must_read_again and now - self.changed_at > GRACE
        self._next_reading = ended + (self.settings.rescan if is_lasting else _PAUSE)

    def _digest_of_maps(self, tree: _StampedTree) -> str | None:
        try:
            drawings = locate(tree, self._index).drawings
        except SourceError:
            return None
        return _stamps_digest(tree, [(path, tree.stamp(path)) for path in drawings])

    def _whole_build(self, tree: _StampedTree) -> Candidate:
        if not self.folder.is_dir():
            raise NoOutputError(
                f"The folder {self.folder} does not exist.", "Check the path, or run Doxygen."
            )
        if self._index and tree.stamp(self._index) is None:
            raise NoOutputError(
                f"{tree.describe(self._index)} does not exist.", "Check the path, or run Doxygen."
            )
        watch = Watch(self._marks, self.settings.marker)
        reading = read_output(
            tree, self._index, cache=self._cache, allow_empty=self.allow_empty, watch=watch
        )
        self.counts = reading.counts
        log.debug("Read %s; %s", self.folder, self.counts)
        fingerprint = _fingerprint(reading)
        is_new = fingerprint != self._accepted
        if is_new and reading.verdict.unfinished:
            raise reading.verdict.unfinished
        return Candidate(
            reading.graph,
            fingerprint,
            last_change_ns(reading.stamps.values()) / 1e9,
            reading.verdict.marks,
            reading.maps,
            reading.verdict.old_pages,
            _digest_of_reading(tree, reading) if is_new else None,
        )


def _fingerprint(reading: OutputReading) -> int:
    """Returns a hash of the files' stamps, and of the graph too, in case a stamp lies."""
    return hash((tuple(reading.stamps.items()), tuple(reading.graph.files.values())))


def _digest_of_reading(tree: _StampedTree, reading: OutputReading) -> str | None:
    paths = reading.output.drawings if reading.maps else ()
    stamps = [(path, reading.stamps.get(path) or tree.stamp(path)) for path in paths]
    return _stamps_digest(tree, stamps)


def _stamps_digest(tree: _StampedTree, stamps: list[tuple[str, Hashable]]) -> str | None:
    """Returns a digest of the stamps of loose maps, if any later write is sure to change it."""
    if not stamps or not all(tree.can_trust(stamp) for _, stamp in stamps):
        return None
    return hashlib.blake2b(encode_json(stamps), digest_size=16).hexdigest()


def _may_pass(problem: DifferError | None) -> bool:
    """Returns whether it is an error of the file system, which can end with no file changing."""
    return problem is not None and isinstance(problem.__cause__, OSError)


class FolderLayout(Layout):
    """Keeps the trackers of a folder."""

    def __init__(
        self, folder: Path, config: Config, recorder: Recorder, own: Collection[Path]
    ) -> None:
        super().__init__(config, recorder)
        self._folder = folder
        self._own = {os.path.realpath(path) for path in own}

    def _subfolders(self) -> list[str]:
        try:
            releases, branches = subfolders(self._folder, self._config.source.releases)
        except OSError as error:
            raise SourceError(
                f"Cannot read {self._folder}: {error.strerror}.",
                "Give this user read access to it.",
            ) from error
        names = releases + branches
        return [name for name in names if os.path.realpath(self._folder / name) not in self._own]

    def _tracker(self, name: str) -> Tracker:
        marks, stored = self.recorder.marks(name), self.recorder.stamps_digest(name)
        return FolderTracker(self._folder / name, self._settings, marks, stored)
