"""Compares the includes of paired files. Each difference gets one of three answers."""

from collections.abc import Iterable, Sequence
from typing import Literal

from differ.compare.changes import EdgeChanges, Move, Retarget, Undecided
from differ.compare.pairing import Names
from differ.model.carriers import Carrier
from differ.model.graph import Coverage, File, Include
from differ.model.nodes import Edge, bare, is_external
from differ.model.paths import basename, share_ending
from differ.model.rename import rename_file
from differ.model.resolve import spelled_ending
from differ.model.side import Side


def compare_edges(before: Side, after: Side, confused: Names) -> EdgeChanges:
    old, new = before.graph.files, after.graph.files
    comparison = _Comparison(before, after, confused)
    for path in old.keys() | new.keys():
        comparison.add(path, old.get(path), new.get(path))
    return comparison.result()


def fold_moves(
    before: Side, after: Side, real: EdgeChanges, moves: Sequence[Move], confused: Names
) -> EdgeChanges:
    """The changes that remain when each moved file is given its new path."""
    if not moves:
        return real
    old, new = before.graph.files, after.graph.files
    paths = {move.old: move.new for move in moves}
    forwarders = {move.old for move in moves if move.forwarder}
    origins = {move.new: move.old for move in moves}
    changed: Iterable[Edge | Undecided | Retarget] = (
        *real.added, *real.removed, *real.undecided, *real.retargeted, *real.respelled,
    )  # fmt: skip
    comparison = _Comparison(before, after, confused)
    for path in {paths.get(change.source, change.source) for change in changed}:
        old_file, new_file = old.get(origins.get(path, path)), new.get(path)
        if old_file is not None:
            kept = forwarders.intersection(i.target for i in new_file.includes) if new_file else ()
            moved = (i.target for i in old_file.includes + old_file.possible if i.target in paths)
            old_file = rename_file(old_file, {t: paths[t] for t in moved if t not in kept})
        comparison.add(path, old_file, new_file)
    return comparison.result()


class _Comparison:
    def __init__(self, before: Side, after: Side, confused: Names) -> None:
        self.before, self.after, self.confused = before, after, confused
        self.changes = EdgeChanges()

    def result(self) -> EdgeChanges:
        found = self.changes
        for changes in (found.added, found.removed, found.undecided, found.retargeted):
            changes.sort()
        return found

    def add(self, path: str, old: File | None, new: File | None) -> None:
        if old is not None and new is not None and old.includes == new.includes:
            return
        gone, came = _unmatched(old, new), _unmatched(new, old)
        if old is not None and new is not None:
            self._pair_unchanged_lines(path, old, new, gone, came)
        rivals_new, rivals_old = (
            [*came, *(new.possible if new else ())],
            [*gone, *(old.possible if old else ())],
        )
        if old is not None:
            for include in gone:
                reason = self.after.doubt(new, old, include)
                self._record(path, include, "old", reason or self._namesake(include, rivals_new))
        if new is not None:
            for include in came:
                reason = self.before.doubt(old, new, include)
                self._record(path, include, "new", reason or self._namesake(include, rivals_old))

    def _record(
        self, path: str, include: Include, proven_in: Literal["old", "new"], doubt: str | None
    ) -> None:
        if self.confused and (include.target in self.confused or self._is_mixed_up(path)):
            doubt = "Doxygen gave two files one name; CASE_SENSE_NAMES = YES would decide it"
        if doubt:
            self.changes.undecided.append(Undecided(path, include.target, proven_in, doubt))
        else:
            changes = self.changes.removed if proven_in == "old" else self.changes.added
            changes.append(Edge(path, include.target))

    def _pair_unchanged_lines(
        self, path: str, old: File, new: File, gone: list[Include], came: list[Include]
    ) -> None:
        """Takes the lines that are spelled alike on both sides out of `gone` and `came`."""
        # A listing's links are unreliable, so a different target there proves nothing.
        is_guesswork = Carrier.LISTINGS in (old.carrier, new.carrier)
        by_spelling = {include.spelling: include for include in came if include.spelling}
        for include in [i for i in gone if i.spelling in by_spelling]:
            other = by_spelling.pop(include.spelling or "", None)
            if other is None:
                continue
            gone.remove(include)
            came.remove(other)
            line = Retarget(path, include.spelling or "", include.target, other.target)
            is_unseen = self._is_unplaced(include.target) or self._is_unplaced(other.target)
            lines = self.changes.respelled if is_guesswork or is_unseen else self.changes.retargeted
            lines.append(line)

    def _is_mixed_up(self, path: str) -> bool:
        files = (side.graph.files.get(path) for side in (self.before, self.after))
        return path in self.confused and not all(
            f and f.coverage is Coverage.COMPLETE for f in files
        )

    def _is_unplaced(self, node: str) -> bool:
        return (
            node in self.confused or self.before.cannot_place(node) or self.after.cannot_place(node)
        )

    def _namesake(self, include: Include, rivals: Sequence[Include]) -> str | None:
        """Doubt that arises when the other side may have the same line under another name."""
        name = basename(bare(include.target))
        for rival in rivals:
            if include.spelling and include.spelling == rival.spelling:
                return "the other side may have the same line; XML on both sides would decide it"
            if basename(bare(rival.target)) != name or (include.spelling and rival.spelling):
                continue
            targets = include.target, rival.target
            is_vague = any(is_external(node) or self._is_unplaced(node) for node in targets)
            if is_vague and share_ending(*(spelled_ending(bare(node)) for node in targets)):
                return f"it may be the other side's {rival.target}; whole paths would decide it"
        return None


def _unmatched(file: File | None, other: File | None) -> list[Include]:
    if file is None:
        return []
    targets = {include.target for include in other.includes} if other else set()
    return [include for include in file.includes if include.target not in targets]
