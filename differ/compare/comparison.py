"""What changed between two graphs, as they really are. Rules and analyses ask this."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from differ.compare.changes import EdgeChanges, Move
from differ.compare.edges import compare_edges, fold_moves
from differ.compare.listings import ListedPair
from differ.compare.moves import find_moves
from differ.compare.pairing import pair_files
from differ.compare.plain import no_longer_named, out_of_sight, without_untracked
from differ.compare.possible_moves import PossibleMoves
from differ.compare.prefixes import Guess, without_prefixes
from differ.compare.scope import (
    Collapse,
    dropped_by_their_targets,
    find_collapse,
    has_no_edges,
    provably_lacked,
)
from differ.compare.settings import has_other_macros, left_out
from differ.model.answers import Doubt
from differ.model.globs import Globs
from differ.model.graph import Coverage, File, Graph
from differ.model.selection import Selection, as_recorded, every_line
from differ.model.side import EdgeSet, Side, SideLabel, Wildcard
from differ.paths import Edge, is_external


class Comparison(Struct, frozen=True, eq=False, dict=True):
    """Two sides in one configuration, in which equal paths mean the same file.

    Edges are compared when they are first asked for.
    """

    before: Side
    after: Side
    moves: list[Move]
    ambiguous: Collection[str]  # on one side only, but perhaps one of the other side's files
    collapse: Collapse | None
    guess: Guess | None
    ignored: Globs
    read: ListedPair  # the graphs with the lines of every configuration

    def selecting(
        self, select: Callable[[Graph], Selection], name: str | None = None
    ) -> "Comparison":
        """Returns the comparison in another configuration, or this one if no line differs."""
        old, new = self.read.selected(select(self.read.old), select(self.read.new))
        if old.files == self.before.graph.files and new.files == self.after.graph.files:
            return self
        before = replace(self.before, graph=replace(old, configuration=name or old.configuration))
        after = replace(self.after, graph=replace(new, configuration=name or new.configuration))
        return replace(self, before=before, after=after)

    @property
    def all_lines(self) -> "Comparison":
        """The comparison of every line, whatever its condition."""
        return self._all_lines or self

    @cached_property
    def _all_lines(self) -> "Comparison | None":
        # It holds no reference to itself, so that a daemon's comparisons are freed at once.
        wider = self.selecting(every_line)
        return None if wider is self else wider

    @cached_property
    def edges(self) -> EdgeChanges:
        """The changes between the graphs as they are, whatever moved."""
        paths = self.before.graph.files.keys() | self.after.graph.files.keys()
        return compare_edges(self.before, self.after, paths)

    @cached_property
    def folded(self) -> EdgeChanges:
        """The changes that remain with each moved file under its new path."""
        return fold_moves(self.before, self.after, self.edges, self.moves)

    @property
    def is_exact(self) -> bool:
        """Tells whether neither side leaves anything open."""
        sides = self.before, self.after
        return all(side.is_exact and self.widest(side) is side.proven for side in sides)

    def side(self, label: SideLabel) -> Side:
        return self.before if label == "old" else self.after

    def other(self, side: Side) -> Side:
        return self.after if side is self.before else self.before

    def widest(self, side: Side) -> EdgeSet:
        """Returns every edge that a side might have, in the light of what the other proves."""
        return self._widest[side]

    def doubt(self, source: str, target: str) -> Doubt | None:
        """Returns why one of the sides leaves an edge open, if one does."""
        answers = (side.answer(source, target) for side in (self.after, self.before))
        own = next((answer for answer in answers if isinstance(answer, Doubt)), None)
        return self._reasons.get(Edge(source, target), own)

    @cached_property
    def _reasons(self) -> dict[Edge, Doubt]:
        return {Edge(edge.source, edge.target): edge.reason for edge in self.edges.undecided}

    @cached_property
    def moved_to(self) -> dict[str, str]:
        """The new path of each file that moved, by its old one."""
        return {move.old: move.new for move in self.moves}

    def names_on(self, side: Side, node: str) -> list[str]:
        """Returns what a side calls a node of the other side: the same, or the path it moved."""
        moved = self._moved_paths[side].get(node)
        return [node] if moved is None else [node, moved]

    def possible_names_on(self, side: Side, node: str) -> list[str]:
        """Returns those names, and the paths that a move could have if more edges were known."""
        if self.before.is_exact and self.after.is_exact:
            return self.names_on(side, node)
        moves = self._possible_moves
        unproven = moves.origins(node) if side is self.before else moves.destinations(node)
        return list(dict.fromkeys([*self.names_on(side, node), *unproven]))

    def carried_to(self, side: Side, edges: Iterable[tuple[str, str]]) -> set[Edge]:
        """Returns the other side's edges under every name that this side has for their ends."""
        return {
            Edge(*ends)
            for source, target in edges
            for ends in product(self.names_on(side, source), self.names_on(side, target))
        }

    @cached_property
    def _moved_paths(self) -> dict[Side, dict[str, str]]:
        return {
            self.before: {move.new: move.old for move in self.moves},
            self.after: self.moved_to,
        }

    @cached_property
    def _possible_moves(self) -> PossibleMoves:
        return PossibleMoves(self.before, self.after)

    @cached_property
    def _widest(self) -> dict[Side, EdgeSet]:
        widest = {}
        for side in (self.before, self.after):
            edges = sorted(self._witnessed(side))
            absent = (t for _, t in edges if t not in side.graph.files and not is_external(t))
            widest[side] = side.possible.widened(edges, dict.fromkeys(absent, Wildcard.ANYTHING))
        return widest

    def _witnessed(self, side: Side) -> set[Edge]:
        """Returns the edges that the other side proves, and that this one cannot rule out."""
        edges = set(_open_on(side, self.edges))
        if self.moves:
            folded = self.carried_to(side, _open_on(side, self.folded))
            edges.update(edge for edge in folded if self._fits(side, edge))
        return edges

    def _fits(self, side: Side, edge: Edge) -> bool:
        """Tells whether an edge has, of the two paths of a moved file, only those of the side."""
        return not any(node in side.lacked and node in self._moved_paths[side] for node in edge)


