"""Who reaches whom, for many nodes at once: bit sets that flow along the condensation.

networkx answers the same questions, and is the oracle in the tests. It takes longer to import
than a whole diff may take, and its graphs need too much memory for a million edges.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress
from typing import TypeVar
from weakref import WeakKeyDictionary

from differ.analysis.chains import Search
from differ.model.side import EdgeSet
from differ.paths import Adjacency

Item = TypeVar("Item")

BLOCK = 16_384  # bits that flow at once, which bounds the memory for each node
_SPARSE = 16  # with fewer than one bit set in so many, it is faster to look for each


def blocks(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    return (items[start : start + BLOCK] for start in range(0, len(items), BLOCK))


def marks(nodes: Iterable[str]) -> dict[str, int]:
    """Puts bit `n` on the `n`th node. A node that comes twice gets both bits."""
    marked: dict[str, int] = {}
    for position, node in enumerate(nodes):
        marked[node] = marked.get(node, 0) | 1 << position
    return marked


def positions(bits: int) -> list[int]:
    """Returns the positions of the bits that are set."""
    if bits.bit_count() == 1:  # the usual case, which needs no digits
        return [bits.bit_length() - 1]
    digits = f"{bits:b}"[::-1]
    found = []
    position = digits.find("1")
    while position >= 0:
        found.append(position)
        position = digits.find("1", position + 1)
    return found


def selected(items: Sequence[Item], bits: int) -> tuple[Item, ...]:
    """Returns the items whose bits are set."""
    if bits.bit_count() * _SPARSE < bits.bit_length():
        return tuple(items[position] for position in positions(bits))
    return tuple(compress(items, f"{bits:b}"[::-1].encode().replace(b"0", b"\0")))


def strong_components(adjacency: Adjacency) -> list[list[str]]:
    """Runs Tarjan's algorithm without recursion. Each set comes after all that it reaches."""
    done = len(adjacency) + sum(map(len, adjacency.values())) + 1  # above every index
    low: dict[str, int] = {}
    pending: list[str] = []
    components: list[list[str]] = []
    for root in adjacency:
        if root in low:
            continue
        low[root] = len(low)
        trail = [(root, iter(adjacency[root]), low[root], len(pending))]
        pending.append(root)
        while trail:
            node, targets, index, height = trail[-1]
            for target in targets:
                reached = low.get(target)
                if reached is None:
                    low[target] = len(low)
                    trail.append(
                        (target, iter(adjacency.get(target, ())), low[target], len(pending))
                    )
                    pending.append(target)
                    break
                if reached != done and reached < low[node]:
                    low[node] = reached
            else:
                trail.pop()
                if low[node] == index:
                    components.append(pending[height:])
                    del pending[height:]
                    for member in components[-1]:
                        low[member] = done
                elif low[node] < low[trail[-1][0]]:
                    low[trail[-1][0]] = low[node]
    return components


class Bits:
    """The bits that flowed to each node."""

    def __init__(self, component: dict[str, int], values: list[int], own: dict[str, int]) -> None:
        self._component = component
        self._values = values
        self._own = own

    def __getitem__(self, node: str) -> int:
        number = self._component.get(node)
        return self._own.get(node, 0) if number is None else self._values[number]

    def has(self, position: int, node: str) -> bool:
        return self[node] >> position & 1 == 1

    def having(self, position: int) -> Callable[[str], bool]:
        """Is `has` for one position, and a third of its cost."""
        component, values, own, bit = self._component, self._values, self._own, 1 << position
        return lambda n: (values[component[n]] if n in component else own.get(n, 0)) & bit != 0


