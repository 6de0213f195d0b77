"""Reads the graph of a project from its own files."""

import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from differ import notices
from differ.cpp.listing import Form
from differ.cpp.search import plain
from differ.errors import LimitError, NoOutputError
from differ.model.carriers import Carrier
from differ.model.globs import Globs
from differ.model.graph import FOUND_FOLDERS, GIVEN_FOLDERS, Coverage, File, Graph, Provenance
from differ.model.layout import outside_folder
from differ.notices import Notice
from differ.paths import basename, extension, is_external, is_fragment, is_header
from differ.plain.graph import Compile, Linked
from differ.plain.inventory import ProjectFiles
from differ.plain.search import Answers, GivenFolders, Lines, ShownFolders
from differ.plain.texts import Location, ParsedFile, Texts
from differ.plain.usual import Find, UsualSurroundings

Progress = Callable[[str, int, int], None]
_AT_ONCE = 2048  # files whose texts are held


class Reading(NamedTuple):
    graph: Graph
    locations: Mapping[str, Location]  # of the files that could give names


class ProjectReader:
    """Reads a project any number of times, and each time redoes little more than has changed.

    `include` are the -I folders, if they are known. A file in `ignore` may be too large to read.
    """

    def __init__(self, include: Sequence[str] = (), ignore: Sequence[str] = ()) -> None:
        self.texts = Texts()
        self._include = include
        self._ignored = Globs(ignore)
        self._last: tuple[_Project, Linked] | None = None

    def read(
        self, inventory: ProjectFiles, label: str, progress: Progress | None = None
    ) -> Reading:
        if not inventory.listed:
            links = ", but for links that lead nowhere or out of it" if inventory.unreadable else ""
            raise NoOutputError(
                f"There is no C or C++ file in {label}{links}.",
                "Give the folder of the sources. For Doxygen's output, leave out src:.",
            )
        last, self._last = self._last, None
        project = _Project(inventory, self.texts, self._ignored, progress)
        if last and project.takes_over(last[0]):
            linked = last[1] if last[1].update(project) else Linked.of(project)
        else:
            project.choose_search(self._include)
            linked = Linked.of(project)
        self._last = project, linked
        files = linked.files | {
            path: replace(file, untracked=True)
            for path, file in linked.files.items()
            if inventory.is_untracked(path)
        }
        folders = shlex.join(root[:-1] or "." for root in project.search.folders)
        settings = {GIVEN_FOLDERS if self._include else FOUND_FOLDERS: folders}
        warnings = [*_ambiguous(files), *project.warnings(files)]
        if missing := [name for name in self._include if not inventory.has_folder(_root(name))]:
            warnings.append(notices.missing_folder(missing))
        provenance = Provenance(Carrier.SOURCES, settings=settings)
        graph = Graph(files, provenance=provenance, warnings=tuple(sorted(warnings)))
        return Reading(graph, project.locations)


def _root(name: str) -> str:
    return "" if plain(name) == "." else f"{plain(name)}/"


def _ambiguous(files: Mapping[str, File]) -> Iterator[Notice]:
    rivals: dict[str, set[str]] = {}
    for file in files.values():
        for include in file.possible:
            if include.spelling and file.line(include.target) is None:
                rivals.setdefault(include.spelling, set()).add(include.target)
    if spellings := sorted(rivals):
        first = sorted(rivals[spellings[0]])
        yield notices.ambiguous_include(spellings, first)


class _Project:
    search: GivenFolders | ShownFolders
    find: Find
    _asked: set[str]  # the names of the files that it has looked for

    def __init__(
        self, inventory: ProjectFiles, texts: Texts, ignored: Globs, progress: Progress | None
    ) -> None:
        self._inventory = inventory
        self._texts = texts
        self._ignored = ignored
        self._reasons = dict.fromkeys(inventory.unreadable, "a link that leads nowhere, or outside")
        self.listed = [*inventory.listed, *inventory.unreadable]
        self.locations: dict[str, Location] = {}
        self.parsed = cache(self._parse)
        paths = list(inventory.listed)
        for start in range(0, len(paths), _AT_ONCE):
            if progress:
                progress("Reading sources", start, len(paths))
            some = paths[start : start + _AT_ONCE]
            self._read_ahead = texts.read_ahead([inventory.listed[path] for path in some])
            for path in some:
                self.parsed(path)

    def choose_search(self, include: Sequence[str]) -> None:
        self.search = (
            GivenFolders(self._inventory, list(map(_root, include)))
            if include
            else ShownFolders(self._inventory, self._lines(self._inventory.listed))
        )
        self.find, self._asked = _remembering(self.search.find)

    def takes_over(self, earlier: "_Project") -> bool:
        """Takes an earlier reading's search, and tells whether its answers still hold."""
        if not earlier._asked.isdisjoint(self._inventory.names_unlike(earlier._inventory)):
            return False
        self.search, self.find, self._asked = earlier.search, earlier.find, earlier._asked
        self.search.files = self._inventory
        old, new = earlier._inventory.listed.keys(), self._inventory.listed.keys()
        changed = {path for path in old & new if self.parsed(path) is not earlier.parsed(path)}
        gone, come = earlier._lines(changed | old - new), self._lines(changed | new - old)
        return self.search.is_kept(gone, come)

    def _lines(self, paths: Iterable[str]) -> Lines:
        for path in paths:
            if parsed := self.parsed(path):
                yield from ((path, line) for line in parsed.lines)

    def _parse(self, path: str) -> ParsedFile | None:
        place = self._inventory.locate(path)
        if place is None:
            return None
        try:
            parsed = self._read_ahead.get(place) or self._texts.parsed(place)
        except LimitError:
            if path not in self._ignored and not self._inventory.is_untracked(path):
                raise
            self._reasons[path] = "too large"
            return None
        self.locations[path] = place
        return parsed

    def compiles(self, files: Mapping[str, ParsedFile], included: Set[str]) -> list[Compile]:
        """A `.h` is C where the library's C outweighs its C++."""
        is_cpp = {path: parsed.needs_cpp or _is_cpp(path) for path, parsed in files.items()}
        votes = [is_cpp[path] for path in files if not outside_folder(path)]
        is_mostly_cpp = votes.count(True) >= votes.count(False)
        roots: dict[bool, list[str]] = {is_mostly_cpp: []}
        for path, own in is_cpp.items():
            if not (path in included and (is_fragment(path) or not is_header(path))):
                roots.setdefault(is_mostly_cpp if own is None else own, []).append(path)
        outsiders = set(filter(is_external, included))
        is_made = self._inventory.has_template
        return [
            Compile(some, UsualSurroundings(self.find, k, outsiders, is_made))
            for k, some in roots.items()
        ]

    def warnings(self, files: Mapping[str, File]) -> Iterator[Notice]:
        unread = [
            p for p, f in files.items() if f.coverage is Coverage.UNKNOWN and not f.unbalanced
        ]
        if unread := [path for path in unread if path not in self._ignored]:
            reasons = [f"{p} ({self._reasons.get(p, 'too many #if lines')})" for p in unread]
            yield notices.unread_source(reasons)


def _remembering(find: Find) -> tuple[Find, set[str]]:
    names: set[str] = set()

    def noting(includer: str, spelling: str, form: Form) -> Answers:
        names.add(basename(spelling.replace("\\", "/")))
        return find(includer, spelling, form)

    return cache(noting), names


def _is_cpp(path: str) -> bool | None:
    """Returns None for a file that both languages could read."""
    if (suffix := extension(path)) in ("c", "m"):
        return path.endswith(".C")
    return suffix not in ("h", "inc", "def", "inl") or None
