"""What one input proves about who includes whom."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import StrEnum
from fnmatch import fnmatch
from operator import attrgetter
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct
from msgspec.structs import replace

from differ.cpp.directives import Directive
from differ.cpp.names import FileNames
from differ.cpp.sizes import Size
from differ.model.carriers import Carrier, Listed
from differ.notices import Notice
from differ.paths import Edge, basename, extension, has_source_extension, is_external

PROJECT_NUMBER = "PROJECT_NUMBER"  # the setting that names a release, and bears on no edge
EXTRACT_ALL = "EXTRACT_ALL"  # stated only by loose graphs that show an undocumented file
INPUT_SETTINGS = ("INPUT", "RECURSIVE", "FILE_PATTERNS", "EXCLUDE", "EXCLUDE_PATTERNS")
# The settings of plain sources. Folders are joined as a shell's words.
GIVEN_FOLDERS = "include"
FOUND_FOLDERS = "worked_out"  # what the lines show to be searched, where no folders are given
COMPILER = "compiler"  # whose own headers they are, such as "GCC 15.2.0"
UNUSABLE = "unusable"  # its standard headers that stop with an #error, as those of a later C++ do
COMPILER_OPTIONS = "options"  # that it was named with, where they can change a macro
ANSWERS = "answers"  # to what its headers asked, such as `__has_feature(modules)=0`
OF_A_COMPILER = COMPILER, UNUSABLE, COMPILER_OPTIONS, ANSWERS
SHADOWED = "next/"  # before the path of a compiler's header that only `#include_next` finds

Count = Annotated[int, Meta(ge=0)]
Nodes = tuple[Annotated[str, Meta(min_length=1)], ...]  # sorted; they follow a renamed file


class Coverage(StrEnum):
    """How much of a file's includes the input states."""

    COMPLETE = "complete"  # every include, externals named
    PROJECT = "project"  # every include of a file that this side can link
    PARTIAL = "partial"  # some are proven, and the others are among `possible`
    UNKNOWN = "unknown"  # the file exists, and that is all


class Inventory(StrEnum):
    """Whether a file that the graph lacks is known to be absent from the docs."""

    CLOSED = "closed"
    OPEN = "open"


class PathForm(StrEnum):
    """Whether the builder's folder has been taken off a graph's paths."""

    WRITTEN = "written"  # as Doxygen wrote them
    STRIPPED = "stripped"  # by the `strip` setting
    GUESSED = "guessed"  # by a guess at the folder
    UNSTATED = "unstated"  # graph JSON that does not say


class Include(Struct, frozen=True, gc=False):
    """One `#include`, resolved to a node."""

    target: str
    spelling: str | None = None  # between the quotes or brackets, where the input has it
    line: int | None = None
    inferred: bool = False  # differ found the project file; Doxygen gave no usable link
    maybe_hidden: bool = False  # only the text shows it, and Doxygen may skip it, as in a \cond
    when: str | None = None  # the condition that it stands under, as far as a listing shows one


