"""What lies around a project by default: GCC for Linux, and headers that are not at hand."""

import re
from collections.abc import Callable, Mapping, Sequence, Set
from functools import cache
from typing import NamedTuple

from differ.cpp.directives import Directive
from differ.cpp.evaluation import HAS_INCLUDE
from differ.cpp.headers import is_platform
from differ.cpp.library import Dialect
from differ.cpp.listing import Form
from differ.cpp.macros import FREE, Candidates, Macro
from differ.cpp.names import Kind
from differ.cpp.options import Options
from differ.cpp.platform import Platform, platform_for
from differ.cpp.search import header_name
from differ.model.layout import sounds_generated
from differ.paths import bare, basename, is_external
from differ.plain.search import Answers

Find = Callable[[str, str, Form], Answers]
YES, NO = (Macro(f"{HAS_INCLUDE} 1"),), (Macro(f"{HAS_INCLUDE} 0"),)
_WORD = re.compile(r"[a-z]+")


def find_header(find: Find, includer: str, header: str, is_next: bool) -> Answers:
    """Finds a header that is given in its brackets or quotes."""
    form = Form.NEXT if is_next else Form.QUOTED if header[0] == '"' else Form.BRACKETED
    return find(includer, header[1:-1].strip(), form)


def probed(find: Find, includer: str, call: str) -> Answers:
    """Returns what a `__has_include(…)` asks for, or nothing if it is not such a call."""
    operator, _, operand = call.partition("(")
    header = header_name(operand) if operator.startswith(HAS_INCLUDE) else None
    return find_header(find, includer, header, operator.endswith("_next")) if header else ()


class _Outsiders(NamedTuple):
    in_the_table: list[str]  # the standard and POSIX headers, whose macros are known
    of_the_platform: list[str]
    configurations: list[str]
    libraries: list[str]
    by_start: dict[str, list[str]]  # those again, by how a word of their name starts


class UsualSurroundings:
    """`is_made` tells whether the project's build writes a header of that name."""

    def __init__(
        self, find: Find, is_cpp: bool, outsiders: Set[str], is_made: Callable[[str], bool]
    ) -> None:
        self._find = find
        self._is_made = is_made
        self._platform = _platform(is_cpp)
        self._kinds = self._sorted(outsiders)

    def find(self, includer: str, header: str, is_next: bool) -> Sequence[str]:
        return find_header(self._find, includer, header, is_next)

    def before(self, includer: str, name: str) -> Candidates:
        if name[-1] != ")":
            return self._platform.candidates(name)
        nodes = probed(self._find, includer, name)
        if len(nodes) != 1:
            return FREE
        # A header that differ lacks may still be on the machine.
        is_there = not is_external(nodes[0]) or self._platform.dialect.has_header(bare(nodes[0]))
        return YES if is_there else FREE

    def setters(self, macro: str) -> Mapping[str, Candidates]:
        """A configuration may define any macro, and a library those that are named after it."""
        kinds, dialect = self._kinds, self._platform.dialect
        found: dict[str, Candidates] = {}
        if first := macro.partition("_")[0].lower():
            libraries = kinds.libraries if "VERSION" in macro else kinds.by_start.get(first, ())
            found = dict.fromkeys((*kinds.configurations, *libraries), FREE)
        if self._platform.after_any_headers(macro) is FREE or macro in dialect.macros:
            found |= dict.fromkeys(kinds.of_the_platform, FREE)
            widest = dialect if dialect.is_cpp else _with_every_feature()
            for node in kinds.in_the_table:
                if macro in _macros_of(dialect, bare(node)):
                    found[node] = (dialect.macros[macro],)
                elif macro in _macros_of(widest, bare(node)):
                    found[node] = FREE
        return found

    def _sorted(self, outsiders: Set[str]) -> _Outsiders:
        kinds = _Outsiders([], [], [], [], {})
        for node in outsiders:
            header = bare(node)
            if self._platform.dialect.has_header(header):
                kinds.in_the_table.append(node)
            elif is_platform(node):
                kinds.of_the_platform.append(node)
            elif sounds_generated(header) or self._is_made(basename(header)):
                kinds.configurations.append(node)
            else:
                kinds.libraries.append(node)
                for word in _WORD.findall(header.lower()):
                    for end in range(2, len(word) + 1):
                        kinds.by_start.setdefault(word[:end], []).append(node)
        return kinds


@cache
def _platform(is_cpp: bool) -> Platform:
    return platform_for(Options(), is_cpp)


@cache
def _with_every_feature() -> Dialect:
    return platform_for(Options(macros=(Directive("define", "_GNU_SOURCE 1"),)), False).dialect


@cache
def _macros_of(dialect: Dialect, header: str) -> frozenset[str]:
    listed = (group.names.get(Kind.MACRO, "") for group in dialect.groups_of(header))
    return frozenset(word.partition("=")[0] for words in listed for word in words.split())
