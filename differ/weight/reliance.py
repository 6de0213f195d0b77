"""Pins the lines on which another file relies, where no line could be added in their place."""

from collections import Counter
from collections.abc import Callable

from differ.weight.closures import Closures


class Reliance:
    """`is_firm` tells a file's lines that stay anyway, which are the first choice."""

    def __init__(self, closures: Closures, is_firm: Callable[[str, str], bool]) -> None:
        self.pinned: set[tuple[str, str]] = set()
        self._closures = closures
        self._is_firm = is_firm
        self._asked: Counter[tuple[str, bool]] = Counter()

    def keep(self, path: str, nodes: int, is_ordered: bool = False) -> None:
        """Has a file go on reaching those nodes; if `is_ordered`, by the first way that it does."""
        self._asked[path, is_ordered] |= nodes

    def keep_first(self, path: str, nodes: int, above: int) -> bool:
        """Keeps the first way to one of them, and tells whether that is among `above`."""
        closures = self._closures
        if nodes & closures.bit[path]:
            return True
        if not nodes & above:
            self.keep(path, nodes & closures.maybe[path], is_ordered=True)
            return False
        links = (link for link in closures.links[path] if not link.tie)
        first = next(bits for link in links if (bits := closures.sure[link.target] & nodes))
        self.keep(path, first & -first, is_ordered=True)
        return True

    def settle(self) -> None:
        done: Counter[tuple[str, bool]] = Counter()
        files = [path for path in reversed(self._closures.nodes) if path in self._closures.links]
        while +self._asked != +done:  # only a cycle takes a second pass
            for key in ((path, is_ordered) for path in files for is_ordered in (True, False)):
                if nodes := self._asked[key] & ~done[key]:
                    done[key] |= nodes
                    self._follow(*key, nodes)

    def _follow(self, path: str, is_ordered: bool, nodes: int) -> None:
        closures, links = self._closures, self._closures.links[path]
        left = nodes & closures.sure[path]
        for anchor, behind in closures.anchors(path, nodes if is_ordered else nodes & ~left):
            left |= closures.bit[anchor]
            for link in closures.links[anchor]:
                if link.tie:
                    self._pin(anchor, link.target, behind & closures.maybe[link.target], is_ordered)
        if not is_ordered:
            links = sorted(links, key=lambda link: not self._stays(path, link.target))
        for target, _, tie in links:
            if not tie and (given := left & closures.sure[target]):
                left &= ~given
                self._pin(path, target, given, is_ordered)

    def _pin(self, source: str, target: str, nodes: int, is_ordered: bool) -> None:
        if nodes:
            self.pinned.add((source, target))
            if target in self._closures.links:
                self.keep(target, nodes, is_ordered)

    def _stays(self, path: str, target: str) -> bool:
        return self._is_firm(path, target) or (path, target) in self.pinned
