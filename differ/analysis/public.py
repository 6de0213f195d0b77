"""What a release changes for those who include its public headers."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from differ.analysis.diff import Diff
from differ.analysis.losses import Cause, OneSided
from differ.analysis.reach import shortest_chain
from differ.model.globs import Globs
from differ.model.graph import Graph
from differ.model.nodes import Adjacency, Edge, bare, is_external
from differ.model.paths import basename, ends_with, is_header
from differ.model.standard import is_third_party


class Gone(NamedTuple):
    """A public path that can no longer be included."""

    file: str
    moved_to: str | None


class Notes:
    """Each part is computed when it is first asked for."""

    def __init__(self, diff: Diff, public: Sequence[str] = ()) -> None:
        self.diff = diff
        self.public = Globs(public)
        self._moved_to = {move.old: move.new for move in diff.moves}

    def is_public(self, node: str) -> bool:
        """Without globs, every header is public."""
        if is_external(node) or not is_header(node) or not self.diff.shows(node, node):
            return False
        return not self.public or node in self.public

    def headers(self, graph: Graph) -> list[str]:
        return sorted(filter(self.is_public, graph.files))

    @cached_property
    def gone(self) -> list[Gone]:
        paths = sorted(filter(self.is_public, self.diff.after.lacked))
        return [Gone(path, self._moved_to.get(path)) for path in paths]

    @cached_property
    def leaks(self) -> list[Edge]:
        """The edges from a public header to a project file that is not public."""
        new, ignored = self.diff.new, self.diff.ignored
        edges = (
            Edge(path, i.target) for path in self.headers(new) for i in new.files[path].includes
        )
        inside = (edge for edge in edges if edge.target in new.files and edge.target not in ignored)
        return [edge for edge in inside if self.public and edge.target not in self.public]

    @cached_property
    def new_leaks(self) -> list[Edge]:
        return sorted(set(self.leaks).intersection(self.diff.folded.added))

    @cached_property
    def lost(self) -> list[Cause]:
        """What public headers no longer provide, by the removed edge."""
        return self.losing.causes(self._lost_pairs)

    @cached_property
    def exposed(self) -> list[Cause]:
        """What they newly provide, by the added edge."""
        return self._gaining.causes(self._gaining.pairs(self.is_public, self._counts))

    @cached_property
    def new_third_party(self) -> list[Cause]:
        """The part of `exposed` that is external, and no standard header."""
        pairs = self._gaining.pairs(self.is_public, lambda n: is_third_party(n) and self._counts(n))
        return narrowed(self._gaining.causes(pairs), is_third_party)

    @cached_property
    def _gaining(self) -> OneSided:
        return OneSided(self.diff, self.diff.after, self.diff.before)

    @cached_property
    def undecided(self) -> list[tuple[str, str]]:
        """A public header and something that it provided, which the new side may or may not."""
        lost = self._lost_pairs
        if not self.losing.is_lenient:
            return []
        proven = OneSided(self.diff, self.diff.before, self.diff.after, proven_only=True)
        return sorted(
            (path, target)
            for path, targets in proven.pairs(self.is_public, self._counts).items()
            for target in set(targets).difference(lost.get(path, ()))
        )

    @cached_property
    def losing(self) -> OneSided:
        return OneSided(self.diff, self.diff.before, self.diff.after)

    @cached_property
    def _lost_pairs(self) -> dict[str, tuple[str, ...]]:
        return self.losing.pairs(self.is_public, self._counts)

    def _counts(self, node: str) -> bool:
        return node not in self.diff.ignored

    @cached_property
    def may_break(self) -> list[Cause]:
        """The losses that users can mend with an `#include`, the widest first.

        A file that left is under `gone` if it was public, and one that moved comes by its new path.
        """
        files = self.diff.new.files
        return narrowed(
            self.lost,
            lambda node: (is_external(node) or node in files) and node not in self._moved_to,
        )

    @cached_property
    def newly_exposed(self) -> list[Cause]:
        """What is new to public headers, other than the new paths of moved files."""
        moved = set(self._moved_to.values())
        return narrowed(self.exposed, lambda node: node not in moved)

    def old_chain(self, cause: Cause, file: str, target: str) -> list[str]:
        """How the file reached the target, through the edge that was removed."""
        return chain_through(self.diff.before.proven, cause, file, target)

    def include_line(self, node: str) -> str:
        """The line that includes a node, spelled as the project itself would."""
        return f"#include <{bare(node) if is_external(node) else self._spelling(node)}>"

    def _spelling(self, path: str) -> str:
        # The roots of the include path show in what the project's own lines leave out.
        roots = [root for root in self._include_roots if path.startswith(root)]
        if roots:
            return path[len(max(roots, key=self._include_roots.__getitem__)) :]
        _, found, rest = f"/{path}".rpartition("/include/")
        return rest if found else path

    @cached_property
    def _include_roots(self) -> Counter[str]:
        roots: Counter[str] = Counter()
        for path, file in self.diff.new.files.items():
            for include in file.includes:
                target, spelling = include.target, include.spelling
                if spelling and ends_with(target, spelling):
                    root = target[: -len(spelling)]
                    if root + basename(path) != path or not root:
                        roots[root] += 1
        return roots


def chain_through(adjacency: Adjacency, cause: Cause, file: str, target: str) -> list[str]:
    source, through = cause.edge
    before = [file] if file == source else shortest_chain(adjacency, file, source)
    after = [target] if through == target else shortest_chain(adjacency, through, target)
    return [*(before or ()), *(after or ())]


def narrowed(causes: list[Cause], keep: Callable[[str], bool]) -> list[Cause]:
    """With only some of their targets, and those that touch the most files first."""
    kept_causes = []
    for cause in causes:
        kept = {targets: tuple(filter(keep, targets)) for targets in set(cause.files.values())}
        if files := {path: kept[targets] for path, targets in cause.files.items() if kept[targets]}:
            kept_causes.append(Cause(cause.edge, files))
    return sorted(kept_causes, key=lambda cause: (-len(cause.files), cause.edge))
