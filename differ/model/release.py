"""One release of a library, as a compiler would find and read its headers."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property

from msgspec.structs import replace

from differ.cpp.headers import is_only_cpp, is_platform, is_standard
from differ.cpp.index import NameIndex
from differ.cpp.library import Dialect, library
from differ.cpp.names import (
    NEED,
    Declaration,
    FileNames,
    Kind,
    Members,
    declarations_in,
    have_needs,
)
from differ.cpp.needs import HeaderNeed
from differ.cpp.options import Command, Options
from differ.cpp.platform import platform_for
from differ.cpp.program import Line, Program, program_of
from differ.cpp.search import Resolver, plain
from differ.cpp.walk import PlatformHeader, Target, Unread, Walk
from differ.model.graph import ANSWERS, COMPILER_OPTIONS, Graph
from differ.paths import ends_with, external, folder

_OF_THE_SYSTEM = ("sys/", "linux/", "asm/", "mach/")
# The macros by which users ask which C++ library they have, and what it has.
_TELLING = ("__cpp_lib_", "__GLIBCXX__", "_GLIBCXX_RELEASE", "_LIBCPP_VERSION")


def index_of(*releases: Mapping[str, FileNames]) -> NameIndex:
    """Returns the index of the platform's names, and of those releases'."""
    platform = [each for group in library().groups for each in group.declarations]
    files = [file for release in releases for file in release.values()]
    return NameIndex([*platform, *(each for file in files for each in declarations_in(file))])


class Release:
    """The headers of one release, and which of them an `#include` leads to.

    `spelling` gives how users write a path, without brackets, where that is known. `system` is
    a compiler's own library, whose headers take the place of the table's.
    """

    def __init__(
        self,
        graph: Graph,
        names: Mapping[str, FileNames],
        index: NameIndex,
        spelling: Callable[[str], str | None],
        system: "Release | None" = None,
    ) -> None:
        self.system = system
        self.graph = graph
        self.names = names
        self.index = index
        self.spelling = spelling
        self.as_platform_header = cache(self._as_platform_header)
        self._programs: dict[str, Program] = {}
        self._found: dict[tuple[Line, str], str | None] = {}
        self._platform: dict[tuple[Dialect, str], PlatformHeader | None] = {}
        # Of a compiler's C library, the table knows more than a scan of each file could.
        self._files = names if graph.provenance.compiler else graph.files
        self._resolver = Resolver(self._files, self._files.__contains__)

    def header(self, path: str) -> Program | Unread:
        if path not in self.names:
            return Unread(path)
        if path not in self._programs:
            self._programs[path] = program_of(
                path, self.names[path].steps, self.index, is_users=False
            )
        return self._programs[path]

    def namesakes(self, name: str) -> Sequence[str]:
        return self._resolver.namesakes(name)

    def spelled(self, name: str) -> str | None:
        """Returns the header that users get by writing this name, if it is the library's."""
        namesakes = self.namesakes(name)
        if self.graph.provenance.compiler:
            return name if name in self._files else None
        exact = [path for path in namesakes if self.spelling(path) == name]
        if exact or is_platform(external(name)):
            return min(exact, default=None)
        if name in self._files:
            return name
        # Where no spelling is known, or one is a bare name, an include folder may be anywhere.
        fitting = [path for path in namesakes if self._could_be_spelled(path, name)]
        return fitting[0] if len(fitting) == 1 else None

    def _could_be_spelled(self, path: str, name: str) -> bool:
        spelling = self.spelling(path)
        if ends_with(path, name):
            return "/" in name or spelling is None
        project = (self.graph.provenance.project or "").lower()
        top = name.partition("/")[0]
        is_own_folder = top.lower() in project.split() or top in path.split("/")[:-1]
        return is_own_folder and (spelling is None or ends_with(name, spelling))

    def included(self, includer: str, line: Line, name: str) -> str | None:
        """Returns the file that a line of the release leads to, if that is one of its own."""
        if (line, name) not in self._found:
            self._found[line, name] = None if line.is_next else self._own(includer, name)
        return self._found[line, name]

    def _own(self, includer: str, name: str) -> str | None:
        written = plain(name[1:-1])
        if name[0] == '"' and (beside := self._resolver.find(written, [folder(includer)])):
            return beside
        if not is_platform(external(written)):
            for include in self.graph.files[includer].lines:
                if include.spelling == name[1:-1] and include.target in self._files:
                    return include.target
        return self.spelled(written)

    def platform_header(self, name: str, dialect: Dialect) -> PlatformHeader | None:
        if self.system and dialect.is_cpp and self.system.stands_for(name):
            return self.system.as_platform_header(name, dialect)
        if (dialect, name) not in self._platform:
            # A release of the C++ library takes the place of the one in the table.
            groups = dialect.groups_of(name)
            kept = [g for g in groups if not (g.is_cpp_library and self.is_cpp_library)]
            names = self.index.bits(each for group in kept for each in group.declarations)
            is_there = dialect.has_header(name) and (name.endswith(".h") or not self.is_cpp_library)
            self._platform[dialect, name] = (
                PlatformHeader(external(name), names) if is_there else None
            )
        return self._platform[dialect, name]

    def stands_for(self, name: str) -> bool:
        """Tells whether a compiler's library decides what a header gives, and if there is one."""
        return name in self._files or is_only_cpp(external(name))

    def _as_platform_header(self, name: str, dialect: Dialect) -> PlatformHeader | None:
        header = self.header(name)
        if not isinstance(header, Program):
            return None
        options = self.with_own_compiler(Options(standard=dialect.standard.replace("c", "gnu")))
        walk = Walk(platform_for(options, is_cpp=True), self.index, self.find, dialect).run(header)
        macros = {n: macro for n, macro in walk.definitions.items() if n.startswith(_TELLING)}
        return PlatformHeader(external(name), walk.maybe, macros)

    def with_own_compiler(self, options: Options) -> Options:
        """Returns the options with the compiler whose library this is, if it is one's."""
        family, _, version = (self.graph.provenance.compiler or "").partition(" ")
        if not family:
            return options
        own = self.compiler_options
        return replace(
            options,
            compiler=family.lower(),
            version=version.partition(".")[0],
            standard=options.standard or own.standard or (None if options.version else "gnu++17"),
            macros=own.macros + options.macros,
            others=own.others + options.others,
            answers=tuple(self.graph.provenance.settings.get(ANSWERS, "").split()),
        )

    @cached_property
    def compiler_options(self) -> Options:
        """Those that a compiler was named with."""
        words = shlex.split(self.graph.provenance.settings.get(COMPILER_OPTIONS, ""))
        return Command(["c++", *words], ".").options({})

    def find(self, includer: Program, line: Line, name: str, dialect: Dialect) -> Target:
        """Finds a header for a walk that has no user's code."""
        path = self.included(includer.node, line, name)
        return self.header(path) if path else self.outside(name[1:-1], dialect)

    def outside(self, name: str, dialect: Dialect, is_own: bool = False) -> Target:
        """Returns a header that is neither the library's nor in the user's folders.

        `is_own` says that the line is the library's.
        """
        node = external(name)
        is_internal = is_own and self.is_cpp_library and not name.startswith(_OF_THE_SYSTEM)
        return self.platform_header(name, dialect) or Unread(
            node, is_platform(node), is_internal=is_internal
        )

    @cached_property
    def is_cpp_library(self) -> bool:
        return all(map(self.spelled, ("cstddef", "new", "type_traits")))

    @cached_property
    def is_c(self) -> bool:
        """Whether nothing shows C++: no namespace, and no header but a `.h`."""
        steps = [step for names in self.names.values() for step in names.steps]
        included = [text.strip('<>"') for action, text in steps if action == "include"]
        headers = [*self.names, *(name for name in included if is_standard(external(name)))]
        needed = (HeaderNeed.read(step.text).name for step in steps if step.name == NEED)
        has_namespace = any(step.name == Kind.NAMESPACE for step in steps) or any(
            "::" in name for name in needed
        )
        return not has_namespace and all(name.endswith(".h") for name in headers)

    @cached_property
    def declaring(self) -> dict[str, dict[Declaration, list[str]]]:
        """The files that have each declaration, by its name."""
        found: dict[str, dict[Declaration, list[str]]] = {}
        for path, names in self.names.items():
            for each in dict.fromkeys(declarations_in(names)):
                found.setdefault(each.name, {}).setdefault(each, []).append(path)
        return found

    def files_with(self, declaration: Declaration) -> list[str]:
        return self.declaring.get(declaration.name, {}).get(declaration, [])

    def offers(self, declaration: Declaration, dialect: Dialect) -> bool:
        """Tells whether some header has a declaration, be it the release's or the platform's."""
        if self.files_with(declaration) or (self.system and self.system.files_with(declaration)):
            return True
        is_replaced = (self.is_cpp_library or self.system) and "::" in declaration.name
        return not is_replaced and declaration in dialect.homes

    @cached_property
    def includers(self) -> dict[str, list[str]]:
        """The files that include each node, under any condition."""
        found: dict[str, list[str]] = {}
        for path, file in self.graph.files.items():
            for line in file.lines:
                found.setdefault(line.target, []).append(path)
        return found

    @cached_property
    def classes(self) -> dict[str, Members]:
        found: dict[str, Members] = {}
        for names in self.names.values():
            for name, members in (names.classes or {}).items():
                found[name] = found[name].joined(members) if name in found else members
        return found

    @cached_property
    def has_needs(self) -> bool:
        return have_needs(self.names)

    @cached_property
    def members(self) -> frozenset[str]:
        own = (name for names in self.names.values() for name in names.members)
        of_the_platform = self.system.members if self.system else library().members.split()
        return frozenset([*own, *of_the_platform])