class File(Struct, frozen=True, gc=False):
    """A project file. Its includes are sorted by target, and hold no target twice.

    A new field needs a default: the store, graph JSON and its schema take it from here, and
    `same_content` compares it. Keep the order of the others, since stored checksums rest on it.
    """

    path: str
    coverage: Coverage
    includes: tuple[Include, ...] = ()
    possible: tuple[Include, ...] = ()
    carrier: Carrier = Carrier.UNSTATED
    ending: bool = False  # `path` may be only the end of the real path
    unbounded: bool = False  # partial, and it may include more than `possible`
    collides: bool = False  # Doxygen gave it and another file one name, and mixed them up
    page: str | None = None  # its Doxygen page, relative to the HTML root
    # From its own drawn graph:
    reaches: Nodes = ()  # boxes that are no direct include; kept in open inventories
    nameless: int = 0  # boxes without a name, the root apart; kept in open inventories
    nameless_direct: bool = False  # a nameless or undrawn box may be a direct include
    # From `model/prefix.py`:
    prefix: str = ""  # the builder's folder, if it has been taken off `path`
    # From all maps together:
    nameless_includes: tuple[Count, Count] | None = None  # the least and the most that it has
    # All that may include it and are not proven to; kept where some file is unknown or unlisted.
    possible_includers: Nodes | None = None
    # From its listing:
    unrecorded: tuple[Include, ...] | None = None  # the lines not in `includes`; None if unread
    directives: tuple[Directive, ...] = ()  # those on which the project's conditions depend
    sketch: str = ""  # of its content
    disproved: tuple[str, ...] = ()  # spellings that Doxygen recorded, and that it does not have
    computed: tuple[str, ...] = ()  # the macros whose value it includes, which is unknown
    unbalanced: bool = False  # its #if and #endif lines do not pair up, so it counts as unread
    quoted: tuple[str, ...] = ()  # the spellings in quotes that name no file
    bracketed: tuple[str, ...] = ()  # those in angle brackets that name a file beside it
    # From plain sources:
    untracked: bool = False  # no commit has it: it is ignored, or a build's or a submodule's
    # From its listing or its text:
    size: Size | None = None

    @property
    def has_listing(self) -> bool:
        return self.unrecorded is not None

    @property
    def lines(self) -> tuple[Include, ...]:
        """Its includes in every configuration, as far as they are known."""
        return self.includes + self.unrecorded if self.unrecorded else self.includes

    def line(self, target: str) -> Include | None:
        """Returns the include of a target, whether Doxygen recorded it or not."""
        return self.include(target) or _find(self.unrecorded or (), target)

    def include(self, target: str) -> Include | None:
        """Returns the proven include of a target."""
        return _find(self.includes, target)

    def possible_include(self, target: str) -> Include | None:
        return _find(self.possible, target) if self.possible else None

    @property
    def may_include_anything(self) -> bool:
        return self.unbounded or self.coverage is Coverage.UNKNOWN

    @property
    def names_externals(self) -> bool:
        """Whether every external that it includes is among `includes` or `possible`."""
        if self.coverage is Coverage.COMPLETE or self.has_listing:
            return True
        if self.carrier.traits.labels_externals:
            return not self.nameless_direct
        is_like_a_listing = self.carrier.traits.is_unstated and self.coverage is Coverage.PARTIAL
        return is_like_a_listing and any(
            is_external(i.target) for i in self.includes + self.possible
        )


def _find(includes: tuple[Include, ...], target: str) -> Include | None:
    position = bisect_left(includes, target, key=attrgetter("target"))
    found = includes[position : position + 1]
    return found[0] if found and found[0].target == target else None


class Provenance(Struct, frozen=True):
    """How an output was made, as far as that bears on its edges."""

    carrier: Carrier = Carrier.UNSTATED  # the best one used; each file has its own
    listed: Listed = Listed.ALL
    doxygen: str | None = None
    project: str | None = None
    settings: dict[str, str] = {}  # edge-affecting Doxyfile options, where recorded

    @property
    def is_plain(self) -> bool:
        return self.carrier.traits.is_plain

    @property
    def compiler(self) -> str | None:
        return self.settings.get(COMPILER)


