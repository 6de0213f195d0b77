"""Follows one output folder, and hands over each build once it is whole and has settled."""

import logging
import math
import time
from pathlib import Path
from typing import NamedTuple

from differ.config.daemon import WatchSettings
from differ.doxygen.draft import MapSet
from differ.doxygen.loader import ReadCache
from differ.doxygen.locate import names_one_output
from differ.doxygen.output import OutputReading, read_output
from differ.doxygen.progress import ReadCounts
from differ.doxygen.readers.pages import FOREIGN_PAGE
from differ.errors import (
    DifferError,
    NoOutputError,
    RivalOutputsError,
    SourceError,
    UnfinishedBuildError,
)
from differ.model.carriers import Carrier
from differ.model.graph import Graph, Inventory
from differ.watch.footprint import Footprint
from differ.watch.readiness import (
    BuildMarks,
    check_marker,
    check_not_cut_short,
    check_not_running,
    check_not_uncovered,
    last_change_ns,
    marks_of,
    pages_left_behind,
)
from differ.watch.stalls import Stall, StalledCopyError

log = logging.getLogger(__name__)
_PAUSE = 0.2  # seconds between two readings of a folder that keeps changing
_GRACE = 4.0  # more seconds for a build that is poorer than the last, and may be half there


class SettledBuild(NamedTuple):
    """A build that is whole, and has stopped changing."""

    graph: Graph
    marks: BuildMarks | None
    maps: MapSet | None
    old_pages: list[str]  # those that a copy over the last build has yet to reach
    is_vouched_for: bool  # by a marker, or by a setting that nothing is to be held back
    is_fresh: bool  # its files have changed within `watch.stall`

    def hold_for(self, stall: Stall | None) -> None:
        """Raises if the build is to be held back for that."""
        if stall and not self.is_vouched_for and (self.is_fresh or stall.is_gross):
            raise StalledCopyError(stall)


class _Candidate(NamedTuple):
    """A whole build that has not been stored yet."""

    reading: OutputReading
    marks: BuildMarks | None
    old_pages: list[str]


