"""How users write the `#include` of a project's header."""

import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from differ.cpp.headers import is_platform
from differ.model.globs import FolderGlobs, Globs, glob_problem
from differ.model.graph import GIVEN_FOLDERS, Graph, unshadowed
from differ.model.layout import GENERIC_FOLDERS, outside_folder
from differ.paths import basename, ends_with, external, folder

_FIELD = re.compile(r"\{(\w*)\}")


class Conventions(NamedTuple):
    """What a project says of its interface, beyond which headers are public."""

    spelling: Mapping[str, str] = {}  # a template for each glob; the first match wins
    own: Sequence[str] = ()  # globs for the externals that are the project's own


def spelling_problem(glob: str, template: str) -> str | None:
    """Returns what is wrong with an entry of `[interface.spelling]`, if anything is."""
    if problem := glob_problem(glob):
        return f"is not a valid glob: {problem}"
    fields = set(_FIELD.findall(template))
    if fields - {"rest", "name", "path"} or {"{", "}"} & set(_FIELD.sub("", template)):
        return "the fields are {rest}, {name} and {path}"
    return "{rest} needs a ** in the glob" if "rest" in fields and "**" not in glob else None


class SpellingRules:
    def __init__(self, templates: Mapping[str, str]) -> None:
        self._rules = [(glob, Globs([glob]), template) for glob, template in templates.items()]

    def of(self, path: str) -> str | None:
        for glob, globs, template in self._rules:
            if path in globs:
                fields = {"name": basename(path), "path": path, "rest": _rest(glob, path)}
                return _FIELD.sub(lambda match: fields[match[1]], template.strip('<>"'))  # noqa: B023
        return None


def _rest(glob: str, path: str) -> str:
    """Returns the path from where the glob's last `**` starts."""
    before = glob.rpartition("**")[0]
    return path.removeprefix(FolderGlobs([before]).leading(folder(path))) if before else path


def _is_a_systems_header(spelling: str) -> bool:
    is_of_c = spelling.endswith(".h") and folder(spelling) in ("", "sys/")
    return is_of_c and is_platform(external(spelling))


class Spellings:
    """The spellings of one graph's headers. Lines in `others` count for the paths that it has."""

    def __init__(
        self,
        graph: Graph,
        is_public: Callable[[str], bool],
        templates: Mapping[str, str] = {},
        others: Sequence[Graph] = (),
    ) -> None:
        self._graph = graph
        self._graphs = [graph, *others]
        self._is_public = is_public
        self.rules = SpellingRules(templates)

    def of(self, path: str) -> str | None:
        """Returns the spelling that is set, else one that is proven, else the usual one."""
        if self._graph.provenance.compiler:
            return unshadowed(path)
        return (
            self.rules.of(path)
            or self._proven(path)
            or self._below_include(path)
            or self._from_the_top(path)
        )

    def _proven(self, path: str) -> str | None:
        if spellings := self._written.get(path):
            return max(spellings, key=len)
        if not self.roots:
            return None
        places = [(folder(path), False)]
        places += [(path[: slash.end()], True) for slash in re.finditer("/", path)]
        fitting = [self._ranked_roots[place] for place in places if place in self._ranked_roots]
        return path.removeprefix(min(fitting)[1]) if fitting else None

    @cached_property
    def _ranked_roots(self) -> dict[tuple[str, bool], tuple[int, str]]:
        """The most used root, with its rank, by its folder and whether subfolders count."""
        ranked: dict[tuple[str, bool], tuple[int, str]] = {}
        for rank, ((root, top), _) in enumerate(self.roots.most_common()):
            ranked.setdefault((root + top, bool(top)), (rank, root))
        return ranked

    def _below_include(self, path: str) -> str | None:
        file = self._graph.files.get(path)
        _, found, rest = f"/{file.prefix if file else ''}{path}".rpartition("/include/")
        return rest if found else None

    def _from_the_top(self, path: str) -> str | None:
        """Plain sources are searched from the folders given, or else from their top one."""
        provenance = self._graph.provenance
        if given := provenance.settings.get(GIVEN_FOLDERS):
            roots = ("" if name == "." else f"{name}/" for name in shlex.split(given))
            return next((path.removeprefix(root) for root in roots if path.startswith(root)), None)
        is_generic = path.partition("/")[0] in (*GENERIC_FOLDERS, "lib") or outside_folder(path)
        return path if provenance.is_plain and not is_generic else None

    @cached_property
    def roots(self) -> Counter[tuple[str, str]]:
        """Each folder that must be on the include path, with the top folder spelled below it.

        A bare name says nothing of the subfolders, which may be installed flat beside it.
        """
        return Counter(
            (
                path.removesuffix(spelling),
                folder(spelling).partition("/")[0] + "/" * ("/" in spelling),
            )
            for path in sorted(self._written)
            for spelling in sorted(self._written[path])
        )

    @cached_property
    def _written(self) -> dict[str, set[str]]:
        written: dict[str, set[str]] = {}
        for graph in self._graphs:
            for target, spelling in self._searched_lines(graph):
                if target in self._graph.files:
                    written.setdefault(target, set()).add(spelling)
        return written

    def _searched_lines(self, graph: Graph) -> Iterator[tuple[str, str]]:
        """Yields the lines of public headers that only the include path can resolve."""
        searched: list[tuple[tuple[str, str], str, str]] = []
        relative: Counter[tuple[str, str]] = Counter()
        for path in filter(self._is_public, graph.files):
            for line in graph.files[path].lines:
                spelling = line.spelling
                if not spelling or line.target not in graph.files:
                    continue
                folders = folder(path), folder(line.target)
                if spelling.startswith("../"):
                    relative[folders] += 1
                elif ends_with(line.target, spelling):
                    is_beside = posixpath.join(folder(path), spelling) == line.target
                    # A quoted "time.h" shows nothing of what users write.
                    is_doubtful = _is_a_systems_header(spelling)
                    if not (is_beside or is_doubtful or graph.files[line.target].ending):
                        searched.append((folders, line.target, spelling))
        # Among many relative lines between two folders, a bare name is one that a move left stale.
        bare = Counter(folders for folders, _, spelling in searched if "/" not in spelling)
        for folders, target, spelling in searched:
            if "/" in spelling or bare[folders] >= relative[folders]:
                yield target, spelling
