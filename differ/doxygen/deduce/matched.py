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
    def __init__(self, owner: str, backward: bool, drawing: Drawing, catalog: Catalog) -> None:
        self.owner, self.backward, self.drawing = owner, backward, drawing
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
        self.sure, self.most = self._bounds()

    def _runs_downward(self) -> bool:
        root = self.drawing.root
        if any(box.rect is None for box in self.boxes):
            return False
        return root is None or all(self.is_above(root, box) for box in self.boxes)

    @staticmethod
    def is_above(one: Box, other: Box) -> bool:
        return one.rect is not None and other.rect is not None and one.rect.bottom < other.rect.top

    def _bounds(self) -> tuple[int, int]:
        """The root's children are the first `n` boxes, for some `n` between these two."""
        boxes, direct = self.boxes, self.drawing.direct
        if direct is not None:
            return direct, direct
        if not self.is_ordered or not boxes or self.drawing.edges is not None:
            return 0, len(boxes)
        numbers = [box.number or 0 for box in boxes]
        descents = (n for n, (a, b) in enumerate(pairwise(numbers), 1) if b < a)
        most = next(descents, len(boxes))
        return max((n + 1 for n in self._first_row() if n < most), default=1), most

    def _first_row(self) -> list[int]:
        """Each box is below one that leads to it, so only the root leads to these."""
        if not self.has_rows:
            return []
        rects = [box.rect for box in self.boxes if box.rect]
        edge = min(rect.bottom for rect in rects) if self.drawing.root else _SECOND_ROW
        return [position for position, rect in enumerate(rects) if rect.top < edge]

    def stated(self) -> list[tuple[str | None, str | None]]:
        """The edges of a drawing that states them, away from the root."""
        files = {box.number: file for box, file in zip(self.boxes, self.files, strict=True)}
        files[self.drawing.root.number if self.drawing.root else 1] = self.owner
        return [(files.get(start), files.get(end)) for start, end in self.drawing.edges or ()]

    def own_bounds(self) -> tuple[set[str], set[str], bool]:
        """The root's sure neighbours, all that it may have, and whether one may be nameless."""
        if self.drawing.edges is not None:
            ends = [end for start, end in self.stated() if start == self.owner]
            named = {end for end in ends if end}
            return named, named | self.collided, None in ends
        sure = {file for file in self.files[: self.sure] if file}
        # Including itself gives a file no further box, so it stays possible.
        allowed = {self.owner, *self.collided, *(file for file in self.files[: self.most] if file)}
        return sure, allowed, self.drawing.root is None or None in self.files[: self.most]
