"""The result of comparing two graphs."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from msgspec import Struct

from differ.graph.globs import Globs
from differ.graph.model import Edge, Graph, Notice, is_external
from differ.graph.prefix import Guess
from differ.graph.side import Side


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


class Diff(Struct):
    before: Side
    after: Side
    edges: EdgeChanges  # as reported: folded across moves, unless a raw diff was asked for
    files: FileChanges
    real: EdgeChanges  # between the graphs as they are, whatever moved; unfiltered
    folded: EdgeChanges  # with moved files under their new paths; unfiltered
    moves: list[Move]  # unfiltered
    cycles: CycleChanges
    reach: list[ReachChange]
    warnings: list[Notice]
    collapsed: bool
    guess: Guess | None
    ignored: Globs
    shows: Callable[[str, str], bool]  # whether `ignore` and the path filter let two nodes through

    @property
    def old(self) -> Graph:
        return self.before.graph

    @property
    def new(self) -> Graph:
        return self.after.graph

    @property
    def changed(self) -> bool:
        """Whether a file or an edge was added, removed or moved."""
        files, edges = self.files, self.edges
        return any((files.added, files.removed, files.moved, edges.added, edges.removed))

    def widest(self, side: Side) -> dict[str, list[str]]:
        """Every edge that one of the two sides might have."""
        extra = [(e.source, e.target) for e in self.real.undecided if e.proven_in != side.label]
        is_old = side is self.before
        for line in self.real.respelled:
            extra.append((line.source, line.new if is_old else line.old))
        for line in self.real.retargeted:
            here, there = (line.old, line.new) if is_old else (line.new, line.old)
            # The line is unchanged, and all that this side shows is that Doxygen lost track of it.
            if is_external(here):
                extra.append((line.source, there))
        return side.widest(extra)
