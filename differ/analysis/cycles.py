"""Which include cycles are new, have grown, or are gone."""

from collections.abc import Sequence

from differ.analysis.reach import Reach, reach_of
from differ.compare.changes import CycleChanges, EdgeChanges, Move
from differ.model.side import Side


def compare_cycles(
    before: Side, after: Side, folded: EdgeChanges, moves: Sequence[Move]
) -> CycleChanges:
    """A cycle is new only through an edge that the old side rules out, and gone likewise."""
    edges = folded.unfolded()
    changes = CycleChanges()
    if not edges.added and not edges.removed:
        return changes
    paths = {move.old: move.new for move in moves}
    old_cycles = [(c, {paths.get(path, path) for path in c}) for c in reach_of(before).cycles()]
    old_cycle_of = {path: members for _, members in old_cycles for path in members}
    component = reach_of(after).component
    gained = {component[s] for s, t in edges.added if component[s] == component[t]}
    new_cycles = reach_of(after).cycles()
    for cycle in new_cycles:
        members = {paths.get(path, path) for path in cycle}
        earlier = next((old_cycle_of[path] for path in members if path in old_cycle_of), None)
        if component[cycle[0]] in gained and not (earlier and members <= earlier):
            (changes.grown if earlier else changes.new).append(cycle)
    still_cyclic = {path for cycle in new_cycles for path in cycle}
    removed: set[tuple[str, str]] = set(edges.removed)
    for cycle, members in old_cycles:
        if members.isdisjoint(still_cyclic) and _is_broken(cycle, before, paths, removed):
            changes.gone.append(cycle)
    return changes


def _is_broken(
    cycle: list[str], before: Side, paths: dict[str, str], removed: set[tuple[str, str]]
) -> bool:
    def remains(source: str, target: str) -> bool:
        source = paths.get(source, source)
        return removed.isdisjoint([(source, target), (source, paths.get(target, target))])

    remaining = {path: [t for t in before.proven[path] if remains(path, t)] for path in cycle}
    return not Reach(remaining).cycles()
