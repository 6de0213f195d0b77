"""What is known so far of which file includes which, seen from either end."""

from collections import defaultdict
from collections.abc import Iterable


class ContradictionError(Exception):
    """Two drawings cannot be from the same build."""


class EdgeFacts:
    """Edges in one direction. `opposite` has the same facts with each edge turned round."""

    def __init__(self, opposite: "EdgeFacts | None" = None) -> None:
        self.proven: defaultdict[str, set[str]] = defaultdict(set)
        self.allowed: dict[str, set[str]] = {}  # a file that is no key may lead anywhere
        self.nameless_allowed: dict[str, bool] = {}  # whether it may lead to a nameless box
        self.opposite: EdgeFacts = opposite or EdgeFacts(self)

    def may(self, start: str, end: str) -> bool:
        """Tells whether the limits of both ends admit an edge."""
        ahead = self.allowed.get(start)
        behind = self.opposite.allowed.get(end)
        return (ahead is None or end in ahead) and (behind is None or start in behind)

    def prove(self, start: str, end: str) -> None:
        """Records that an edge exists."""
        if not self.may(start, end):
            raise ContradictionError
        self.proven[start].add(end)
        self.opposite.proven[end].add(start)

    def limit(self, start: str, ends: Iterable[str], nameless: bool) -> None:
        """Records that `start` leads to no file but these."""
        allowed = set(ends)
        if start in self.allowed:
            allowed &= self.allowed[start]
            nameless = nameless and self.nameless_allowed[start]
        if not self.proven[start] <= allowed:
            raise ContradictionError
        self.allowed[start] = allowed
        self.nameless_allowed[start] = nameless

    def agrees(self, start: str, proven: set[str], allowed: set[str]) -> bool:
        """Tells whether the facts admit these proven and allowed ends for `start`."""
        unproven = proven - self.proven[start]
        return self.proven[start] <= allowed and all(self.may(start, end) for end in unproven)
