"""What the store knows of a snapshot, the rules for its name, and the results that list some."""

import re
import time
from collections.abc import Iterable
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from differ.errors import StoreError
from differ.model.graph import Graph
from differ.notices import Notice
from differ.paths import Edge

if TYPE_CHECKING:  # few commands have a use for the comparison
    from differ.analysis.history import EdgeEvent

LATEST = re.compile(r"latest(?:~(\d{1,9}))?")
# The names of timelines. That of a branch is the branch's own.
BUILDS = "builds"  # the daemon's, in the `single` layout
RELEASES = "releases"
MANUAL = "manual"


class SnapshotKind(StrEnum):
    """How a snapshot came by its name."""

    BUILD = "build"  # named by its time; retention may remove it
    NAMED = "named"
    RELEASE = "release"  # a folder of the `releases` layout, which stands in version order
    BRANCH = "branch"  # any other folder of that layout; it is never `latest`
    BASELINE = "baseline"  # a graph JSON file in the store's folder


class Snapshot(NamedTuple):
    """A stored graph, as `differ log` lists it."""

    id: int  # rises in the order of storing; 0 for a baseline file
    name: str
    created: float  # seconds since 1970
    kind: SnapshotKind
    release: str | None  # an earlier snapshot of a release has this, and another name
    collapsed: bool
    files: int | None
    edges: int | None
    timeline: str = MANUAL


class StoredSnapshots(NamedTuple):
    """The result of `differ snapshot`."""

    snapshots: list[Snapshot]
    graph: Graph | None  # the last one stored
    warnings: list[Notice]


def without_branches(snapshots: Iterable[Snapshot]) -> list[Snapshot]:
    """Returns the snapshots that `latest` counts, and that one stored by hand may follow."""
    return [snapshot for snapshot in snapshots if snapshot.kind is not SnapshotKind.BRANCH]


def is_valid_name(name: str) -> bool:
    is_reserved = name.startswith("@") or LATEST.fullmatch(name)
    return bool(name.strip()) and name.isprintable() and not is_reserved


def check_name(name: str) -> None:
    """Raises unless a snapshot may have that name."""
    if not is_valid_name(name):
        raise StoreError(
            f"{name!r} cannot be a snapshot's name.",
            "A name is printable text, does not start with @, and is not `latest`.",
        )


def utc_name(seconds: float) -> str:
    """Returns a time as ISO 8601 text, which is also the name of a build stored then."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


class Event(NamedTuple):
    snapshot: Snapshot
    change: "EdgeEvent"
    target: str


class ReachEvent(NamedTuple):
    snapshot: Snapshot
    change: "EdgeEvent"
    target: str
    edge: Edge | None  # whose coming or going did it
    chain: list[str]  # by which the file reaches the target now, or did before


class History(NamedTuple):
    """The result of `differ history`: when a file's edges came and went."""

    file: str
    target: str | None
    events: list[Event] | list[ReachEvent]
