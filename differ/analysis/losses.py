"""What files no longer reach, and the edge to blame. With the sides swapped: what they gain."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from differ.analysis.diff import Diff
from differ.analysis.reach import Reach, blocks, marks, positions, reach_of
from differ.model.nodes import Edge, bare, is_external
from differ.model.paths import basename, share_ending
from differ.model.resolve import spelled_ending
from differ.model.side import ANY_EXTERNAL, ANYTHING, Side

Targets = tuple[str, ...]


class Cause(NamedTuple):
    """An edge that only one side has, and what each file reaches through it on that side alone."""

    edge: Edge
    files: dict[str, Targets]

    @property
    def targets(self) -> list[str]:
        distinct = {id(targets): targets for targets in self.files.values()}
        return sorted({target for targets in distinct.values() for target in targets})

    @property
    def example(self) -> tuple[str, str]:
        """One file and one of its targets, as near to the edge as they come."""
        file = self.edge.source if self.edge.source in self.files else next(iter(self.files))
        targets = self.files[file]
        return file, self.edge.target if self.edge.target in targets else targets[0]


class OneSided:
    """The reach that `has` proves and that `lacks` cannot have, whatever it leaves open."""

    def __init__(self, diff: Diff, has: Side, lacks: Side, *, proven_only: bool = False) -> None:
        self.has = reach_of(has)
        widest = lacks.proven if proven_only else diff.widest(lacks)
        self.lacks = reach_of(lacks) if widest is lacks.proven else Reach(widest)
        self.is_lenient = widest is not lacks.proven  # whether doubt has spared some pair so far
        self._other_files = lacks.graph.files
        self._has_files = has.graph.files
        self._namesakes: dict[str, list[str]] = {}
        if not proven_only:
            for node in self.lacks.component:
                if is_external(node) or node not in has.graph.files:
                    self._namesakes.setdefault(basename(bare(node)), []).append(node)
        self.cut = list(self.unbridged(list(self._missing_edges(has))))

    def _missing_edges(self, has: Side) -> Iterator[Edge]:
        other = self.lacks.adjacency
        for source, targets in has.proven.items():
            if source in self._other_files and targets != other[source]:
                kept = set(other[source])
                yield from (Edge(source, target) for target in targets if target not in kept)

    def unbridged(self, edges: Sequence[Edge]) -> Iterator[Edge]:
        """Those whose source has no other way to the target. Only they can cost anyone reach."""
        for block in blocks(sorted(edges)):
            reached = self.lacks.gather(self._lenient_marks([edge.target for edge in block]))
            yield from (e for n, e in enumerate(block) if not reached[e.source] >> n & 1)

    def _lenient_marks(self, targets: Sequence[str]) -> dict[str, int]:
        """Each target's bit, on every node of `lacks` that might be that target."""
        marked = marks(targets)
        externals = 0
        for target, bits in list(marked.items()):
            if is_external(target):
                externals |= bits
                ending = spelled_ending(bare(target))
                for node in self._namesakes.get(basename(ending), ()):
                    if node != target and share_ending(spelled_ending(bare(node)), ending):
                        self.is_lenient = True
                        marked[node] = marked.get(node, 0) | bits
        return marked | {ANYTHING: (1 << len(targets)) - 1, ANY_EXTERNAL: externals}

    def pairs(
        self, wanted: Callable[[str], bool], kept: Callable[[str], bool]
    ) -> dict[str, Targets]:
        """For each `wanted` file of both sides, the `kept` nodes that only `has` lets it reach."""
        if not self.cut:
            return {}
        above = self.has.gather({edge.source: 1 for edge in self.cut})
        files = [p for p in self._has_files if above[p] and p in self._other_files and wanted(p)]
        found: dict[str, Targets] = {}
        for block in blocks(sorted(filter(kept, self._candidates()))):
            had, has = self.has.gather(marks(block)), self.lacks.gather(self._lenient_marks(block))
            decoded: dict[int, Targets] = {}
            for path in files:
                if bits := had[path] & ~has[path]:
                    if bits not in decoded:
                        decoded[bits] = tuple(block[n] for n in positions(bits))
                    found[path] = found.get(path, ()) + decoded[bits]
            del had, has  # before the next block's are made
        return found

    def _candidates(self) -> set[str]:
        """What the sources of the cut edges lose. Nobody can lose anything else."""
        candidates: set[str] = set()
        for block in blocks(self.cut):
            behind = self.has.spread(marks(edge.target for edge in block))
            still = self.lacks.spread(marks(edge.source for edge in block))
            candidates.update(n for n in self.has.component if behind[n] & ~still[n])
        return candidates

    def causes(self, pairs: dict[str, Targets]) -> list[Cause]:
        """A cause is a cut edge whose source the file still reaches, and whose target it loses."""
        return [
            cause
            for block in blocks(self.cut if pairs else [])
            for cause in self._blame(block, pairs)
        ]

    def _blame(self, edges: Sequence[Edge], pairs: dict[str, Targets]) -> Iterable[Cause]:
        sources, targets = marks(e.source for e in edges), [e.target for e in edges]
        had_source, has_source = self.has.gather(sources), self.lacks.gather(sources)
        has_target = self.lacks.gather(self._lenient_marks(targets))
        behind = self.has.spread(marks(targets))
        # Inside a cycle every edge leads everywhere, so one that leaves it is the better cause.
        component = self.has.component
        outward = sum(1 << n for n, (s, t) in enumerate(edges) if component[s] != component[t])
        causes = [Cause(edge, {}) for edge in edges]
        shares: dict[tuple[Targets, int], list[tuple[int, Targets]]] = {}
        for path in sorted(pairs):
            lost, blamed = key = (
                pairs[path],
                had_source[path] & has_source[path] & ~has_target[path],
            )
            if key not in shares:
                by_edge: dict[int, list[str]] = {}
                for target in lost:
                    leading = behind[target] & blamed
                    for number in positions(leading & outward or leading):
                        by_edge.setdefault(number, []).append(target)
                shares[key] = [(number, tuple(share)) for number, share in by_edge.items()]
            for number, share in shares[key]:
                causes[number].files[path] = share
        return (cause for cause in causes if cause.files)
