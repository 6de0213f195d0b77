"""The rules that settle edges far from a map's root. docs/maps.md has each by its name.

An *edge* here leads away from the root, whichever way the includes go. Each rule is a function of
one map and of what is known of its boxes, so that its result can be kept.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, count
from operator import and_, or_
from typing import NamedTuple

from differ.doxygen.deduce.drawing import Drawing
from differ.doxygen.deduce.facts import ContradictionError


class Boxes(NamedTuple):
    """What is known of a map's boxes, each list in the order in which they are written."""

    root: int  # its bit
    bits: list[int]  # each box's own
    sources: list[int]  # the boxes that may lead to it
    proven: list[int]  # those that do
    open: set[int]  # the positions at which something is still to be learned


class Finding(NamedTuple):
    """Boxes that do, or do not, lead to the box at a position."""

    position: int
    sources: int
    exists: bool


def only_source_above(drawing: Drawing, has_rows: bool, boxes: Boxes) -> Iterator[Finding]:
    """Every box has a source above it. If only one box can be that, its edge is proven."""
    candidates = boxes.sources
    if has_rows and drawing.tops and drawing.bottoms:
        from_the_top = sorted(range(len(boxes.bits)), key=drawing.bottoms.__getitem__)
        rows = list(accumulate(map(boxes.bits.__getitem__, from_the_top), or_, initial=boxes.root))
        counts = map(partial(bisect_left, sorted(drawing.bottoms)), drawing.tops)
        candidates = list(map(and_, candidates, map(rows.__getitem__, counts)))
    if not all(candidates):
        raise ContradictionError
    for position in boxes.open:
        source = candidates[position]
        if source.bit_count() == 1 and not source & boxes.proven[position]:
            yield Finding(position, source, True)


class Writers:
    """A box's *writer* is the lowest-numbered box that leads to it, and has a lower number itself.

    Writers never fall along the file, and they rise wherever the numbers drop. A box's *rank* is
    its place by number; the root's is 0.
    """

    def __init__(self, numbers: Sequence[int], boxes: Boxes) -> None:
        self._boxes = boxes
        self._numbers = numbers
        by_number = sorted(range(len(numbers)), key=numbers.__getitem__)
        self._ranks = list(map(partial(bisect_left, [0, *sorted(numbers)]), numbers))
        self._bit_at = [boxes.root, *map(boxes.bits.__getitem__, by_number)]
        self._below = list(accumulate(self._bit_at, or_, initial=0))  # the boxes under each rank
        self._lowest = self._lowest_writers()

    def _lowest_writers(self) -> list[int]:
        bit_at = self._bit_at
        lowest = []
        writer = before = 0
        for rank, sources in zip(self._ranks, self._boxes.sources, strict=True):
            writer += rank < before
            while writer < rank and not sources & bit_at[writer]:
                writer += 1
            if writer >= rank:
                raise ContradictionError
            lowest.append(writer)
            before = rank
        return lowest

    def no_source_before_the_writer(self) -> Iterator[Finding]:
        """A box that leads to another would have written it, unless a lower one had."""
        boxes = self._boxes
        too_low = list(map(self._below.__getitem__, self._lowest))
        if any(map(and_, boxes.proven, too_low)):
            raise ContradictionError
        for position in boxes.open:
            if barred := boxes.sources[position] & too_low[position]:
                yield Finding(position, barred, False)

    def only_possible_writer(self) -> Iterator[Finding]:
        """The boxes after one bound its writer from above. If one is left, its edge is proven."""
        boxes, bit_at, below = self._boxes, self._bit_at, self._below
        backwards = zip(
            count(len(self._ranks) - 1, -1),
            *map(reversed, (self._ranks, self._lowest, boxes.sources, boxes.proven)),
        )
        writer = after = len(bit_at)
        for position, rank, lowest, sources, proven in backwards:
            writer -= after < rank
            after = rank
            if writer >= rank:
                writer = rank - 1
            while writer > lowest and (not sources & bit_at[writer] or proven & below[writer]):
                writer -= 1
            if writer < lowest:
                raise ContradictionError
            if writer == lowest and not proven & bit_at[writer] and position in boxes.open:
                yield Finding(position, bit_at[writer], True)


def findings(drawing: Drawing, has_rows: bool, boxes: Boxes) -> list[Finding]:
    """Returns what all the rules make of a map."""
    found = list(only_source_above(drawing, has_rows, boxes))
    if drawing.numbers is not None:
        writers = Writers(drawing.numbers, boxes)
        found += [*writers.no_source_before_the_writer(), *writers.only_possible_writer()]
    return found
