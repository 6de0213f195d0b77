"""The boxes of one map, where its own coordinates put them."""

from typing import NamedTuple


class PlacedBox(NamedTuple):
    name: str | None  # of its file, unless it is nameless
    left: int
    top: int
    right: int
    bottom: int
