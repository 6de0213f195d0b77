"""Which files a side is known to lack, and whether so many left that the scope has collapsed."""

from collections import Counter
from collections.abc import Collection, Sequence

from msgspec import Struct

from differ import notices
from differ.compare.changes import Move
from differ.model.globs import Globs
from differ.model.graph import Graph, Inventory
from differ.model.side import is_ruled_out_by_target
from differ.notices import Notice
from differ.paths import basename

_COLLAPSE_FILES = 10


class FilesLeft(Struct, frozen=True):
    """Much of the old side is no longer in the docs."""

    gone: int
    files: int

    def notice(self, for_daemon: bool = False) -> Notice:
        return notices.scope_shrank(self.gone, self.files, for_daemon)


class EdgesLeft(Struct, frozen=True):
    """The new side has no edge at all."""

    edges: int

    def notice(self, for_daemon: bool = False) -> Notice:
        return notices.every_edge_gone(self.edges, for_daemon)


class OtherFiles(Struct, frozen=True):
    """Most files of the docs are not among the plain sources on the other side."""

    strangers: int
    files: int

    def notice(self, for_daemon: bool = False) -> Notice:
        return notices.other_files(self.strangers, self.files, for_daemon)


Collapse = FilesLeft | EdgesLeft | OtherFiles


def provably_lacked(graph: Graph, other: Graph, ambiguous: Collection[str]) -> frozenset[str]:
    """Returns the files of `other` that `graph` would list if it had them, and does not."""
    if graph.inventory is Inventory.OPEN:
        return frozenset()
    missing = frozenset(other.files.keys() - graph.files.keys()).difference(ambiguous)
    listed = graph.provenance.listed
    return (
        missing
        if listed is other.provenance.listed
        else frozenset(filter(listed.surely_has, missing))
    )


def dropped_by_their_targets(old: Graph, new: Graph, ambiguous: Collection[str]) -> set[str]:
    """Returns the files that an open side lacks, even among the includers of their targets."""
    missing = old.files.keys() - new.files.keys() if new.inventory is Inventory.OPEN else set()
    return {
        path
        for path in missing.difference(ambiguous)
        if any(is_ruled_out_by_target(new, old.files[path], i) for i in old.files[path].includes)
    }


def has_no_edges(graph: Graph) -> bool:
    files = graph.files.values()
    return not any(file.lines or file.possible or file.nameless for file in files)


def find_collapse(
    old: Graph, new: Graph, left: Collection[str], moves: Sequence[Move], ignored: Globs
) -> Collapse | None:
    """Returns how the new docs cover far less than the old ones, if they do.

    Plain sources have no scope. Beside docs, they only have to be of the same files.
    """
    if new.provenance.is_plain and old.provenance.is_plain:
        return None
    if new.provenance.is_plain or old.provenance.is_plain:
        docs, sources = (old, new) if new.provenance.is_plain else (new, old)
        strangers = len(docs.files.keys() - sources.files.keys()) - len(moves)
        is_most = strangers >= _COLLAPSE_FILES and strangers * 2 > len(docs.files)
        if is_most or strangers == len(docs.files):
            return OtherFiles(strangers, len(docs.files))
        left = ()
    is_like_for_like = old.provenance.carrier is new.provenance.carrier
    if is_like_for_like and new.inventory is Inventory.CLOSED:
        left = old.files.keys() - new.files.keys()
    moved = {move.old for move in moves}
    names = Counter(basename(path) for path in left if path not in moved and path not in ignored)
    # A file whose name turns up elsewhere was reorganised, even if no single move is proven.
    came = new.files.keys() - old.files.keys() - {move.new for move in moves} if names else set()
    gone = (names - Counter(map(basename, came))).total()
    total = sum(path not in ignored for path in old.files) if gone >= _COLLAPSE_FILES else 0
    if total and gone * 3 > total:
        return FilesLeft(gone, total)
    if has_no_edges(new) and old.edge_count:
        return EdgesLeft(old.edge_count)
    return None
