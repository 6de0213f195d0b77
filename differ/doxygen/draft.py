"""The graph of an output while it is being read, and what a reader may add to it."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from differ.cpp.directives import Directive
from differ.cpp.sizes import Size
from differ.doxygen.catalog import Catalog, IndexedFile
from differ.doxygen.site import Site
from differ.model.carriers import PlacedBox
from differ.model.graph import Coverage, File, Include, Inventory, Provenance
from differ.notices import Notice
from differ.paths import is_c_family

DEFAULT_PROJECT = "My Project"  # Doxygen's name for a project that gives none
_UP_TO_1_8 = re.compile(r"1\.[0-8]\b")


class ListingFile(NamedTuple):
    """The XML file that holds the text of a source file."""

    source_path: str
    path: str  # in the tree


class MapSet(NamedTuple):
    """What a folder of loose graphs shows of its own completeness."""

    missing: frozenset[str] = frozenset()  # the graphs that the others show it should have
    with_includers: frozenset[str] = frozenset()  # the pages of files with an included-by graph


class GraphDraft(Struct, frozen=True):
    """The files of an output, with what the readers so far have found of their includes."""

    catalog: Catalog
    files: dict[str, File]
    inventory: Inventory
    provenance: Provenance
    warnings: Sequence[Notice] = ()
    site: Site | None = None  # if a site's index lists the files
    listings: Sequence[ListingFile] = ()  # those that the output has besides its site's
    boxes: Sequence[PlacedBox] = ()  # of an output that is one map, the root first
    maps: MapSet | None = None  # of an output that is loose graphs

    @property
    def credits_outsiders(self) -> bool:
        """Whether its Doxygen gives a file the includes of a header from outside the input."""
        return _UP_TO_1_8.match(self.provenance.doxygen or "") is not None

    def complete_files(self) -> dict[str, File]:
        """Returns the files of which every include is known."""
        return {p: file for p, file in self.files.items() if file.coverage is Coverage.COMPLETE}

    def incomplete_entries(self) -> list[IndexedFile]:
        """Returns the C and C++ files about which a further reader could tell more."""
        return [
            entry
            for entry in self.catalog.entries
            if (file := self.files.get(entry.path))
            and file.coverage is not Coverage.COMPLETE
            and not entry.collides
            and is_c_family(entry.path)
        ]


def is_settled(file: File) -> bool:
    """Tells whether a carrier has named all of a file's includes in Doxygen's configuration."""
    return file.coverage in (Coverage.COMPLETE, Coverage.PROJECT) and file.names_externals


class TextInclude(Struct, frozen=True, gc=False):
    """An `#include` in a file's text, which Doxygen's preprocessor may have skipped."""

    include: Include
    links_to_page: bool  # so that any carrier would show it, if it were active
    is_recordable: bool = True  # no Doxygen records #include_next, and only a late one an import
    is_quoted: bool = False


class SourceText(NamedTuple):
    """Every `#include` in a file's text, in order."""

    includes: Sequence[TextInclude]
    computed: tuple[str, ...]  # what follows each #include of a macro
    directives: tuple[Directive, ...]
    sketch: str
    size: Size


class Evidence(Struct, frozen=True):
    """What one reader found about some of a draft's files, by path."""

    files: Mapping[str, File] = {}  # the includes that Doxygen recorded
    texts: Mapping[str, SourceText] = {}
    warnings: Sequence[Notice] = ()
    unbalanced: Sequence[str] = ()  # the files in whose text the #if lines do not pair up
