"""Finds the header that an `#include` names: the user's own, the library's, or the platform's.

The user's folders often hold one release of the library. A walk must read the release that it is
about in place of that, so each file that is found is asked whether it is a copy.
"""

import os
from collections.abc import Callable, Sequence
from functools import cache
from itertools import takewhile

from differ.breaks.sources import SourceFile, Sources
from differ.cpp.directives import INCLUDES
from differ.cpp.headers import is_platform, is_standard
from differ.cpp.library import Dialect
from differ.cpp.names import Kind, declarations_in, short_name
from differ.cpp.options import Options
from differ.cpp.program import Line, Program
from differ.cpp.search import Resolver, plain
from differ.cpp.walk import Target, Unread
from differ.model.release import Release
from differ.paths import ends_with, external

_SYSTEM_HEADERS = ("stdio.h", "cstdio", "stdarg.h", "bits/c++config.h", "bits/wordsize.h")


class Copies:
    """Tells which of the user's files are headers of the library, in whatever release."""

    def __init__(self, releases: Sequence[Release]) -> None:
        self._releases = releases
        self.spelling_of = cache(self._spelling_of)

    def _spelling_of(self, file: SourceFile) -> str | None:
        place = file.path.replace(os.sep, "/")
        for release in self._releases:
            for path in release.namesakes(place):
                name = release.spelling(path) or path
                is_in_place = ends_with(place, name) and "/" in name
                if path in release.names and _resembles(file, release, path, is_in_place):
                    return name
        return None


def _resembles(file: SourceFile, release: Release, path: str, is_in_place: bool) -> bool:
    """Tells whether a file has much of a header's content, or nearly all if it is elsewhere."""
    names = release.names[path]
    marks = {short_name(d.name) for d in declarations_in(names) if d.kind is not Kind.USING}
    marks |= {step.text for step in names.steps if step.name in INCLUDES}
    lines = {piece.text for piece in file.pieces if piece.name in INCLUDES}
    shared = len(marks & (file.words | lines))
    if is_in_place:
        return shared >= len(marks) / 3
    is_wrapper = any(release.spelled(line[1:-1]) == path for line in lines)
    return shared >= max(len(marks) * 0.8, 1) and not is_wrapper


class Disk:
    """The user's folders, with one unit's options."""

    def __init__(self, options: Options, sources: Sources, resolver: Resolver) -> None:
        self._options = options
        self._sources = sources
        self._resolver = resolver
        self.find = cache(self._find)

    def _find(
        self, beside: str | None, name: str, after: str | None, is_in_table: bool
    ) -> SourceFile | str | None:
        """Returns the file, or its path if it cannot be read. `after` is an `#include_next`'s."""
        options = self._options
        quoted = [beside, *options.quoted_folders] if beside else []
        folders = [*quoted, *options.folders, *options.system_folders]
        if is_in_table:  # then that stands in for the system's own copy
            folders = [*quoted, *options.folders]
            folders += takewhile(lambda f: not _has_own(f, name), options.system_folders)
            folders = [folder for folder in folders if not _is_the_systems(folder)]
        path = self._resolver.find(name, folders, after and plain(after))
        return path and (self._sources.read(os.path.normpath(path)) or os.path.normpath(path))

    def guess(self, name: str) -> SourceFile | None:
        """Returns the only file in the user's folders that a name can mean, for want of an -I."""
        path = self._resolver.guess(name)
        return self._sources.read(os.path.normpath(path)) if path else None


def _has_own(folder: str, name: str) -> bool:
    return _is_the_systems(folder) and os.path.isfile(os.path.join(folder, name))


@cache
def _is_the_systems(folder: str) -> bool:
    return any(os.path.isfile(os.path.join(folder, name)) for name in _SYSTEM_HEADERS)


class HeaderSearch:
    """Finds headers for the walks of one release. `heir` leads from a gone path to a new one."""

    def __init__(
        self,
        release: Release,
        other: Release,
        disk: Disk,
        copies: Copies,
        heir: Callable[[str], str | None] = lambda _: None,
    ) -> None:
        self._release = release
        self._other = other
        self._disk = disk
        self._copies = copies
        self._found: dict[tuple[Line, str, Dialect], Target] = {}
        self._heir = heir
        self.gone: dict[Line, str] = {}  # the name in each line that only the other release has

    def __call__(self, includer: Program, line: Line, name: str, dialect: Dialect) -> Target:
        key = line, name, dialect
        if key not in self._found:
            self._found[key] = self._find(includer, *key)
        return self._found[key]

    def _find(self, includer: Program, line: Line, name: str, dialect: Dialect) -> Target:
        written = plain(name[1:-1])
        if not includer.is_users:
            path = self._release.included(includer.node, line, name)
            if path:
                return self._release.header(path)
        beside = os.path.dirname(includer.node) if includer.is_users and name[0] == '"' else None
        is_in_table = is_standard(external(written)) or dialect.has_header(written)
        file = self._disk.find(
            beside, written, includer.node if line.is_next else None, is_in_table
        )
        if isinstance(file, str):
            return Unread(file)
        if (
            file is None
            and includer.is_users
            and (target := self._in_library(written, line, dialect))
        ):
            return target
        if file is None and not is_platform(external(written)):
            file = self._disk.guess(written)
        if file is None:
            return self._release.outside(written, dialect, is_own=not includer.is_users)
        original = self._copies.spelling_of(file)
        return (original and self._in_library(original, line, dialect)) or file.program

    def _in_library(self, name: str, line: Line, dialect: Dialect) -> Target | None:
        if path := self._release.spelled(name):
            return self._release.header(path)
        path = self._other.spelled(name)
        if path is None or self._release.platform_header(name, dialect):
            return None
        self.gone[line] = name
        # The walk goes on as it will once the line is mended, so that one fault is one finding.
        heir = None if line.is_probe else self._heir(path)
        return self._release.header(heir) if heir else Unread(external(name), is_gone=True)
