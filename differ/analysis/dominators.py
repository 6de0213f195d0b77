"""Which edges every chain from one root must take, and what lies behind each.

It is the algorithm of Cooper, Harvey and Kennedy. networkx is the oracle in the tests.
"""

from collections.abc import Sequence
from typing import NamedTuple


class DominatorTree(NamedTuple):
    """The nodes that a root reaches, each before its dominator. The root is the last.

    The other lists go by the place in `nodes`, and hold such places.
    """

    nodes: list[int]
    parents: list[int]
    is_cut_off: list[bool]  # if the edge from its parent went


def dominator_tree(successors: Sequence[Sequence[int]], root: int) -> DominatorTree:
    places = _postorder(successors, root)
    nodes = list(places)
    targets = [[places[target] for target in successors[node]] for node in nodes]
    top = len(nodes) - 1
    parents = [-1] * top + [top]
    ways = [0] * len(nodes)
    backward = [
        (s, t) for s, own in enumerate(targets) if own and max(own) >= s for t in own if t >= s
    ]
    while _narrow(parents, targets) and backward:
        pass
    for own in targets:
        for target in own:
            ways[target] += 1
    for source, target in backward:
        above = source
        while above < target:
            above = parents[above]
        ways[target] -= above == target  # what comes back from behind a node is no way to it
    return DominatorTree(nodes, parents, [number == 1 for number in ways[:top]] + [False])


def _narrow(parents: list[int], targets: list[list[int]]) -> bool:
    """Moves each node's parent up to what all its includers share. Tells whether any moved."""
    before = parents.copy()
    for source in range(len(parents) - 1, -1, -1):
        for target in targets[source]:
            one, other = source, parents[target]
            while one != other >= 0:
                if one < other:
                    one = parents[one]
                else:
                    other = parents[other]
            parents[target] = one
    return parents != before


def _postorder(successors: Sequence[Sequence[int]], root: int) -> dict[int, int]:
    places: dict[int, int] = {}
    seen = {root}
    trail = [(root, iter(successors[root]))]
    while trail:
        for target in trail[-1][1]:
            if target not in seen:
                seen.add(target)
                if successors[target]:
                    trail.append((target, iter(successors[target])))
                    break
                places[target] = len(places)
        else:
            places[trail.pop()[0]] = len(places)
    return places