def _open_on(side: Side, changes: EdgeChanges) -> Iterator[Edge]:
    is_old = side.label == "old"
    for edge in changes.undecided:
        if edge.proven_in != side.label:
            yield Edge(edge.source, edge.target)
    for line in changes.respelled:
        yield Edge(line.source, line.new if is_old else line.old)
    for line in changes.retargeted:
        # The line is unchanged, and all that this side shows is that Doxygen lost track of it.
        if is_external(line.old if is_old else line.new):
            yield Edge(line.source, line.new if is_old else line.old)


def compare(
    old: Graph,
    new: Graph,
    *,
    strip: Sequence[str] = (),
    ignore: Sequence[str] = (),
    accept_scope: bool = False,
) -> Comparison:
    """Pairs the files of two graphs, and settles which came, left and moved.

    The result is in the configuration that Doxygen saw.
    """
    ignored = Globs(ignore)
    old, new, guess = without_prefixes(old, new, strip)
    old, new, ambiguous, confused_names = pair_files(old, new)
    old, new = without_untracked(old, new), without_untracked(new, old)
    came, left = provably_lacked(old, new, ambiguous), provably_lacked(new, old, ambiguous)
    unread = {} if accept_scope else _unread(old, new, came, left)
    # Beside docs, a file's content can show that it has moved to where they would not list it.
    unmovable = {path for path, doubt in unread.items() if doubt is not Doubt.DOCS_AND_SOURCES}
    moves = find_moves(old, new, left - unmovable, came - unmovable)
    moves = [move for move in moves if move.old not in unread or move.new not in unread]
    moved = {path for move in moves for path in (move.old, move.new)}
    unread = {path: doubt for path, doubt in unread.items() if path not in moved}
    came, left = came.difference(unread), left.difference(unread)
    dropped = left | dropped_by_their_targets(old, new, ambiguous)
    collapse = None if accept_scope else find_collapse(old, new, dropped, moves, ignored)
    doubts = dict.fromkeys(ambiguous, Doubt.AMBIGUOUS_PATH)
    doubts |= dict.fromkeys(unread, Doubt.SCOPE_COLLAPSED) if collapse else unread
    lost_every_edge = collapse is not None and has_no_edges(new)
    if collapse:
        set_aside = dropped.difference(move.old for move in moves)
        doubts |= dict.fromkeys(set_aside, Doubt.SCOPE_COLLAPSED)
        left -= set_aside
    if lost_every_edge:
        unknown = {p: replace(file, coverage=Coverage.UNKNOWN) for p, file in new.files.items()}
        new = replace(new, files=unknown)

    def unplaced(graph: Graph, other: Graph, lacked: frozenset[str]) -> dict[str, Doubt]:
        paths = sorted(other.files.keys() - graph.files.keys() - lacked)
        return {path: doubts.get(path, Doubt.UNLISTED_FILE) for path in paths}

    in_old, in_new = unplaced(old, new, came), unplaced(new, old, left)
    other_macros = has_other_macros(old, new)
    before = Side(old, "old", came, in_old, in_new, confused_names, False, other_macros)
    after = Side(new, "new", left, in_new, in_old, confused_names, lost_every_edge, other_macros)
    read = ListedPair(old, new, moves)
    return Comparison(before, after, moves, ambiguous, collapse, guess, ignored, read).selecting(
        as_recorded
    )


def _unread(
    old: Graph, new: Graph, came: Collection[str], left: Collection[str]
) -> dict[str, Doubt]:
    """Returns the files of one side that the other may only have left out, with the reason."""
    by_settings = left_out(old, new, came) | left_out(new, old, left)
    by_kind = out_of_sight(old, new, came) | out_of_sight(new, old, left)
    return (
        dict.fromkeys(no_longer_named(new, left), Doubt.NO_LONGER_NAMED)
        | dict.fromkeys(by_settings, Doubt.OTHER_INPUT)
        | dict.fromkeys(by_kind, Doubt.DOCS_AND_SOURCES)
    )


class NamelessChange(NamedTuple):
    """A change in how many headers a file includes whose boxes have no name."""

    file: str
    change: int  # how many more it has; negative for fewer
    is_exact: bool  # otherwise it is at least that many


def nameless_changes(comparison: Comparison) -> Iterator[NamelessChange]:
    if comparison.collapse:
        return  # every file that left the docs has become nameless
    old, new = comparison.before.graph.files, comparison.after.graph.files
    for path in sorted(path for path, file in new.items() if file.nameless_includes):
        earlier = next(
            filter(None, map(old.get, comparison.names_on(comparison.before, path))), None
        )
        if earlier and (change := _nameless_change(earlier, new[path])):
            yield change


def _nameless_change(old: File, new: File) -> NamelessChange | None:
    if old.nameless_includes is None or new.nameless_includes is None:
        return None
    (old_least, old_most), (least, most) = old.nameless_includes, new.nameless_includes
    change = max(least - old_most, 0) or min(most - old_least, 0)
    is_exact = old_least == old_most and least == most
    return NamelessChange(new.path, change, is_exact) if change else None
