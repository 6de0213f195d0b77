"""Follows one output folder, and hands over each build once it is whole and has settled."""

import logging
import time
from pathlib import Path
from typing import NamedTuple

from differ.config.daemon import WatchSettings
from differ.doxygen.loader import ReadCache
from differ.doxygen.output import OutputReading, read_output
from differ.doxygen.progress import ReadCounts
from differ.errors import DifferError, NoOutputError, SourceError, UnfinishedBuildError
from differ.model.carriers import Carrier
from differ.model.graph import Graph, Inventory
from differ.watch.footprint import Footprint
from differ.watch.readiness import Marks, check_marker, check_not_running, marks_of

log = logging.getLogger(__name__)
_PAUSE = 0.2  # seconds between two readings of a folder that keeps changing
_GRACE = 4.0  # more seconds for a build that is poorer than the last, and may be half there


class Build(NamedTuple):
    graph: Graph
    marks: Marks | None


class Tracker:
    """`look()` notices changes, `ready` is the build to store, and `accept()` says that it is."""

    def __init__(self, folder: Path, settings: WatchSettings, marks: Marks | None = None) -> None:
        self.folder = folder
        self.settings = settings
        self.problem: DifferError | None = None
        self.changed_at = time.monotonic()
        self.allow_empty = False  # once there is a good build, one without edges is a collapse
        self.counts = ReadCounts()  # of the last reading
        self._marks = marks
        self._cache = ReadCache()
        self._footprint: Footprint | None = None
        self._recheck = False
        self._next_reading = 0.0
        self._candidate: tuple[OutputReading, Marks | None] | None = None
        self._accepted: int | None = None  # the hash of the stamps of the last good build
        self._quality: tuple[int, int] | None = None
        self._quiet_at = 0.0
        self._is_settled = False

    @property
    def ready(self) -> Build | None:
        if self._candidate is None or not self._is_settled:
            return None
        return Build(self._candidate[0].graph, self._candidate[1])

    @property
    def is_settling(self) -> bool:
        return self._candidate is not None and not self._is_settled

    @property
    def due(self) -> float | None:
        """When to look again even if nothing seems to happen."""
        if self._footprint is None or self._recheck:
            is_sooner = self.is_settling and time.monotonic() < self._quiet_at < self._next_reading
            return self._quiet_at if is_sooner else self._next_reading
        return self._quiet_at if self.is_settling else None

    def accept(self, keep_cache: bool = True) -> None:
        assert self._candidate is not None
        reading, self._marks = self._candidate
        self._accepted, self._quality = _hash(reading), _quality(reading.graph)
        self._candidate, self.allow_empty = None, True
        if not keep_cache:
            self._cache = ReadCache()

    def give_up_waiting(self) -> None:
        if self.is_settling:
            self._candidate = None
            self.problem = UnfinishedBuildError(
                f"{self.folder} is still being written.", "Try again when the build has ended."
            )

    def look(self) -> None:
        now = time.monotonic()
        is_changed = self._footprint is None or not self._footprint.is_unchanged()
        if is_changed:
            self.changed_at, self._is_settled, self._recheck = now, False, True
            self._next_reading = min(self._next_reading, now + _PAUSE)
            if now < self._next_reading:
                return
        if self._recheck and now >= self._next_reading:
            self._read(now)
        self._is_settled = self._candidate is not None and now >= self._quiet_at

    def _read(self, now: float) -> None:
        tree = self._footprint = Footprint(self.folder)
        try:
            self._consider(self._whole_build(tree), tree, now)
            self.problem = None
        except DifferError as error:
            self._candidate, self.problem = None, error
        except Exception as error:
            # One folder that trips a bug must not take the daemon down.
            log.debug("While reading %s", self.folder, exc_info=True)
            self._candidate = None
            self.problem = SourceError(
                f"Cannot read {self.folder}: {type(error).__name__}: {error}"
            )
        ended = time.monotonic()
        self._recheck = tree.is_too_recent() or _may_pass(self.problem)
        # A doubt that outlasts the coarsest file times, such as a clock that runs ahead, can wait.
        is_lasting = self._recheck and now - self.changed_at > _GRACE
        self._next_reading = ended + (self.settings.rescan if is_lasting else _PAUSE)

    def _whole_build(self, tree: Footprint) -> OutputReading:
        if not self.folder.is_dir():
            raise NoOutputError(f"The folder {self.folder} does not exist.")
        reading = read_output(tree, cache=self._cache, allow_empty=self.allow_empty)
        self.counts = reading.counts
        log.debug("Read %s; %s", self.folder, self.counts)
        if _hash(reading) != self._accepted:
            if self.settings.marker:
                check_marker(tree, self.settings.marker, reading.stamps.values())
            elif self._marks:
                check_not_running(tree, self._marks)
        return reading

    def _consider(self, reading: OutputReading, tree: Footprint, now: float) -> None:
        earlier = self._candidate[0] if self._candidate else None
        if earlier is None and _hash(reading) == self._accepted:
            return
        if earlier is None or _hash(earlier) != _hash(reading):
            is_poorer = self._quality is not None and _quality(reading.graph) < self._quality
            grace = _GRACE if is_poorer and not self.settings.marker else 0
            self._quiet_at = now + self.settings.settle + grace
        self._candidate = reading, marks_of(tree, reading)


def _hash(reading: OutputReading) -> int:
    """Of the files that the graph rests on. Their content counts too, in case a stamp lies."""
    return hash((tuple(reading.stamps.items()), tuple(reading.graph.files.values())))


def _quality(graph: Graph) -> tuple[int, int]:
    return -list(Carrier).index(graph.provenance.carrier), graph.inventory is Inventory.CLOSED


def _may_pass(problem: DifferError | None) -> bool:
    """An error of the file system can end without any file changing."""
    return problem is not None and isinstance(problem.__cause__, OSError)
