"""Whose an external header is: the platform's, a third party's, or the project's own, unread."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import cache, cached_property

from differ import notices
from differ.cpp.headers import is_platform, is_standard
from differ.model.globs import Globs
from differ.model.graph import Graph
from differ.model.layout import (
    GENERIC_FOLDERS,
    folders_of,
    outside_folder,
    sounds_generated,
    words_of,
)
from differ.model.resolve import spelled_ending
from differ.notices import Notice
from differ.paths import (
    PathsByEnding,
    bare,
    ends_with,
    extension,
    folder,
    is_external,
    is_fragment,
    is_header,
)

_SHARED_FOLDERS = frozenset({"boost", "google", "sys", "linux"})  # many libraries install there


class Origin(Enum):
    STANDARD = auto()
    PLATFORM = auto()  # of POSIX, an operating system or a compiler
    OWN = auto()  # generated, outside Doxygen's input, or a file that a line does not single out
    THIRD_PARTY = auto()


class Externals:
    """Tells whose each external of some graphs is.

    `spellings` gives those of the public headers, when they are first needed.
    """

    def __init__(
        self, graphs: Sequence[Graph], own: Sequence[str], spellings: Callable[[], Iterable[str]]
    ) -> None:
        self._graphs = graphs
        self._own = Globs(own)
        self._spellings = spellings
        self.origin = cache(self._origin)

    def is_third_party(self, node: str) -> bool:
        return is_external(node) and self.origin(node) is Origin.THIRD_PARTY

    def is_unread(self, node: str) -> bool:
        """Tells whether it is a file of the project that the docs lack, and that people wrote.

        Such a file may include anything. A generated one, which nearly every file reaches, is
        taken to include nothing.
        """
        if not is_external(node) or self.origin(node) is not Origin.OWN:
            return False
        spelling = _spelling(node)
        return is_fragment(spelling) or not (sounds_generated(spelling) or node in self._own)

    def is_absent(self, node: str) -> bool:
        """Tells whether it seems to be a written file of the project, and names none."""
        return self.is_unread(node) and node not in self._own and not self._fits_a_file(node)

    def is_missing(self, node: str) -> bool:
        """Tells whether it can only be a written file of the project, and names none."""
        spelling = _spelling(node)
        if not self.is_absent(node):
            return False
        is_near = is_relative(spelling) or folder(spelling) in self._spelled_folders
        return is_header(spelling) and bool(
            is_near or is_fragment(spelling) or self.in_other_case(node)
        )

    def in_other_case(self, node: str) -> str | None:
        """Returns the file that it would name if letter case did not matter."""
        ending = spelled_ending(bare(node))
        paths = (self._by_lower[p] for p in self._by_lower_ending.ending_in(ending.lower()))
        return min((p for p in paths if not ends_with(p, ending)), default=None)

    @cached_property
    def _by_lower(self) -> dict[str, str]:
        return {path.lower(): path for path in sorted(self._graphs[-1].files)}

    @cached_property
    def _by_lower_ending(self) -> PathsByEnding:
        return PathsByEnding(self._by_lower)

    @cached_property
    def _spelled_folders(self) -> set[str]:
        return set(map(folder, self._spellings())) - {""}

    def _origin(self, node: str) -> Origin:
        if is_standard(node):
            return Origin.STANDARD
        if node in self._own:
            return Origin.OWN
        if is_platform(node) or self._graphs[-1].provenance.compiler:
            return Origin.PLATFORM
        return Origin.OWN if self._looks_own(node) else Origin.THIRD_PARTY

    def _looks_own(self, node: str) -> bool:
        spelling = _spelling(node)
        if is_relative(spelling) or self._fits_a_file(node):
            return True
        # A wrapper such as `Lua.h` includes the library's `lua.h`.
        if (twin := self.in_other_case(node)) and not self._graphs[-1].line(twin, node):
            return True
        if "/" in spelling:
            is_own_fragment = is_fragment(spelling) and folders_of(spelling)[0] in self._folders
            return is_own_fragment or _namespace(spelling) in self._namespaces
        first, *others = words_of(spelling.rpartition(".")[0])
        is_generated = sounds_generated(first) and not others
        is_branded = bool(others) and first in self._brands
        return is_generated or is_branded or is_fragment(spelling)

    def _fits_a_file(self, node: str) -> bool:
        """Tells whether it names some file that is not just a wrapper around it."""
        ending = spelled_ending(bare(node))
        paths = list(self._by_ending.ending_in(ending))
        # STRIP_FROM_PATH can cut into what is spelled, as a line that found the file shows.
        paths += [self._found[ending]] if ending in self._found else []
        fitting = [graph.files[p] for graph in self._graphs for p in paths if p in graph.files]
        return bool(fitting) and not any(file.line(node) for file in fitting)

    @cached_property
    def _found(self) -> dict[str, str]:
        files = (file for graph in self._graphs for file in graph.files.values())
        lines = (line for file in files for line in file.lines if not is_external(line.target))
        return {line.spelling: line.target for line in lines if line.spelling}

    @cached_property
    def _by_ending(self) -> PathsByEnding:
        return PathsByEnding(self._paths)

    @cached_property
    def _paths(self) -> set[str]:
        return {path for graph in self._graphs for path in graph.files}

    @cached_property
    def _folders(self) -> set[str]:
        return {name for path in self._paths for name in folders_of(path)}

    @cached_property
    def _only_top(self) -> set[str]:
        """The top folder that holds all of the library, or nothing if there are several."""
        tops = {_namespace(path) for path in self._paths if not outside_folder(path)}
        return tops if len(tops) == 1 else set()

    @cached_property
    def _namespaces(self) -> set[str]:
        """The folders that the project's own headers are spelled in, or else its only top one."""
        spelled = {_namespace(spelling) for spelling in self._spellings()} - {""}
        return spelled or self._only_top - GENERIC_FOLDERS - {""}

    @cached_property
    def _brands(self) -> set[str]:
        projects = (graph.provenance.project or "" for graph in self._graphs)
        names = {*projects, *self._namespaces, *self._only_top}
        return {name.lower() for name in names} - GENERIC_FOLDERS - {""}


def is_relative(spelling: str) -> bool:
    return spelling.startswith(("./", "../", ".\\", "..\\"))


def _spelling(node: str) -> str:
    return bare(node).replace("\\", "/")


def _namespace(spelling: str) -> str:
    names = folders_of(spelling)
    if names and names[0] in _SHARED_FOLDERS:
        return "/".join(names[:2]) if names[1:] else ""
    return names[0] if names else ""


def unread_fragments(graph: Graph, externals: Externals) -> list[str]:
    """Returns the project's fragments that lines name, of the kinds that Doxygen does not list."""
    targets = {line.target for file in graph.files.values() for line in file.lines}
    fragments = (node for node in targets if is_external(node) and is_fragment(bare(node)))
    return sorted(n for n in fragments if externals.is_unread(n) and not graph.would_list(bare(n)))


def fragment_notices(graph: Graph, externals: Externals) -> Iterator[Notice]:
    if unread := unread_fragments(graph, externals):
        extensions = sorted({extension(bare(node)) for node in unread})
        yield notices.unread_fragments(
            unread, extensions, "FILE_PATTERNS" in graph.provenance.settings
        )
