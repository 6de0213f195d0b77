"""What headers no longer reach. With the sides swapped, it is what they newly reach."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from differ.analysis.chains import Search, chain_between
from differ.analysis.novelty import OpenFile, newly_open
from differ.analysis.reach import reach_of
from differ.analysis.reach_gap import Cause, Pairs, ReachGap, StandIns
from differ.compare.comparison import Comparison
from differ.cpp.headers import guaranteed_by, is_standard
from differ.model.answers import Doubt
from differ.model.graph import unshadowed
from differ.model.side import EdgeSet, Side, Wildcard
from differ.paths import Edge, is_external


class Losses:
    """The `counted` nodes that the `judged` headers reach on `side`, and not on the other.

    `unread` are the other side's externals that may include anything. Each part is computed when
    it is first asked for.
    """

    def __init__(
        self,
        comparison: Comparison,
        side: Side,
        judged: Callable[[str], bool],
        counted: Callable[[str], bool],
        unread: Sequence[str] = (),
    ) -> None:
        self._comparison = comparison
        self._side = side
        self._other = comparison.other(side)
        self.is_judged = judged
        self.is_counted = counted
        self._unread = dict.fromkeys(unread, Wildcard.ANYTHING)

    @cached_property
    def gap(self) -> ReachGap:
        """The reach that `side` proves, and that the other cannot have, whatever it leaves open."""
        widest = self._comparison.widest(self._other).widened((), self._unread)
        own_files = self._side.graph.files
        nodes = (n for n in reach_of(widest).component if is_external(n) or n not in own_files)
        return ReachGap(self._side.proven, widest, StandIns(nodes), self._guarantors)

    @cached_property
    def proven(self) -> list[Cause]:
        return self.gap.causes(self._proven_pairs)

    @cached_property
    def undecided(self) -> Pairs:
        """What `side` proves, and the other neither proves nor rules out."""
        is_open = self._comparison.widest(self._other) is not self._other.proven
        if not (is_open or self._unread or self.gap.uses_stand_ins):
            return {}
        return self._unproven(self._gap_to_proven)

    @cached_property
    def possible(self) -> list[Cause]:
        """The edges behind `undecided`, and those behind losses of what `side` only may have."""
        causes = self._gap_to_proven.causes(self.undecided)
        widest = self._comparison.widest(self._side)
        if widest is not self._side.proven or self._other.unplaced:
            # What the other side names as possible too shows no change.
            gap = ReachGap(widest, EdgeSet(self._other.possible.edges), None, self._guarantors)
            causes += gap.causes(self._unproven(gap))
        return causes

    def doubts(self) -> list[Doubt]:
        """Returns why the other side cannot decide the pairs of `undecided`."""
        if not self.undecided:
            return []
        other = self._other
        edges = self._comparison.widest(other).edges
        reached = set(Search(edges, self.undecided))
        lost = {target for targets in self.undecided.values() for target in targets}
        wildcards = other.possible.wildcards
        doubts = {
            other.wildcard_doubt(path)
            for path in reached & wildcards.keys()
            if any(map(wildcards[path].covers, lost))
        }
        doubts.update(Doubt.UNREAD_FILE for _ in reached & self._unread.keys())
        for path in reached & other.graph.files.keys():
            answers = (other.answer(path, i.target) for i in other.graph.files[path].possible)
            doubts.update(answer for answer in answers if isinstance(answer, Doubt))
        undecided = self._comparison.edges.undecided
        doubts.update(edge.reason for edge in undecided if edge.source in reached)
        return sorted(doubts) or [Doubt.RESPELLED]

    def open_files(self, externals_matter: bool = True) -> list[OpenFile]:
        """Returns the files through which a header may have reached what `side` does not name."""
        if not self._side.possible.wildcards:
            return []
        widest = self._comparison.widest(self._side)
        headers = [path for path in widest.edges if self._is_judged_on_both(path)]
        here = Search(widest.edges, headers)
        there = set(Search(self._other.possible.edges, headers))
        return sorted(newly_open(self._comparison, self._side, here, there, externals_matter))

    def chain(self, cause: Cause, file: str, target: str) -> list[str]:
        """Returns how the file reaches the target on `side`, through the cause's edge."""
        source, through = cause.edge
        for extent in (self._side.proven, self._comparison.widest(self._side)):
            to_edge = chain_between(extent.edges, file, source)
            from_edge = chain_between(extent.edges, through, target)
            if to_edge and from_edge:
                break
        return to_edge + from_edge

    def example_chain(self, cause: Cause) -> tuple[str, ...]:
        return tuple(self.chain(cause, *cause.example))

    def _is_judged_on_both(self, path: str) -> bool:
        is_lacked = path in self._side.lacked or path in self._other.lacked
        return not is_lacked and self.is_judged(path)

    def kept(self, edges: Sequence[Edge]) -> set[Edge]:
        """Returns the edges whose source is proven to reach their target on the other side."""
        return set(edges).difference(self._gap_to_proven.unbridged(edges))

    @cached_property
    def _guarantors(self) -> dict[str, list[str]]:
        """For a standard header, the new side's that the standard says include it."""
        if self._other.graph.provenance.compiler:
            return _namesakes({*self._side.graph.files, *self._other.graph.files})
        nodes = reach_of(self._other.proven).component if self._side.label == "old" else ()
        return bringers_among(nodes, guaranteed_by)

    @cached_property
    def _proven_pairs(self) -> Pairs:
        return self.gap.pairs(self._is_judged_on_both, self.is_counted)

    @cached_property
    def _gap_to_proven(self) -> ReachGap:
        return ReachGap(self._side.proven, self._other.proven, None, self._guarantors)

    def _unproven(self, gap: ReachGap) -> Pairs:
        """Returns the pairs of a wider gap that are no proven loss."""
        pairs = {}
        for path, targets in gap.pairs(self._is_judged_on_both, self.is_counted).items():
            if rest := set(targets).difference(self._proven_pairs.get(path, ())):
                pairs[path] = tuple(sorted(rest))
        return pairs


def _namesakes(paths: Iterable[str]) -> dict[str, list[str]]:
    """Returns the headers of a compiler that users spell alike, and so cannot tell apart."""
    by_name: dict[str, list[str]] = {}
    for path in sorted(paths):
        by_name.setdefault(unshadowed(path), []).append(path)
    return {path: same for same in by_name.values() if same[1:] for path in same}


def bringers_among(
    nodes: Iterable[str], brings: Callable[[str], Iterable[str]]
) -> dict[str, list[str]]:
    """Returns, for each header, the standard headers among the nodes that bring it along."""
    found: dict[str, list[str]] = {}
    for node in filter(is_standard, nodes):
        for header in brings(node):
            found.setdefault(header, []).append(node)
    return found
