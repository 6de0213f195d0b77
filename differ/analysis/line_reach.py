"""Reach along a graph's lines: along all of them, and along those that have no condition."""

from collections.abc import Callable, Container, Iterator
from functools import cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple

from differ.analysis.chains import Search
from differ.analysis.reach import Bits, Reach, marks
from differ.model.graph import Graph

_TARGETS_AT_ONCE = 1024


class Leading(NamedTuple):
    """Tells whether a node reaches one target: by some chain, and by one without a condition."""

    ever: Callable[[str], bool]
    always: Callable[[str], bool]


class LineReach:
    def __init__(self, graph: Graph) -> None:
        self._files = graph.files
        self._block = lru_cache(8)(self._gather_block)

    @cached_property
    def ever(self) -> Reach:
        return Reach({path: [i.target for i in file.lines] for path, file in self._files.items()})

    @cached_property
    def always(self) -> Reach:
        files = self._files.items()
        return Reach({path: [i.target for i in file.lines if not i.when] for path, file in files})

    @cached_property
    def includers(self) -> dict[str, list[tuple[str, str | None]]]:
        """The files that have a line for each node, with its condition."""
        includers: dict[str, list[tuple[str, str | None]]] = {}
        for path in sorted(self._files):
            for line in self._files[path].lines:
                includers.setdefault(line.target, []).append((path, line.when))
        return includers

    def leading_to(self, target: str) -> Leading:
        """Is quickest for one who asks about the targets in the order of their names."""
        if target not in self._positions:
            return Leading(target.__eq__, target.__eq__)
        number, position = divmod(self._positions[target], _TARGETS_AT_ONCE)
        ever, always = self._block(number)
        return Leading(ever.having(position), always.having(position))

    def between(self, source: str, leading: Leading, known: Container[str]) -> Iterator[list[str]]:
        """Yields the files from a source on that reach a target only under some condition.

        Each comes with the others of its cycle, and after those that it reaches. So what holds for
        a pair is worked out from few files, and for each of them once: the `known` are left out.
        """

        def is_wanted(node: str) -> bool:
            return node not in known and leading.ever(node) and not leading.always(node)

        if is_wanted(source):
            level = self.ever.component.__getitem__
            files = sorted(Search(self.ever.adjacency, [source], is_wanted), key=level)
            yield from (list(cycle) for _, cycle in groupby(files, level))

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {node: position for position, node in enumerate(sorted(self.ever.component))}

    def _gather_block(self, number: int) -> tuple[Bits, Bits]:
        block = marks(list(self._positions)[number * _TARGETS_AT_ONCE :][:_TARGETS_AT_ONCE])
        return self.ever.gather(block), self.always.gather(block)
