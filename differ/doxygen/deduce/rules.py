"""The rules that settle edges far from a map's root. docs/maps.md has each by its name.

An *edge* here leads away from the root, whichever way the includes go. Each rule is a function of
one map and of what is known of its boxes, so that its result can be kept.
"""

from bisect import bisect_left
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, count
from operator import and_, or_
from typing import NamedTuple

from differ.doxygen.deduce.drawing import Drawing
from differ.doxygen.deduce.facts import ContradictionError


class Order:
    """A map's boxes by row and by number, which no fact changes.

    A box's *rank* is its place by number; the root's is 0.
    """

    def __init__(self, drawing: Drawing, has_rows: bool, root: int, bits: list[int]) -> None:
        """Takes each box's bit, in the order in which the boxes are written."""
        self.bits = bits
        self.from_the_top = [root]
        self.boxes_above: list[int] = []  # how many of those, but for the root
        self.by_rank = [root]
        self.ranks: list[int] = []
        positions = range(len(bits))
        if has_rows and drawing.tops and drawing.bottoms:
            bottoms = list(drawing.bottoms)
            self.from_the_top += map(bits.__getitem__, sorted(positions, key=bottoms.__getitem__))
            self.boxes_above += map(partial(bisect_left, sorted(bottoms)), drawing.tops)
        if numbers := list(drawing.numbers or ()):
            self.by_rank += map(bits.__getitem__, sorted(positions, key=numbers.__getitem__))
            self.ranks += map(partial(bisect_left, [0, *sorted(numbers)]), numbers)


class Boxes(NamedTuple):
    """What is known of a map's boxes, each list in the order in which they are written."""

    named: int  # the boxes that are files, with the root
    sources: list[int]  # the boxes that may lead to it
    proven: list[int]  # those that do
    open: set[int]  # the positions at which something is still to be learned


class Inference(NamedTuple):
    """Boxes that do, or do not, lead to the box at a position."""

    position: int
    sources: int
    exists: bool


def only_source_above(order: Order, boxes: Boxes) -> Iterator[Inference]:
    """Every box has a source above it. If only one box can be that, its edge is proven."""
    candidates = boxes.sources
    if order.boxes_above:
        rows = list(accumulate(order.from_the_top, or_))
        candidates = list(map(and_, candidates, map(rows.__getitem__, order.boxes_above)))
    if not all(candidates):
        raise ContradictionError
    for position in boxes.open:
        source = candidates[position]
        if not source & boxes.proven[position] and source.bit_count() == 1:
            yield Inference(position, source, True)


class Writers:
    """A box's *writer* is the lowest-numbered box that leads to it, and has a lower number itself.

    Writers never fall along the file, and they rise wherever the numbers drop.
    """

    def __init__(self, order: Order, boxes: Boxes) -> None:
        self._boxes = boxes
        self._ranks = order.ranks
        self._bit_at = order.by_rank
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

    def no_source_before_the_writer(self) -> Iterator[Inference]:
        """A box that leads to another would have written it, unless a lower one had."""
        boxes = self._boxes
        too_low = list(map(self._below.__getitem__, self._lowest))
        if any(map(and_, boxes.proven, too_low)):
            raise ContradictionError
        for position in boxes.open:
            if barred := boxes.sources[position] & too_low[position] & boxes.named:
                yield Inference(position, barred, False)

    def only_possible_writer(self) -> Iterator[Inference]:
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
                yield Inference(position, bit_at[writer], True)


def inferences(order: Order, boxes: Boxes) -> list[Inference]:
    """Returns what all the rules make of a map."""
    found = list(only_source_above(order, boxes))
    if order.ranks:
        writers = Writers(order, boxes)
        found += [*writers.no_source_before_the_writer(), *writers.only_possible_writer()]
    return found
