"""A drawing whose boxes are matched to files, and what its order proves by itself.

Doxygen numbers boxes depth-first, in include order. Graphviz writes the root, then the root's
children by number, then for each further box, by number, its children that are not yet written.
"""

from collections import Counter
from itertools import pairwise

from differ.doxygen.catalog import Catalog
from differ.doxygen.deduce.drawing import Box, Drawing

# With no root box to measure from: the second row of a map always starts lower than this.
_SECOND_ROW = 130


class MatchedDrawing:
    """A drawing with the file of each box, or None for a box that is nameless."""

    def __init__(self, owner: str, backward: bool, drawing: Drawing, catalog: Catalog) -> None:
        self.owner = owner  # the path of the root's file
        self.backward = backward  # it shows the includers
        self.drawing = drawing
        self.boxes = drawing.boxes
        files = [None if box.is_foreign else catalog.path_of(box.link) for box in self.boxes]
        uses = Counter([owner, *files])
        # A file has one box. Two that link to one page are files whose names collided.
        self.files = [file if uses[file] == 1 else None for file in files]
        self.collided = {file for file in files if file and uses[file] > 1}
        self.is_numbered = all(box.number is not None for box in self.boxes)
        # The two oldest dialects have neither numbers nor a root, and their order means nothing.
        self.is_ordered = self.is_numbered or drawing.root is not None
        self.has_rows = self.is_ordered and self._runs_downward()
        self.min_direct, self.max_direct = self._direct_bounds()

    def _runs_downward(self) -> bool:
        root = self.drawing.root
        if any(box.rect is None for box in self.boxes):
            return False
        return root is None or all(self.is_above(root, box) for box in self.boxes)

    @staticmethod
    def is_above(one: Box, other: Box) -> bool:
        return one.rect is not None and other.rect is not None and one.rect.bottom < other.rect.top

    def _direct_bounds(self) -> tuple[int, int]:
        """Returns the least and the greatest `n` for which the first `n` boxes may be direct."""
        boxes = self.boxes
        direct = self.drawing.direct
        if direct is not None:
            return direct, direct
        if not self.is_ordered or not boxes or self.drawing.edges is not None:
            return 0, len(boxes)
        numbers = [box.number or 0 for box in boxes]
        descents = (n for n, (a, b) in enumerate(pairwise(numbers), 1) if b < a)
        max_direct = next(descents, len(boxes))
        return max((n + 1 for n in self._first_row() if n < max_direct), default=1), max_direct

    def _first_row(self) -> list[int]:
        """Returns the positions in the top row. Only the root can lead to those boxes."""
        if not self.has_rows:
            return []
        rects = [box.rect for box in self.boxes if box.rect]
        edge = min(rect.bottom for rect in rects) if self.drawing.root else _SECOND_ROW
        return [position for position, rect in enumerate(rects) if rect.top < edge]

    def stated_edges(self) -> list[tuple[str | None, str | None]]:
        """Returns the edges of a drawing that states them, away from the root."""
        files = {box.number: file for box, file in zip(self.boxes, self.files, strict=True)}
        files[self.drawing.root.number if self.drawing.root else 1] = self.owner
        return [(files.get(start), files.get(end)) for start, end in self.drawing.edges or ()]

    def root_neighbours(self) -> tuple[set[str], set[str], bool]:
        """Returns the root's proven and its possible neighbours, and if one may be nameless."""
        if self.drawing.edges is not None:
            ends = [end for start, end in self.stated_edges() if start == self.owner]
            named = {end for end in ends if end}
            return named, named | self.collided, None in ends
        proven = {file for file in self.files[: self.min_direct] if file}
        # Including itself gives a file no further box, so it stays possible.
        allowed = {
            self.owner,
            *self.collided,
            *(file for file in self.files[: self.max_direct] if file),
        }
        return proven, allowed, self.drawing.root is None or None in self.files[: self.max_direct]
