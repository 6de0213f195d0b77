"""What the daemon follows one place with, be that a folder or an address."""

import logging
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from differ import notices
from differ.config.daemon import WatchSettings
from differ.doxygen.draft import MapSet
from differ.doxygen.loader import ReadCache
from differ.doxygen.locate import names_one_output
from differ.doxygen.write_order import BuildMarks
from differ.errors import DifferError, SourceError, UnfinishedBuildError
from differ.model.carriers import Carrier
from differ.model.graph import Graph, Inventory
from differ.watch.stalls import Stall, StalledCopyError

log = logging.getLogger(__name__)
GRACE = 4.0  # more seconds for a build that is poorer than the last, and may be half there


class Candidate(NamedTuple):
    """A build that reads as whole, and has not been stored yet."""

    graph: Graph
    fingerprint: int  # of its files
    written: float  # when the last of them was, in seconds since 1970
    marks: BuildMarks | None = None
    maps: MapSet | None = None
    old_pages: Sequence[str] = ()  # those that a copy over the last build has yet to reach
    stamps_digest: str | None = None  # of loose maps, by which a later run knows them unread


class SettledBuild(NamedTuple):
    """A candidate that has stopped changing."""

    candidate: Candidate
    is_vouched_for: bool  # by a marker, or by a setting that nothing is to be held back
    is_fresh: bool  # its files have changed within `watch.stall`

    def hold_for(self, stall: Stall | None) -> None:
        """Raises if the build is to be held back for that."""
        if stall and not self.is_vouched_for and (self.is_fresh or stall.is_gross):
            raise StalledCopyError(stall)


class Tracker(ABC):
    """Follows one place, and offers each of its builds once that has settled.

    `look()` notices changes, `ready` is the build to store, and `accept()` says that it is.
    """

    how_to_vouch = "set watch.marker"

    def __init__(self, label: str, settings: WatchSettings) -> None:
        self.label = label
        self.settings = settings
        self.problem: DifferError | None = None
        self.changed_at = time.monotonic()
        self.allow_empty = False  # once there is a good build, one without edges is a collapse
        self._cache = ReadCache()
        self._candidate: Candidate | None = None
        self._accepted: int | None = None  # the fingerprint of the last good build
        self._quality: tuple[int, ...] | None = None
        self._quiet_at = 0.0
        self._is_settled = False
        self._held_for: DifferError | None = None
        self._found_at = 0.0  # when the candidate was first read

    @abstractmethod
    def look(self) -> None:
        """Reads the place again if it has changed, and notes whether its build has settled."""

    @property
    def due(self) -> float | None:
        """The time to look again, even if nothing seems to happen."""
        return self._quiet_at if self._candidate and not self._is_settled else None

    @property
    def ready(self) -> SettledBuild | None:
        if self._candidate is None or not self._is_settled:
            return None
        is_vouched_for = bool(self.settings.marker) or not self.settings.stall
        return SettledBuild(self._candidate, is_vouched_for, self._until_stall_is_over() > 0)

    @property
    def is_settling(self) -> bool:
        return self._candidate is not None and not self._is_settled and not self._held_for

    def accept(self, keep_cache: bool = True) -> None:
        """Takes the ready build as the last good one."""
        assert self._candidate is not None
        self._accepted = self._candidate.fingerprint
        self._quality = _quality(self._candidate.graph)
        self._candidate = self._held_for = self.problem = None
        self.allow_empty = True
        if not keep_cache:
            self._cache = ReadCache()

    def hold_back(self, stall: Stall) -> None:
        """Offers the ready build again once it changes, or has been quiet for `watch.stall`."""
        waiting = f"Or wait: it is taken after {self.settings.stall:g} quiet seconds (watch.stall)."
        self.problem = self._held_for = UnfinishedBuildError(
            f"The build in {self.label} looks unfinished: {stall.sign}.",
            f"If it is whole, {self.how_to_vouch}. {'' if stall.is_gross else waiting}".strip(),
        )
        wait = math.inf if stall.is_gross else self._until_stall_is_over()
        self._quiet_at = time.monotonic() + wait
        self._is_settled = False

    def _until_stall_is_over(self) -> float:
        assert self._candidate is not None
        # Our own clock bounds the wait, since that of the files may run ahead.
        quiet = max(time.time() - self._candidate.written, time.monotonic() - self._found_at)
        return self.settings.stall - quiet

    def give_up_waiting(self) -> None:
        """Turns a build that is still settling into a problem."""
        if self.is_settling:
            self._candidate = None
            self.problem = UnfinishedBuildError(
                f"{self.label} is still being written.", "Try again when the build has ended."
            )

    @contextmanager
    def _noting_problems(self) -> Iterator[None]:
        try:
            yield
            self.problem = self._held_for
        except DifferError as error:
            self._candidate = self._held_for = None
            self.problem = error
        except Exception as error:
            # One place that trips a bug must not take the daemon down.
            log.debug("While reading %s", self.label, exc_info=True)
            self._candidate = self._held_for = None
            self.problem = SourceError(
                f"Cannot read {self.label}: {type(error).__name__}: {error}",
                "That is a bug in differ. Run it with --verbose, and report the traceback.",
            )

    def _consider(self, candidate: Candidate, now: float) -> None:
        if candidate.fingerprint == self._accepted:
            self._candidate = self._held_for = None
            return
        if self._candidate is None or self._candidate.fingerprint != candidate.fingerprint:
            self._held_for = None
            self._found_at = now
            is_poorer = self._quality is not None and _quality(candidate.graph) < self._quality
            grace = GRACE if is_poorer and not self.settings.marker else 0
            self._quiet_at = now + self.settings.settle + grace
        self._candidate = candidate


def _quality(graph: Graph) -> tuple[int, ...]:
    """Returns a key that rises with the carrier, a closed inventory, sound pages and listings."""
    return (
        -list(Carrier).index(graph.provenance.carrier),
        graph.inventory is Inventory.CLOSED,
        not any(map(notices.foreign_page.matches, graph.warnings)),
        any(file.has_listing for file in graph.files.values()),
    )


def folder_and_index(place: Path) -> tuple[Path, str]:
    """Returns the folder to watch, and the name of the index in it if the place is one."""
    is_index = place.is_file() or (place.suffix.endswith(("ml", "htm")) and not place.is_dir())
    return (place.parent, place.name) if is_index and names_one_output(place.name) else (place, "")