class Reach:
    """Reach in one graph. Every node reaches itself."""

    def __init__(self, adjacency: Adjacency) -> None:
        self.adjacency = adjacency
        self.members = strong_components(adjacency)

    @cached_property
    def component(self) -> dict[str, int]:
        return {node: number for number, nodes in enumerate(self.members) for node in nodes}

    def cycles(self) -> list[list[str]]:
        """Returns the strongly connected sets that hold an edge."""
        sets = (m for m in self.members if len(m) > 1 or m[0] in self.adjacency.get(m[0], ()))
        return sorted(map(sorted, sets))

    def gather(self, marked: dict[str, int], cuts: Mapping[tuple[str, str], int] = {}) -> Bits:
        """Returns, for each node, the marks of the nodes that it reaches.

        `cuts` has, for an edge that alone joins two components, the bits that do not cross it.
        """
        steps = {(target, source): bits for (source, target), bits in cuts.items()}
        return self._flow(marked, range(len(self.members)), self._predecessors, steps)

    def spread(self, marked: dict[str, int], cuts: Mapping[tuple[str, str], int] = {}) -> Bits:
        """Returns, for each node, the marks of the nodes that reach it."""
        return self._flow(marked, range(len(self.members) - 1, -1, -1), self._successors, cuts)

    def _flow(
        self,
        marked: dict[str, int],
        order: range,
        onward: Sequence[Iterable[int]],
        cuts: Mapping[tuple[str, str], int],
    ) -> Bits:
        component = self.component
        values = [0] * len(self.members)
        for node, bits in marked.items():
            if node in component:
                values[component[node]] |= bits
        stopped: dict[int, dict[int, int]] = {}
        for (start, end), bits in cuts.items():
            stopped.setdefault(component[start], {})[component[end]] = bits
        for number in order:
            if not (bits := values[number]):
                continue
            if number in stopped:
                for other in onward[number]:
                    values[other] |= bits & ~stopped[number].get(other, 0)
            else:
                for other in onward[number]:
                    values[other] = values[other] | bits if values[other] else bits
        return Bits(component, values, marked)

    @cached_property
    def _successors(self) -> list[list[int]]:
        component = self.component
        targets = self.adjacency.get
        return [
            [component[target] for target in targets(nodes[0], ())]
            if len(nodes) == 1
            else list({component[target] for node in nodes for target in targets(node, ())})
            for nodes in self.members
        ]

    @cached_property
    def _predecessors(self) -> list[list[int]]:
        predecessors: list[list[int]] = [[] for _ in self.members]
        for number, successors in enumerate(self._successors):
            for successor in successors:
                predecessors[successor].append(number)
        return predecessors

    def chains(self, pairs: Sequence[tuple[str, str]]) -> Iterator[list[str] | None]:
        """Yields each pair's shortest chain. The search enters only nodes that lead there."""
        for block in blocks(pairs):
            leading = self.gather(marks(target for _, target in block))
            wanted: dict[str, dict[str, int]] = {}
            for position, (source, target) in enumerate(block):
                if leading.has(position, source):
                    wanted.setdefault(source, {})[target] = position
            found = {s: self._chains_from(s, targets, leading) for s, targets in wanted.items()}
            yield from (found.get(source, {}).get(target) for source, target in block)

    def _chains_from(
        self, source: str, targets: Mapping[str, int], leading: Bits
    ) -> dict[str, list[str]]:
        """Searches once for all of a source's targets, each of which has a bit in `leading`."""
        bits = sum(1 << position for position in targets.values())
        search = Search(self.adjacency, [source], lambda node: bool(leading[node] & bits))
        chains: dict[str, list[str]] = {}
        for node in search:
            for target in self.adjacency.get(node, ()):
                if target in targets and target not in chains:
                    chains[target] = [*search.chain_to(node), target]
            if len(chains) == len(targets):
                break
        return chains


_reaches: WeakKeyDictionary[EdgeSet, Reach] = WeakKeyDictionary()


def reach_of(extent: EdgeSet) -> Reach:
    """Returns the reach along an extent's named edges, which all who ask then share."""
    if extent not in _reaches:
        _reaches[extent] = Reach(extent.edges)
    return _reaches[extent]


def reach_sizes(reach: Reach, sources: Sequence[str]) -> dict[str, int]:
    """Returns how many other files and externals each source reaches."""
    sizes = dict.fromkeys(sources, -1)
    below = reach.spread(dict.fromkeys(sources, 1))
    for block in blocks([node for node in reach.component if below[node]]):
        reached = reach.gather(marks(block))
        for source in sizes:
            sizes[source] += reached[source].bit_count()
        del reached  # before the next block's bits are made
    return sizes