class Graph(Struct, frozen=True):
    """Files by path. Every include's target is a key of `files`, or an external."""

    files: dict[str, File]
    inventory: Inventory = Inventory.CLOSED
    provenance: Provenance = Provenance()
    warnings: tuple[Notice, ...] = ()
    name: str = ""  # what reports call it; no part of its content
    path_form: PathForm = PathForm.WRITTEN
    configuration: str | None = None  # the one that its edges hold in, if it is not Doxygen's
    names: dict[str, FileNames] | None = None  # by path, if they were asked for
    site: str | None = None  # the address of its pages, if it was read from there

    def edges(self) -> Iterator[Edge]:
        """Returns the proven edges."""
        for file in self.files.values():
            for include in file.includes:
                yield Edge(file.path, include.target)

    @property
    def edge_count(self) -> int:
        return sum(len(file.includes) for file in self.files.values())

    def would_list(self, path: str) -> bool:
        """Tells whether a file of that kind would be here, if it were in Doxygen's input."""
        if self.inventory is Inventory.OPEN or not self.provenance.listed.surely_has(path):
            return False
        if self.provenance.is_plain:
            return has_source_extension(path) or not extension(path)
        if patterns := self.provenance.settings.get("FILE_PATTERNS"):
            return any(fnmatch(basename(path), pattern) for pattern in patterns.split())
        return extension(path) in map(extension, self.files)

    def adjacency(self) -> dict[str, list[str]]:
        """Returns the targets of each file's proven edges."""
        return {path: [i.target for i in file.includes] for path, file in self.files.items()}

    def includers(self) -> dict[str, list[str]]:
        """Returns the sources of each node's proven edges."""
        includers: dict[str, list[str]] = {}
        for path, file in self.files.items():
            for include in file.includes:
                includers.setdefault(include.target, []).append(path)
        return includers

    def include(self, source: str, target: str) -> Include | None:
        """Returns the proven include behind an edge, for its spelling and line."""
        file = self.files.get(source)
        return file.include(target) if file else None

    def line(self, source: str, target: str) -> Include | None:
        """Returns the include behind an edge of any configuration, for its condition."""
        file = self.files.get(source)
        return file.line(target) if file else None


def by_target(includes: Iterable[Include]) -> tuple[Include, ...]:
    """Returns the includes as a `File` holds them: sorted, and the first for each target."""
    first: dict[str, Include] = {}
    for include in includes:
        first.setdefault(include.target, include)
    return tuple([first[target] for target in sorted(first)])


class Stage(NamedTuple):
    """One graph of a series, which is loaded only when, and as far as, it is needed."""

    excerpt: Callable[[], Graph]  # every file, and at least the includes of the followed name
    whole: Callable[[], Graph]
    is_collapsed: bool  # if not, a scope that shrank was meant to


def same_content(one: Graph, other: Graph) -> bool:
    """Tells whether two graphs say the same, apart from places, sketches, sizes and warnings."""
    is_made_alike = one.inventory == other.inventory and _unnumbered(one) == _unnumbered(other)
    if not is_made_alike or one.names != other.names:
        return False
    return one.files.keys() == other.files.keys() and all(
        file == other.files[path] or _content(file) == _content(other.files[path])
        for path, file in one.files.items()
    )


def _unnumbered(graph: Graph) -> Provenance:
    return replace(graph.provenance, settings=graph.provenance.settings | {PROJECT_NUMBER: ""})


def _content(file: File) -> File:
    unplaced = with_includes(file, lambda lines: tuple(replace(i, line=None) for i in lines))
    return replace(unplaced, page=None, sketch="", size=None)


def with_includes(file: File, change: Callable[[tuple[Include, ...]], tuple[Include, ...]]) -> File:
    """Returns a file with the same change to each of its tuples of includes."""
    return replace(
        file,
        includes=change(file.includes),
        possible=file.possible and change(file.possible),
        unrecorded=file.unrecorded and change(file.unrecorded),
    )


def with_conditions(file: File, conditions: Mapping[str, str]) -> File:
    """Returns a file whose includes have those conditions, by target, or the unrecorded line's."""
    if file.possible:
        conditions = {**conditions, **{i.target: i.when for i in file.unrecorded or () if i.when}}
    if not conditions:
        return file

    def conditional(include: Include) -> Include:
        when = conditions.get(include.target)
        return include if when is None else replace(include, when=when)

    return with_includes(file, lambda includes: tuple(map(conditional, includes)))


def unshadowed(path: str) -> str:
    """Returns a compiler's header as users spell it."""
    return path.rpartition(SHADOWED)[2]
