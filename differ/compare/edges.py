"""Compares the includes of paired files. Each difference gets one of three answers."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from differ.compare.changes import ConditionChange, EdgeChanges, Move, Retarget, Undecided
from differ.cpp.conditions import are_equivalent
from differ.model.answers import Doubt
from differ.model.graph import File, Include
from differ.model.rename import rename_file
from differ.model.side import LinesByName, Side, SideLabel, Witness
from differ.paths import Edge


def compare_edges(before: Side, after: Side, paths: Iterable[str]) -> EdgeChanges:
    """Returns what changed in the includes of the files at those paths."""
    changes = EdgeChanges()
    for path in paths:
        old, new = before.graph.files.get(path), after.graph.files.get(path)
        if old and new and old.includes == new.includes:
            continue
        gone, came = _unmatched(old, new), _unmatched(new, old)
        if old and new:
            changes.conditions.extend(_changed_conditions(path, old, new))
            shows_source = any(file.carrier.traits.shows_source_text for file in (old, new))
            shows_source |= old.carrier.traits.is_plain != new.carrier.traits.is_plain
            for line in _take_unchanged_lines(path, gone, came):
                if rival := _rival(old, new, line):
                    changes.undecided.append(Undecided(path, *rival, Doubt.SEVERAL_FILES))
                    continue
                # Where a link is unreliable, a different target proves nothing.
                is_unsure = shows_source or after.is_vague(line.old) or after.is_vague(line.new)
                is_unsure |= _changed_branch(old, new, line)
                (changes.respelled if is_unsure else changes.retargeted).append(line)
        if old:
            _ask(after, path, _witnesses(old, gone, came), changes)
        if new:
            _ask(before, path, _witnesses(new, came, gone), changes)
    for found in (changes.added, changes.removed, changes.undecided, changes.retargeted):
        found.sort()
    changes.respelled.sort()
    changes.conditions.sort(key=lambda line: line[:2])
    return changes


def fold_moves(before: Side, after: Side, real: EdgeChanges, moves: Sequence[Move]) -> EdgeChanges:
    """Returns the changes that remain when each moved file is given its new path."""
    if not moves:
        return real
    new_paths = {move.old: move.new for move in moves}
    old_paths = {move.new: move.old for move in moves}
    paths = {new_paths.get(path, path) for path in real.sources}
    files = dict(before.graph.files)
    for path in paths:
        if old := before.graph.files.get(old_paths.get(path, path)):
            new = after.graph.files.get(path)
            # An include of a forwarder that is still there has not followed the move.
            targets = (include.target for include in old.includes + old.possible)
            followed = (t for t in targets if t in new_paths and not (new and new.include(t)))
            files[path] = replace(rename_file(old, {t: new_paths[t] for t in followed}), path=path)
    return compare_edges(replace(before, graph=replace(before.graph, files=files)), after, paths)


def _changed_conditions(path: str, old: File, new: File) -> Iterator[ConditionChange]:
    if not old.has_listing or not new.has_listing:
        return
    spelled = {line.spelling: line for line in old.includes if line.spelling}
    for line in new.includes:
        earlier = old.include(line.target) or spelled.get(line.spelling or "")
        if earlier and not are_equivalent(earlier.when, line.when):
            yield ConditionChange(path, line.target, earlier.when, line.when)


def _changed_branch(old: File, new: File, line: Retarget) -> bool:
    """Tells whether Doxygen may have resolved a line on one side, and differ on the other."""
    before, after = old.include(line.old), new.include(line.new)
    is_listed = old.has_listing and new.has_listing
    return bool(is_listed and before and after and before.when != after.when)


def _rival(old: File, new: File, line: Retarget) -> tuple[str, SideLabel] | None:
    """Returns the file that a line of plain sources names on one side, and may on the other."""
    if old.carrier.traits.is_plain and new.carrier.traits.is_plain:
        if any(each.target == line.old for each in new.possible):
            return line.old, "old"
        if any(each.target == line.new for each in old.possible):
            return line.new, "new"
    return None


def _unmatched(file: File | None, other: File | None) -> list[Include]:
    if file is None:
        return []
    targets = {include.target for include in other.includes} if other else set()
    return [include for include in file.includes if include.target not in targets]


def _take_unchanged_lines(path: str, gone: list[Include], came: list[Include]) -> list[Retarget]:
    """Takes the lines that are spelled alike on both sides out of `gone` and `came`."""
    by_spelling = {include.spelling: include for include in came}
    lines = []
    taken: set[Include] = set()
    for old in gone:
        if old.spelling and (new := by_spelling.pop(old.spelling, None)):
            taken.update((old, new))
            lines.append(Retarget(path, old.spelling, old.target, new.target))
    for includes in (gone, came) if taken else ():
        includes[:] = [include for include in includes if include not in taken]
    return lines


def _witnesses(file: File, includes: list[Include], unmatched: list[Include]) -> Iterator[Witness]:
    """Gives each include only the unmatched lines that have a name in common with it.

    No other can be the same line, and an umbrella header has thousands.
    """
    namesakes = LinesByName(unmatched if includes else ())
    return (Witness(file, include, namesakes.of(include)) for include in includes)


def _ask(side: Side, path: str, witnesses: Iterable[Witness], changes: EdgeChanges) -> None:
    """Notes what a side says of the edges that only the other side proves."""
    is_old = side.label == "old"
    for witness in witnesses:
        edge = Edge(path, witness.include.target)
        answer = side.answer(*edge, witness)
        if isinstance(answer, Doubt):
            changes.undecided.append(Undecided(*edge, "new" if is_old else "old", answer))
        else:
            (changes.added if is_old else changes.removed).append(edge)