class Tracker:
    """Follows one folder, or the one output in it whose index is named.

    `look()` notices changes, `ready` is the build to store, and `accept()` says that it is stored.
    """

    def __init__(
        self, place: Path, settings: WatchSettings, marks: BuildMarks | None = None
    ) -> None:
        self.folder, self._index = folder_and_index(place)
        self.settings = settings
        self.problem: DifferError | None = None
        self.changed_at = time.monotonic()
        self.allow_empty = False  # once there is a good build, one without edges is a collapse
        self.counts = ReadCounts()  # of the last reading
        self._marks = marks
        self._cache = ReadCache()
        self._footprint: Footprint | None = None
        self._must_read_again = False
        self._next_reading = 0.0
        self._candidate: _Candidate | None = None
        self._accepted: int | None = None  # the hash of the stamps of the last good build
        self._quality: tuple[int, ...] | None = None
        self._quiet_at = 0.0
        self._is_settled = False
        self._held_for: DifferError | None = None
        self._found_at = 0.0  # when the candidate was first read

    @property
    def ready(self) -> SettledBuild | None:
        if self._candidate is None or not self._is_settled:
            return None
        reading, marks, old_pages = self._candidate
        is_fresh = self._until_stall_is_over() > 0
        is_vouched_for = bool(self.settings.marker) or not self.settings.stall
        return SettledBuild(reading.graph, marks, reading.maps, old_pages, is_vouched_for, is_fresh)

    @property
    def is_settling(self) -> bool:
        return self._candidate is not None and not self._is_settled and not self._held_for

    @property
    def due(self) -> float | None:
        """The time to look again, even if nothing seems to happen."""
        if self._footprint is None or self._must_read_again:
            is_sooner = self.is_settling and time.monotonic() < self._quiet_at < self._next_reading
            return self._quiet_at if is_sooner else self._next_reading
        return self._quiet_at if self._candidate and not self._is_settled else None

    def accept(self, keep_cache: bool = True) -> None:
        """Takes the ready build as the last good one."""
        assert self._candidate is not None
        self._marks = self._candidate.marks
        self._accepted = _fingerprint(self._candidate.reading)
        self._quality = _quality(self._candidate.reading.graph)
        self._candidate = self._held_for = self.problem = None
        self.allow_empty = True
        if not keep_cache:
            self._cache = ReadCache()

    def hold_back(self, stall: Stall) -> None:
        """Offers the ready build again once it changes, or has been quiet for `watch.stall`."""
        waiting = f"Or wait: it is taken after {self.settings.stall:g} quiet seconds (watch.stall)."
        self.problem = self._held_for = UnfinishedBuildError(
            f"The build in {self.folder} looks unfinished: {stall.sign}.",
            f"If it is whole, set watch.marker. {'' if stall.is_gross else waiting}".strip(),
        )
        wait = math.inf if stall.is_gross else self._until_stall_is_over()
        self._quiet_at = time.monotonic() + wait
        self._is_settled = False

    def _until_stall_is_over(self) -> float:
        assert self._candidate is not None
        written = last_change_ns(self._candidate.reading.stamps.values()) / 1e9
        # Our own clock bounds the wait, since that of the files may run ahead.
        return self.settings.stall - max(time.time() - written, time.monotonic() - self._found_at)

    def give_up_waiting(self) -> None:
        """Turns a build that is still settling into a problem."""
        if self.is_settling:
            self._candidate = None
            self.problem = UnfinishedBuildError(
                f"{self.folder} is still being written.", "Try again when the build has ended."
            )

    def look(self) -> None:
        """Reads the folder again if it has changed, and notes whether its build has settled."""
        now = time.monotonic()
        is_changed = self._footprint is None or not self._footprint.is_unchanged()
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
        tree = self._footprint = Footprint(self.folder)
        try:
            self._consider(self._whole_build(tree), tree, now)
            self.problem = self._held_for
        except DifferError as error:
            self._candidate = None
            self.problem = error
        except Exception as error:
            # One folder that trips a bug must not take the daemon down.
            log.debug("While reading %s", self.folder, exc_info=True)
            self._candidate = None
            self.problem = SourceError(
                f"Cannot read {self.folder}: {type(error).__name__}: {error}"
            )
        ended = time.monotonic()
        self._must_read_again = tree.is_too_recent() or _may_pass(self.problem)
        # A doubt that outlasts the coarsest file times, such as a clock that runs ahead, can wait.
        is_lasting = self._must_read_again and now - self.changed_at > _GRACE
        self._next_reading = ended + (self.settings.rescan if is_lasting else _PAUSE)

    def _whole_build(self, tree: Footprint) -> OutputReading:
        if not self.folder.is_dir():
            raise NoOutputError(f"The folder {self.folder} does not exist.")
        if self._index and tree.stamp(self._index) is None:
            raise NoOutputError(f"{tree.describe(self._index)} does not exist.")
        try:
            reading = read_output(
                tree, self._index, cache=self._cache, allow_empty=self.allow_empty
            )
        except RivalOutputsError:
            # In the middle of a build, the new pages contradict the last build's XML.
            if self._marks:
                check_not_running(tree, self._marks)
            raise
        self.counts = reading.counts
        log.debug("Read %s; %s", self.folder, self.counts)
        if _fingerprint(reading) != self._accepted:
            if self.settings.marker:
                check_marker(tree, self.settings.marker, reading.stamps.values())
            else:
                if self._marks:
                    check_not_running(tree, self._marks)
                check_not_cut_short(tree, reading)
            if self._marks and not self._index:
                check_not_uncovered(tree, self._marks, reading)
        return reading

    def _consider(self, reading: OutputReading, tree: Footprint, now: float) -> None:
        earlier = self._candidate.reading if self._candidate else None
        if _fingerprint(reading) == self._accepted:
            self._candidate = self._held_for = None
            return
        if earlier is None or _fingerprint(earlier) != _fingerprint(reading):
            self._held_for = None
            self._found_at = now
            is_poorer = self._quality is not None and _quality(reading.graph) < self._quality
            grace = _GRACE if is_poorer and not self.settings.marker else 0
            self._quiet_at = now + self.settings.settle + grace
        old_pages = pages_left_behind(tree, self._marks, reading) if self._marks else []
        self._candidate = _Candidate(reading, marks_of(tree, reading), old_pages)


def folder_and_index(place: Path) -> tuple[Path, str]:
    """Returns the folder to watch, and the name of the index in it if the place is one."""
    is_index = place.is_file() or (place.suffix.endswith(("ml", "htm")) and not place.is_dir())
    return (place.parent, place.name) if is_index and names_one_output(place.name) else (place, "")


def _fingerprint(reading: OutputReading) -> int:
    """Returns a hash of the files' stamps, and of the graph too, in case a stamp lies."""
    return hash((tuple(reading.stamps.items()), tuple(reading.graph.files.values())))


def _quality(graph: Graph) -> tuple[int, ...]:
    """Returns a key that rises with the carrier, a closed inventory, sound pages and listings."""
    return (
        -list(Carrier).index(graph.provenance.carrier),
        graph.inventory is Inventory.CLOSED,
        all(warning.code != FOREIGN_PAGE for warning in graph.warnings),
        any(file.has_listing for file in graph.files.values()),
    )


def _may_pass(problem: DifferError | None) -> bool:
    """Returns whether it is an error of the file system, which can end with no file changing."""
    return problem is not None and isinstance(problem.__cause__, OSError)
