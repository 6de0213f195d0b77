"""What is known so far of which file includes which, seen from either end."""

from collections import Counter, defaultdict
from collections.abc import Iterable


class ContradictionError(Exception):
    """Two drawings cannot be from the same build."""


class EdgeFacts:
    """Edges in one direction. `opposite` has the same facts with each edge turned round."""

    def __init__(self, opposite: "EdgeFacts | None" = None) -> None:
        self.proven: defaultdict[str, set[str]] = defaultdict(set)
        self.allowed: dict[str, set[str]] = {}  # a file that is no key may lead anywhere
        self.nameless_allowed: dict[str, bool] = {}  # whether it may lead to a nameless box
        self._barred: defaultdict[str, set[str]] = defaultdict(set)
        self.facts_learned: Counter[str] = (
            opposite.facts_learned if opposite else Counter()
        )  # facts, by file
        self.opposite: EdgeFacts = opposite or EdgeFacts(self)

    def may(self, start: str, end: str) -> bool:
        """Tells whether nothing rules out an edge."""
        ahead = self.allowed.get(start)
        behind = self.opposite.allowed.get(end)
        if (ahead is not None and end not in ahead) or (behind is not None and start not in behind):
            return False
        return start not in self._barred or end not in self._barred[start]

    def prove(self, start: str, end: str) -> None:
        """Records that an edge exists."""
        if end not in self.proven[start]:
            if not self.may(start, end):
                raise ContradictionError
            self.proven[start].add(end)
            self.opposite.proven[end].add(start)
            self.facts_learned[start] += 1

    def bar(self, start: str, end: str) -> None:
        """Records that an edge does not exist."""
        if self.may(start, end):
            if end in self.proven[start]:
                raise ContradictionError
            self._barred[start].add(end)
            self.opposite._barred[end].add(start)
            self.facts_learned[start] += 1

    def limit(self, start: str, ends: Iterable[str], nameless: bool) -> None:
        """Records that `start` leads to no file but these."""
        allowed = set(ends)
        if start in self.allowed:
            allowed &= self.allowed[start]
            nameless = nameless and self.nameless_allowed[start]
        if not self.proven[start] <= allowed:
            raise ContradictionError
        if allowed != self.allowed.get(start) or nameless != self.nameless_allowed[start]:
            self.allowed[start] = allowed
            self.nameless_allowed[start] = nameless
            self.facts_learned[start] += 1

    def agrees(self, start: str, proven: Iterable[str], allowed: set[str]) -> bool:
        """Tells whether the facts admit these proven and allowed ends for `start`."""
        return self.proven[start] <= allowed and all(self.may(start, end) for end in proven)

    def undecided(self, start: str) -> set[str]:
        """Returns the allowed ends of `start` that are neither proven nor ruled out."""
        ends = self.allowed.get(start, set()) - self.proven[start]
        return {end for end in ends if self.may(start, end)}

    @property
    def progress(self) -> int:
        """The number of facts so far, which stops growing when deduction is done."""
        return self.facts_learned.total()
