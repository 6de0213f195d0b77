"""How users write the `#include` of a node."""

from collections import Counter
from functools import cached_property

from differ.model.graph import Graph
from differ.model.nodes import bare, is_external
from differ.model.paths import basename, ends_with


class Spellings:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def include_line(self, node: str) -> str:
        """Returns the line that includes a node, spelled as the project itself would."""
        return f"#include <{bare(node) if is_external(node) else self._spelling(node)}>"

    def _spelling(self, path: str) -> str:
        roots = [root for root in self._include_roots if path.startswith(root)]
        if roots:
            return path[len(max(roots, key=self._include_roots.__getitem__)) :]
        _, found, rest = f"/{path}".rpartition("/include/")
        return rest if found else path

    @cached_property
    def _include_roots(self) -> Counter[str]:
        """The roots of the include path, which show in what the project's own lines leave out."""
        roots: Counter[str] = Counter()
        for path, file in self._graph.files.items():
            for include in file.includes:
                if include.spelling and ends_with(include.target, include.spelling):
                    root = include.target[: -len(include.spelling)]
                    if root + basename(path) != path or not root:
                        roots[root] += 1
        return roots
