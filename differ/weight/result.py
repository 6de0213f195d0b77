"""What `differ weight` finds."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from differ.analysis.reach import Reach
from differ.analysis.scales import Scales, Unit
from differ.model.graph import Graph
from differ.model.original import Original
from differ.notices import Notice

if TYPE_CHECKING:
    from differ.analysis.notes import Notes

UNKNOWN = ("unknown", "unread")  # the reasons that say only that differ cannot tell


class Usage(NamedTuple):
    """Whether a file needs one of its includes."""

    unused: bool | None = None
    uses: Sequence[str] = ()
    reason: str | None = None  # why it stays, if not for a name
    is_forward: bool = False  # a forward declaration would do


class Root(NamedTuple):
    file: str
    files: int
    lines: int | None

    @property
    def weight(self) -> int:
        return self.files if self.lines is None else self.lines


class Cut(NamedTuple):
    source: str
    target: str
    line: int | None
    saves: int
    roots: int
    unused: bool | None = None
    uses: Sequence[str] = ()
    reason: str | None = None
    is_forward: bool = False


class Edit(Struct):
    """The changes to one file, by the numbers of its lines."""

    removed: dict[int, str] = {}  # the target of each
    added: dict[int, list[tuple[str, str]]] = {}  # after each: a target, and how it is written


class Cleanup(NamedTuple):
    """The unused includes taken out, and those put in that other files then lack."""

    edits: Mapping[str, Edit]
    held_back: int  # unused lines in what users include
    stuck: int  # those in, or in reach of, a file that must not or cannot be edited
    saves: int
    originals: Mapping[str, Original]  # of the files to edit, unless they are from docs
    notes: "Notes | None" = None  # of the change, if it touches what users include


class Weights(NamedTuple):
    graph: Graph
    scales: Scales
    roots: list[Root]  # the heaviest first
    cuts: list[Cut]  # likewise
    unused: list[Cut] | None  # even those that save nothing; None if they were not looked for
    cleanup: Cleanup | None = None

    @property
    def warnings(self) -> list[Notice]:
        return list(self.graph.warnings)

    @property
    def unit(self) -> Unit:
        return self.scales.unit

    @property
    def total(self) -> int:
        return sum(root.weight for root in self.roots)

    @property
    def unweighed(self) -> list[str]:
        """The nodes that count as no lines, with those first that most roots reach."""
        roots = [root.file for root in self.roots]
        by_root = self.scales.unweighed(Reach(self.graph.adjacency()), roots)
        readers = Counter(chain.from_iterable(by_root.values()))
        return sorted(readers, key=lambda node: (-readers[node], node))
