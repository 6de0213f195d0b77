"""One picture of a file's includes, or of its includers."""

from typing import NamedTuple

from differ.model.carriers import Carrier


class Rect(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int


class Box(NamedTuple):
    """One node of a drawing."""

    number: int | None  # depth-first, in include order; the root is 1
    link: str | None  # the key of its page or listing
    label: str | None = None  # in a map this is the tooltip, which old versions fill with the label
    rect: Rect | None = None
    is_foreign: bool = False  # in another project's docs
    is_truncated: bool = False


class Drawing(NamedTuple):
    """What a map, a `.dot` file or an SVG says, before its boxes are matched to files."""

    carrier: Carrier
    title: str | None  # the root's path
    root: Box | None  # old maps have linked boxes only
    boxes: tuple[Box, ...]  # the others, in the order written
    edges: tuple[tuple[int, int], ...] | None = None  # by number, away from the root
    backward: bool | None = None  # whether it shows includers, where the file itself says
    direct: int | None = None  # how many of the first boxes the root's arrows lead to

    @property
    def links(self) -> set[str]:
        """The keys of the project's own pages that the boxes link to."""
        return {box.link for box in self.boxes if box.link and not box.is_foreign}


def is_foreign(href: str) -> bool:
    """Tells whether a link goes through TAGFILES: `tag$page` in a map, an address in a page."""
    return href.find("$") > 0 or "://" in href


class CutOffError(Exception):
    """The file ends before the drawing does."""


class NotADrawingError(Exception):
    """The file is something else, or is damaged."""


def labelled_drawing(
    carrier: Carrier, boxes: list[Box], edges: list[tuple[int, int]], backward: bool | None
) -> Drawing:
    """Returns the drawing of boxes that all have labels. The lowest-numbered one is the root."""
    if not boxes:
        raise NotADrawingError
    root, *others = sorted(boxes, key=lambda box: box.number or 0)
    title = (root.label or "").replace("\\", "/")
    return Drawing(carrier, title or None, root, tuple(others), tuple(edges), backward)
