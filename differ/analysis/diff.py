"""Compares two graphs."""

from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from differ.analysis.cycles import compare_cycles
from differ.compare import comparability
from differ.compare.changes import CycleChanges, EdgeChanges, FileChanges, Move, ReachChange
from differ.compare.edges import compare_edges, fold_moves
from differ.compare.moves import find_moves
from differ.compare.pairing import confused_names, pair_files
from differ.compare.prefixes import Guess, without_prefixes
from differ.model.carriers import DRAWN
from differ.model.globs import Globs
from differ.model.graph import Coverage, File, Graph, Inventory, Notice
from differ.model.nodes import is_external
from differ.model.paths import basename
from differ.model.side import Side, provably_lacked
from differ.wording import count

_COLLAPSE_FILES = 10
_ACCEPT = "If that is intended, pass --accept-scope."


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


class DiffOptions(Struct, frozen=True, kw_only=True):
    strip: Sequence[str] = ()
    ignore: Sequence[str] = ()
    paths: Sequence[str] = ()  # report only the changes that touch these
    raw: bool = False
    accept_scope: bool = False


def diff_graphs(old: Graph, new: Graph, options: DiffOptions | None = None) -> Diff:
    options = options or DiffOptions()
    ignored = Globs(options.ignore)
    old, new, guess = without_prefixes(old, new, options.strip)
    old, new, ambiguous = pair_files(old, new)
    confused = confused_names(old, new)
    ambiguous |= (
        {path for graph in (old, new) for path in graph.files if path in confused}
        if confused
        else set()
    )
    came, left = provably_lacked(old, new, ambiguous), provably_lacked(new, old, ambiguous)
    moves = find_moves(old, new, left, came)
    collapse = None if options.accept_scope else _collapse(old, new, left, moves, ignored)
    if collapse:
        left &= {move.old for move in moves}
        if _has_no_edges(new):
            new = replace(new, files={p: File(p, Coverage.UNKNOWN) for p in new.files})
    before, after = Side("old", old, came), Side("new", new, left)
    real = compare_edges(before, after, confused)
    folded = fold_moves(before, after, real, moves, confused)
    cycles = compare_cycles(before, after, folded, moves)
    shown = _shown(ignored, Globs(options.paths))
    edges = (real.unfolded() if options.raw else folded).only(shown)
    warnings = [
        *([collapse] if collapse else []),
        *comparability.provenance_notices(old, new),
        *([guess.notice()] if guess else []),
        *comparability.own_notices(old, new),
        *comparability.nameless_notices(old, new, edges),
    ]
    return Diff(
        before=before,
        after=after,
        edges=edges,
        files=_file_changes(before, after, [] if options.raw else moves, shown),
        real=real,
        folded=folded,
        moves=moves,
        cycles=_cycles_only(cycles, shown),
        reach=list(_reach_changes(old, new, ambiguous, shown)),
        warnings=warnings,
        collapsed=collapse is not None,
        guess=guess,
        ignored=ignored,
        shows=shown,
    )


def _has_no_edges(graph: Graph) -> bool:
    files = graph.files.values()
    return not any(file.includes or file.possible or file.nameless for file in files)


def _collapse(
    old: Graph, new: Graph, left: set[str], moves: list[Move], ignored: Globs
) -> Notice | None:
    is_like_for_like = old.provenance.carrier is new.provenance.carrier
    if is_like_for_like and new.inventory is Inventory.CLOSED:
        left = old.files.keys() - new.files.keys()
    moved = {move.old for move in moves}
    gone = sum(path not in moved and path not in ignored for path in left)
    total = sum(path not in ignored for path in old.files)
    if gone >= _COLLAPSE_FILES and gone * 3 > total:
        return Notice(
            "scope-shrank",
            f"The documented scope shrank: {gone:,} of {count(total, 'file')} left the docs, and "
            f"count as unknown. Check INPUT, FILE_PATTERNS, EXCLUDE and EXTRACT_ALL. {_ACCEPT}",
        )
    if old.edge_count and _has_no_edges(new):
        return Notice(
            "scope-shrank",
            f"Every edge is gone ({old.edge_count:,} before), so they count as undecided. "
            f"Check ENABLE_PREPROCESSING and SHOW_INCLUDE_FILES. {_ACCEPT}",
        )
    return None


def _shown(ignored: Globs, wanted: Globs) -> Callable[[str, str], bool]:
    """Whether the report has a change between two nodes."""

    def shown(one: str, other: str) -> bool:
        if ignored and (one in ignored or other in ignored):
            return False
        return not wanted or one in wanted or other in wanted

    return shown


def _file_changes(
    before: Side, after: Side, moves: list[Move], shown: Callable[[str, str], bool]
) -> FileChanges:
    def listed(paths: set[str]) -> list[str]:
        return sorted(path for path in paths if shown(path, path))

    moves = [move for move in moves if shown(move.old, move.new)]
    one_sided = before.graph.files.keys() ^ after.graph.files.keys()
    return FileChanges(
        listed(before.lacked - {move.new for move in moves}),
        listed(after.lacked - {move.old for move in moves}),
        moves,
        listed(one_sided - before.lacked - after.lacked),
    )


def _cycles_only(cycles: CycleChanges, shown: Callable[[str, str], bool]) -> CycleChanges:
    def listed(sets: list[list[str]]) -> list[list[str]]:
        return [members for members in sets if any(shown(path, path) for path in members)]

    return CycleChanges(listed(cycles.new), listed(cycles.grown), listed(cycles.gone))


def _reach_changes(
    old: Graph, new: Graph, ambiguous: set[str], shown: Callable[[str, str], bool]
) -> Iterator[ReachChange]:
    """For maps without their neighbours' maps, the boxes say more than the edges can."""
    if Inventory.CLOSED in (old.inventory, new.inventory):
        return
    for path in sorted(old.files.keys() & new.files.keys()):
        before, after = _boxes(old.files[path]), _boxes(new.files[path])
        if before is None or after is None:
            continue
        vague = {basename(node) for node in before - after if node in ambiguous}
        vague &= {basename(node) for node in after - before}
        gained, lost = (
            sorted(n for n in nodes if shown(path, n) and basename(n) not in vague)
            for nodes in (after - before, before - after)
        )
        if gained or lost:
            yield ReachChange(path, gained, lost)


def _boxes(file: File) -> set[str] | None:
    if file.may_include_anything or file.carrier not in DRAWN:
        return None
    nodes = {*(include.target for include in file.includes + file.possible), *file.reaches}
    return {node for node in nodes if not is_external(node)}
