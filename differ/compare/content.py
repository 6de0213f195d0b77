"""How alike the code of two files is, by the sketches of their listings."""

from collections import Counter
from functools import cached_property

from differ.model import sketch
from differ.model.graph import Graph


class FileContents:
    def __init__(self, old: Graph, new: Graph) -> None:
        self._old = old
        self._new = new

    def resemblance(self, before: str, after: str, is_named_alike: bool) -> float:
        """Returns the share of code in common, or 0 where that shows nothing.

        Under another name, some of it must be in no other file. Boilerplate that many files have,
        such as each backend's own workload, shows no move.
        """
        one, other = self._old.files[before].sketch, self._new.files[after].sketch
        if not one or not other:
            return 0.0
        is_telling = is_named_alike or (
            len(self.rare_lines(one) & self.rare_lines(other)) >= sketch.FEWEST
        )
        return (sketch.resemblance(one, other) or 0.0) if is_telling else 0.0

    def keeps_its_code(self, path: str) -> bool:
        before, after = (sketch.checksums(g.files[path].sketch) for g in (self._old, self._new))
        return len(before & after) >= min(sketch.FEWEST, max(len(before), 1))

    def are_unrelated(self, before: str, after: str) -> bool:
        """Tells whether both have plenty of code, and none in common."""
        one, other = self._old.files[before].sketch, self._new.files[after].sketch
        is_plenty = sketch.is_full(one) and sketch.is_full(other)
        return is_plenty and sketch.checksums(one).isdisjoint(sketch.checksums(other))

    def rare_lines(self, file_sketch: str) -> set[str]:
        """Returns the checksums of a sketch that at most one file on each side has."""
        if not file_sketch:
            return set()
        # In a large project, unlike lines share a checksum by chance.
        most = 1 + sketch.chance_uses(len(self._old.files))
        uses = self._uses
        return {
            line for line in sketch.checksums(file_sketch) if all(u[line] <= most for u in uses)
        }

    @cached_property
    def _uses(self) -> list[Counter[str]]:
        sides = (graph.files.values() for graph in (self._old, self._new))
        return [Counter(c for f in files for c in sketch.checksums(f.sketch)) for files in sides]
