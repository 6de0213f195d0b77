"""The macros with which a project's files are scanned."""

from collections.abc import Mapping, Sequence
from functools import cache, partial

from differ.analysis.line_reach import LineReach
from differ.cpp.directives import Directive
from differ.cpp.macros import Lookup, Macro
from differ.cpp.names import FileNames
from differ.cpp.options import Options
from differ.cpp.platform import platform_for
from differ.cpp.program import Program
from differ.cpp.scan.keywords import looks_like_a_macro
from differ.cpp.walk import Walk
from differ.model.graph import Graph
from differ.model.release import Release, index_of


class ReleaseMacros:
    """The release's macros as they are on the usual platform, and else as first defined."""

    def __init__(self, graph: Graph, directives: Mapping[str, Sequence[Directive]]) -> None:
        self._graph = graph
        self._reach = LineReach(graph)
        self._definers: dict[str, set[str]] = {}
        first: dict[str, Macro] = {}
        for path, own in directives.items():
            undefined = {text for name, text in own if name == "undef"}
            for macro in (Macro(text) for name, text in own if name == "define"):
                if not macro.is_a_renaming:  # which would hide the name where it is not in force
                    first.setdefault(macro.name, macro)
                if macro.name not in undefined:
                    self._definers.setdefault(macro.name, set()).add(path)
        platform = platform_for(Options(), is_cpp=True)
        self._macros = {**platform.macros, **first, **_usual_macros(graph, directives)}

    def seen_from(self, path: str) -> Lookup:
        """Returns the macros of the headers that a file includes, and all in a macro's style.

        A header need not include the one with its macros, but it must not get a stranger's `min`.
        """
        reached = cache(partial(self._reached_from, path))

        def lookup(name: str) -> Macro | None:
            macro = self._macros.get(name)
            if macro is None or looks_like_a_macro(name):
                return macro
            return None if reached().isdisjoint(self._definers.get(name, ())) else macro

        return lookup

    def _reached_from(self, start: str) -> set[str]:
        """It stops at a header that includes this one, which may define its macros afterwards."""
        component = self._reach.ever.component
        reached, pending = set(), [start]
        while pending:
            for line in self._graph.files[pending.pop()].lines:
                is_new = line.target in self._graph.files and line.target not in reached
                if is_new and component[line.target] != component[start]:
                    reached.add(line.target)
                    pending.append(line.target)
        return reached


def _usual_macros(graph: Graph, directives: Mapping[str, Sequence[Directive]]) -> dict[str, Macro]:
    names = {path: FileNames(tuple(own)) for path, own in directives.items()}
    release = Release(graph, names, index_of(), lambda path: path)
    programs = [p for p in map(release.header, sorted(directives)) if isinstance(p, Program)]
    platform = platform_for(release.with_own_compiler(Options()), is_cpp=True)
    return Walk(platform, release.index, release.find).run(*programs).definitions
