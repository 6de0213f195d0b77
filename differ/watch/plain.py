"""Watches plain sources, and hands over their graph once they have stopped changing."""

import logging
import time
from collections.abc import Hashable

from differ.config.places import PlainSources
from differ.config.settings import Config
from differ.sources.files import ReadOptions
from differ.sources.plain import PlainReader
from differ.sources.releases import subfolders_of
from differ.watch.layout import Layout
from differ.watch.recorder import Recorder
from differ.watch.tracker import Candidate, Tracker

log = logging.getLogger(__name__)
_PAUSE = 0.2  # seconds between two looks at sources that keep changing


class PlainTracker(Tracker):
    """Sources have no mark of being whole, so only quiet says that a checkout has ended."""

    def __init__(self, place: PlainSources, config: Config) -> None:
        super().__init__(str(place), config.watch)
        self._place = place
        self._reader = PlainReader(config)
        self._stamps: Hashable = None  # of the last reading, if any change is sure to show in them
        self._included: list[str] = []
        self._next_look = 0.0
        self._must_look = True

    @property
    def due(self) -> float | None:
        return self._next_look if self._must_look else super().due

    def look(self) -> None:
        now = time.monotonic()
        self._must_look = now < self._next_look and not self._is_due(now)
        if not self._must_look:
            with self._noting_problems():
                self._read(now)
            self._next_look = time.monotonic() + _PAUSE
            self._is_settled = self._candidate is not None and now >= self._quiet_at

    def _is_due(self, now: float) -> bool:
        return self._candidate is not None and now >= self._quiet_at

    def _read(self, now: float) -> None:
        known, self._stamps = self._stamps, None
        with self._reader.opened(self._place) as inventory:
            stamps, is_trusted = inventory.stamps(self._included)
            if stamps != known:
                options = ReadOptions(
                    on_counts=lambda counts: log.debug("Read %s; %s", self.label, counts)
                )
                graph = self._reader.graph_of(inventory, self.label, options)
                self._reader.texts.forget_unused()
                self._included = sorted(graph.files.keys() - inventory.listed.keys())
                candidate = Candidate(graph, hash((stamps, *graph.files.values())), time.time())
                self._consider(candidate, now)
                self.changed_at = self._found_at
        self._stamps = stamps if is_trusted else None


class PlainLayout(Layout):
    def __init__(self, place: PlainSources, config: Config, recorder: Recorder) -> None:
        super().__init__(config, recorder)
        self._place = place

    def _subfolders(self) -> list[str]:
        releases, branches = subfolders_of(self._place, self._config)[1]
        return releases + branches

    def _tracker(self, name: str) -> Tracker:
        return PlainTracker(self._place / name, self._config)
