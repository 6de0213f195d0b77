"""Reads the standard library of a GCC or a Clang, with the C headers that it includes."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cache
from pathlib import Path

from differ.cpp.evaluation import HAS_INCLUDE, OPERATORS, sure_macro
from differ.cpp.headers import HEADERS
from differ.cpp.listing import Form
from differ.cpp.macros import FREE, UNDEFINED, Candidates
from differ.cpp.search import plain
from differ.errors import SourceError
from differ.model.carriers import Carrier
from differ.model.graph import (
    ANSWERS,
    COMPILER,
    COMPILER_OPTIONS,
    SHADOWED,
    UNUSABLE,
    Graph,
    Provenance,
)
from differ.paths import extension, external, has_source_extension, is_external
from differ.plain.driver import Driver
from differ.plain.graph import Compile, Linked
from differ.plain.project import Reading
from differ.plain.search import Answers
from differ.plain.texts import Location, ParsedFile, Texts
from differ.plain.usual import NO, YES, find_header, probed
from differ.tree.folder import FolderTree

_ERROR = re.compile(r"#\s*error\b")
_OTHER_TARGET = re.compile(r"x?32|64")  # the folders of a compiler with several


def read_library(program: str) -> Reading:
    driver = Driver(program)
    library = _Library(driver)
    if not library.own_folders:
        raise SourceError(
            f"{program} finds no C++ standard library.",
            "Install its headers, such as Debian's libstdc++-12-dev or libc++-dev.",
        )
    files = Linked.of(library).files
    name = "libc++" if "__config" in files else "libstdc++"
    texts = (
        (header, library.locations[header].text()) for header in sorted(HEADERS & files.keys())
    )
    unusable = [
        h for h, text in texts if _ERROR.search(text) and driver.run(f"#include <{h}>").returncode
    ]
    settings = {
        COMPILER: driver.name,
        UNUSABLE: " ".join(unusable),
        COMPILER_OPTIONS: driver.options,
        ANSWERS: " ".join(f"{call}={answer}" for call, answer in sorted(library.answers.items())),
    }
    provenance = Provenance(Carrier.SOURCES, project=name, settings=settings)
    own = {path: library.locations[path] for path in files if library.is_of_cpp(path)}
    return Reading(Graph(files, provenance=provenance), own)


class _Library:
    """The headers in a compiler's folders. It is their surroundings too."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._folders = driver.folders
        self._texts = Texts()
        self._disks = cache(FolderTree)
        self._origins: dict[str, tuple[int, str]] = {}  # each file's folder, and its name there
        self.own_folders = [place for place in self._folders if "c++" in place.parts]
        self.locations: dict[str, Location] = {}
        self.answers: dict[str, str] = {}  # to each `__has_builtin` and its like
        self._holders = cache(self._find_holders)

    @property
    def listed(self) -> list[str]:
        names = [name for place in self.own_folders for name in self._names_in(place)]
        nodes = (self._node(name, 0) for name in (*names, *HEADERS))
        return [node for node in nodes if not is_external(node)]

    def _names_in(self, top: Path) -> Iterator[str]:
        for parent, folders, names in os.walk(top):
            folders[:] = [
                name
                for name in folders
                if Path(parent, name) not in self._folders and not _OTHER_TARGET.fullmatch(name)
            ]
            paths = (Path(parent, name).relative_to(top).as_posix() for name in names)
            yield from (path for path in paths if has_source_extension(path) or not extension(path))

    def is_of_cpp(self, path: str) -> bool:
        return self._folders[self._origins[path][0]] in self.own_folders

    def _find_holders(self, name: str) -> list[int]:
        return [n for n, place in enumerate(self._folders) if (place / name).is_file()]

    def _node(self, name: str, start: int) -> str:
        """Returns the first file of that name, from one of the folders on."""
        holders = self._holders(name)
        number = next((n for n in holders if n >= start), None)
        if number is None or name.startswith(("../", "/")):
            return external(name)
        node = SHADOWED * holders.index(number) + name
        if node not in self._origins:
            place = self._folders[number] / name
            self._origins[node] = number, name
            path = place.relative_to(place.anchor).as_posix()
            self.locations[node] = Location(self._disks(place.anchor), path)
        return node

    def parsed(self, path: str) -> ParsedFile:
        return self._texts.parsed(self.locations[path])

    def find(self, includer: str, spelling: str, form: Form) -> Answers:
        number, name = self._origins[includer]
        beside = plain(f"{name}/../{spelling}")
        if form is Form.QUOTED and number in self._holders(beside):
            return (self._node(beside, number),)
        return (self._node(plain(spelling), number + 1 if form is Form.NEXT else 0),)

    def compiles(self, files: Mapping[str, ParsedFile], included: Set[str]) -> list[Compile]:
        return [Compile(sorted(HEADERS & files.keys()), _Surroundings(self, self._driver))]


class _Surroundings:
    def __init__(self, library: _Library, driver: Driver) -> None:
        self._find = library.find
        self._answers = library.answers
        self._driver = driver

    def find(self, includer: str, header: str, is_next: bool) -> Sequence[str]:
        return find_header(self._find, includer, header, is_next)

    def before(self, includer: str, name: str) -> Candidates:
        candidates = self._predefined(includer, name)
        if name[-1] == ")" and " " not in name and (answer := sure_macro(candidates)):
            self._answers[name] = "".join(answer.body)
        return candidates

    def _predefined(self, includer: str, name: str) -> Candidates:
        if name.startswith(HAS_INCLUDE) and name[-1] == ")":
            nodes = probed(self._find, includer, name)
            return FREE if not nodes else NO if is_external(nodes[0]) else YES
        if macro := self._driver.macros.get(name):
            return (macro,)
        return self._driver.built_in(name) if name.startswith(OPERATORS) else UNDEFINED

    def setters(self, macro: str) -> Mapping[str, Candidates]:
        return {}  # the compiler lacks them too
