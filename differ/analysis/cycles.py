"""Which include cycles are new, have grown, or are gone."""

from msgspec import Struct

from differ.analysis.novelty import Novelty, newly_open
from differ.analysis.tangles import KnownTangles, Tangles
from differ.compare.comparison import Comparison
from differ.model.paths import is_header


class CycleChanges(Struct, frozen=True):
    """Strongly connected sets of files."""

    new: list[list[str]] = []
    grown: list[list[str]] = []
    gone: list[list[str]] = []


def compare_cycles(comparison: Comparison) -> CycleChanges:
    """Calls a cycle new only if the old side rules it out, and gone only if the new side does."""
    changes = CycleChanges()
    edges = comparison.edges.unfolded()
    if not edges.added and not edges.removed:
        return changes
    before, after = comparison.before, comparison.after
    old, new = Tangles(before.proven), Tangles(after.proven)
    new_paths = {move.old: move.new for move in comparison.moves}

    def as_now(members: list[str]) -> set[str]:
        return {new_paths.get(path, path) for path in members}

    earlier_sets = {path: members for members in map(as_now, old.members) for path in members}
    in_old = KnownTangles(comparison, before)
    gained = {new.tangle_of[j.start] for j in new.joins if in_old.novelty(j) is Novelty.NEW}
    for cycle in (new.members[number] for number in sorted(gained)):
        members = as_now(cycle)
        earlier = next((earlier_sets[p] for p in sorted(members) if p in earlier_sets), None)
        if earlier is None:
            changes.new.append(cycle)
        elif not members <= earlier:
            changes.grown.append(cycle)
    in_new = KnownTangles(comparison, after)
    lasting = {old.tangle_of[j.start] for j in old.joins if in_new.novelty(j) is not Novelty.NEW}
    for number, cycle in enumerate(old.members):
        if number not in lasting and as_now(cycle).isdisjoint(new.tangle_of):
            changes.gone.append(cycle)
    return changes


def rules_out_new_cycles(comparison: Comparison) -> bool:
    """Tells whether every edge that may lie on a cycle now did so before."""
    before, after = comparison.before, comparison.after
    in_old = KnownTangles(comparison, before)
    proven, possible = Tangles(after.proven).joins, Tangles(comparison.widest(after)).joins
    headers = filter(is_header, after.possible.wildcards)
    return (
        all(in_old.novelty(join) is Novelty.KNOWN for join in proven)
        and all(join in proven or join in in_old.possible for join in possible)
        and not any(newly_open(comparison, after, headers, before.possible.edges, False))
    )
