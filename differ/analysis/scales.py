"""What files weigh, with all that they bring: in lines of code, or else in files."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Literal

from differ.analysis.reach import Reach, blocks, marks, positions
from differ.cpp.headers import is_only_cpp
from differ.cpp.options import Options
from differ.cpp.platform import Platform, platform_for
from differ.cpp.platform_sizes import PlatformSizes, usual_sizes
from differ.cpp.sizes import active_sizes
from differ.model.graph import Graph
from differ.paths import bare, extension, external, is_external, is_unit

Unit = Literal["lines", "files"]
# Measures some headers, as C++ or else as C.
Measure = Callable[[Sequence[str], bool], PlatformSizes]
_MAY_BE_C = ("c", "h", "inc", "inl", "def")


class Weigher:
    """Adds up the weights of a bit set, with one count of bits for each binary digit."""

    def __init__(self, weights: Sequence[int]) -> None:
        digits = range(max(weights, default=0).bit_length())
        planes = ("".join("01"[w >> digit & 1] for w in reversed(weights)) for digit in digits)
        self._planes = [int(plane, 2) for plane in planes]

    def __call__(self, bits: int) -> int:
        return sum((bits & plane).bit_count() << n for n, plane in enumerate(self._planes))


class Scale:
    """The weights in one language. Each external has some of the platform's parts, as bits."""

    def __init__(self, own: dict[str, int], platform: PlatformSizes) -> None:
        self.own = own
        self.parts = {external(name): int(mask, 16) for name, mask in platform.headers.items()}
        self.of_parts = cache(Weigher(platform.parts))

    def totals(self, reach: Reach, roots: Sequence[str]) -> dict[str, int]:
        """Returns what each root weighs with all that it reaches."""
        parts = reach.gather(self.parts)
        totals = {root: self.of_parts(parts[root]) for root in roots}
        below = reach.spread(dict.fromkeys(roots, 1))
        for block in blocks([node for node in self.own if below[node] and self.own[node]]):
            weigh = Weigher([self.own[node] for node in block])
            reached = reach.gather(marks(block))
            for root in roots:
                totals[root] += weigh(reached[root])
        return totals


class Scales:
    """A graph's scales for C and for C++, on a declared platform or else on the usual one."""

    def __init__(
        self, graph: Graph, declared: Platform | None = None, measure: Measure | None = None
    ) -> None:
        self.graph = graph
        self.has_lines = any(file.size is not None for file in graph.files.values())
        self.unit: Unit = "lines" if self.has_lines else "files"
        self._declared = declared
        self._measure = measure
        self._scales: dict[bool, Scale] = {}

    def is_cpp(self, root: str) -> bool:
        return not root.endswith(".c") and (self._has_cpp or extension(root) not in _MAY_BE_C)

    def of(self, root: str) -> Scale:
        is_cpp = self.is_cpp(root)
        if is_cpp not in self._scales:
            self._scales[is_cpp] = self._scale(is_cpp)
        return self._scales[is_cpp]

    def totals(self, reach: Reach, roots: Sequence[str]) -> dict[str, int]:
        """In files, a root counts itself too."""
        by_scale: dict[Scale, list[str]] = {}
        for root in roots:
            by_scale.setdefault(self.of(root), []).append(root)
        return {
            r: n for scale, own in by_scale.items() for r, n in scale.totals(reach, own).items()
        }

    def unweighed(self, reach: Reach, roots: Sequence[str]) -> dict[str, frozenset[str]]:
        """Returns the nodes that each root reaches and whose lines are unknown."""
        scales = set(map(self.of, roots))
        nodes = [
            node
            for node in (*self.graph.files, *self.externals)
            if not any(node in scale.own or node in scale.parts for scale in scales)
        ]
        reached = reach.gather(marks(nodes))
        named = cache(lambda bits: frozenset(nodes[n] for n in positions(bits)))
        return {root: named(reached[root]) for root in roots}

    @cached_property
    def externals(self) -> list[str]:
        lines = (
            line for file in self.graph.files.values() for line in (*file.lines, *file.possible)
        )
        return sorted(filter(is_external, {line.target for line in lines}))

    @cached_property
    def _has_cpp(self) -> bool:
        """Whether a `.h` is C++. It is not where C's units outnumber the files of C++."""
        files = self.graph.files.values()
        of_c = sum(file.path.endswith(".c") for file in files)
        of_cpp = sum(
            extension(file.path) not in _MAY_BE_C
            or any(is_only_cpp(i.target) for i in file.includes if not i.when)
            for file in files
        )
        return of_cpp > of_c

    def _scale(self, is_cpp: bool) -> Scale:
        if not self.has_lines:
            return Scale(dict.fromkeys([*self.graph.files, *self.externals], 1), PlatformSizes(""))
        files = self.graph.files
        order = (path for paths in Reach(self.graph.adjacency()).members for path in sorted(paths))
        sizes = {path: size for path in order if path in files and (size := files[path].size)}
        headers = {path: size for path, size in sizes.items() if not is_unit(path)}
        units = {path: size for path, size in sizes.items() if is_unit(path)}
        own = active_sizes(headers, units, platform_for(Options(), is_cpp, self._declared))
        if self._measure is None:
            return Scale(own, usual_sizes(is_cpp))
        return Scale(own, self._measure(list(map(bare, self.externals)), is_cpp))
