"""The result of comparing two graphs."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from msgspec import Struct

from differ.model.nodes import Edge


class Undecided(NamedTuple):
    """An edge that one side proves, and of which the other cannot say."""

    source: str
    target: str
    proven_in: Literal["old", "new"]
    reason: str


class Retarget(NamedTuple):
    """An unchanged `#include` line that resolves elsewhere."""

    source: str
    spelling: str
    old: str
    new: str


class Move(NamedTuple):
    old: str
    new: str
    forwarder: bool = False  # the old path stays, and includes only the new one


class ReachChange(NamedTuple):
    """The boxes that a file's own map gained and lost. They are not edges."""

    file: str
    gained: list[str]
    lost: list[str]


class EdgeChanges(Struct):
    added: list[Edge] = []
    removed: list[Edge] = []
    undecided: list[Undecided] = []
    retargeted: list[Retarget] = []
    # Lines that the sides resolve differently because one cannot see the target. No change.
    respelled: list[Retarget] = []

    def unfolded(self) -> "EdgeChanges":
        """With each retargeted line as one edge removed and one added."""
        added = self.added + [Edge(line.source, line.new) for line in self.retargeted]
        removed = self.removed + [Edge(line.source, line.old) for line in self.retargeted]
        return EdgeChanges(sorted(added), sorted(removed), self.undecided, [], self.respelled)

    def only(self, keep: Callable[[str, str], bool]) -> "EdgeChanges":
        return EdgeChanges(
            [edge for edge in self.added if keep(*edge)],
            [edge for edge in self.removed if keep(*edge)],
            [edge for edge in self.undecided if keep(edge.source, edge.target)],
            [e for e in self.retargeted if keep(e.source, e.old) or keep(e.source, e.new)],
            self.respelled,
        )


class FileChanges(Struct):
    added: list[str] = []
    removed: list[str] = []
    moved: list[Move] = []
    undecided: list[str] = []  # on one side only, where the other may not list every file


class CycleChanges(Struct):
    """Strongly connected sets of files."""

    new: list[list[str]] = []
    grown: list[list[str]] = []
    gone: list[list[str]] = []
