"""When a file's edges came and went."""

from typing import Literal, NamedTuple

from differ.store.snapshot import Snapshot


class Event(NamedTuple):
    snapshot: Snapshot
    change: Literal["present", "added", "removed"]  # present: no earlier snapshot rules it out
    target: str


class History(NamedTuple):
    file: str
    target: str | None
    events: list[Event]
