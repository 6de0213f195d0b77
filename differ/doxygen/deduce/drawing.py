"""One picture of a file's includes, or of its includers."""

from collections.abc import Sequence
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
    """What a map, a `.dot` file or an SVG says, before its boxes are matched to files.

    The boxes, but for the root, are in the order written. What deduction needs is in columns.
    """

    carrier: Carrier
    title: str | None  # the root's path
    root: Box | None  # old maps have linked boxes only
    links: Sequence[str | None]  # the key of one of the project's own pages
    numbers: Sequence[int] | None  # unless some box has none
    tops: Sequence[int] | None  # likewise
    bottoms: Sequence[int] | None
    pages: frozenset[str]  # all of `links`
    boxes: tuple[Box, ...] = ()  # left out of a map whose columns are all that counts
    edges: tuple[tuple[int, int], ...] | None = None  # by number, away from the root
    backward: bool | None = None  # whether it shows includers, where the file itself says
    direct: int | None = None  # how many of the first boxes the root's arrows lead to


def drawing_of(
    carrier: Carrier, title: str | None, root: Box | None, boxes: Sequence[Box]
) -> Drawing:
    links = [None if box.is_foreign else box.link or None for box in boxes]
    numbers = [box.number for box in boxes if box.number is not None]
    rects = [box.rect for box in boxes if box.rect]
    has_rects = len(rects) == len(boxes)
    return Drawing(
        carrier,
        title,
        root,
        links,
        numbers if len(numbers) == len(boxes) else None,
        [rect.top for rect in rects] if has_rects else None,
        [rect.bottom for rect in rects] if has_rects else None,
        frozenset(filter(None, links)),
        tuple(boxes),
    )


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
    return drawing_of(carrier, title or None, root, others)._replace(
        edges=tuple(edges), backward=backward
    )
