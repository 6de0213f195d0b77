"""What the database holds for a graph, a file and an include, besides their names.

A field that is added needs a default, so that what was stored without it reads the same.
"""

from typing import Self

from msgspec import Struct

from differ.encoding import encode_json
from differ.model.carriers import Carrier
from differ.model.graph import (
    Coverage,
    File,
    Graph,
    Include,
    Inventory,
    Notice,
    PathForm,
    Provenance,
)


class IncludeFlag:
    """The bits of an include's `flags`."""

    POSSIBLE = 1
    INFERRED = 2
    MAYBE_HIDDEN = 4


class GraphFacts(Struct, frozen=True, omit_defaults=True):
    """All of a graph but its files and its name."""

    inventory: Inventory
    provenance: Provenance
    warnings: tuple[Notice, ...]
    path_form: PathForm = PathForm.WRITTEN

    @classmethod
    def of(cls, graph: Graph) -> Self:
        return cls(graph.inventory, graph.provenance, graph.warnings, graph.path_form)

    def encoded(self) -> bytes:
        """Returns the JSON that is stored. Equal facts give equal bytes."""
        return encode_json(self, "deterministic")

    def graph(self, files: dict[str, File], name: str) -> Graph:
        return Graph(files, self.inventory, self.provenance, self.warnings, name, self.path_form)


class FileFacts(Struct, frozen=True, omit_defaults=True, gc=False):
    """All of a file but its path, page and includes. Most files share theirs."""

    coverage: Coverage
    carrier: Carrier
    ending: bool = False
    unbounded: bool = False
    collides: bool = False
    reaches: tuple[str, ...] = ()
    nameless: int = 0
    nameless_direct: bool = False
    prefix: str = ""

    @classmethod
    def of(cls, file: File) -> Self:
        return cls(
            file.coverage,
            file.carrier,
            file.ending,
            file.unbounded,
            file.collides,
            file.reaches,
            file.nameless,
            file.nameless_direct,
            file.prefix,
        )

    def file(
        self,
        path: str,
        page: str | None = None,
        includes: tuple[Include, ...] = (),
        possible: tuple[Include, ...] = (),
    ) -> File:
        return File(
            path,
            self.coverage,
            includes,
            possible,
            self.carrier,
            self.ending,
            self.unbounded,
            self.collides,
            page,
            self.reaches,
            self.nameless,
            self.nameless_direct,
            self.prefix,
        )
