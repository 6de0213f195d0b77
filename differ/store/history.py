"""When a file's edges came and went."""

from typing import NamedTuple

from differ.analysis.history import EdgeEvent
from differ.store.snapshot import Snapshot


class Event(NamedTuple):
    snapshot: Snapshot
    change: EdgeEvent
    target: str


class History(NamedTuple):
    file: str
    target: str | None
    events: list[Event]
