"""A graph that is loaded only when, and as far as, it is needed."""

from collections.abc import Callable
from typing import NamedTuple

from differ.model.graph import Graph


class Stage(NamedTuple):
    """One graph of a series."""

    excerpt: Callable[[], Graph]  # every file, and at least the includes of the followed name
    whole: Callable[[], Graph]
    is_collapsed: bool  # if not, a scope that shrank was meant to
