"""The names that the standard and POSIX headers give, in each version of C and C++.

scripts/derive_platform_names.py writes library.json from a real compiler.
"""

from collections.abc import Collection, Iterator
from functools import cache, cached_property, reduce
from operator import or_
from pathlib import Path

import msgspec
from msgspec import Struct

from differ.cpp.evaluation import CandidatesOf, truth_of
from differ.cpp.headers import limits
from differ.cpp.macros import UNDEFINED, UNKNOWN_VALUE, Macro
from differ.cpp.names import Declaration, Kind, qualified

_STANDARDS = {  # the first that holds
    "c++23": "__cplusplus > 202002",
    "c++20": "__cplusplus > 201703",
    "c++17": "__cplusplus > 201402",
    "c++14": "__cplusplus > 201103",
    "c++11": "defined __cplusplus",
    "c23": "__STDC_VERSION__ > 201710 || defined _ISOC2X_SOURCE",
    "c17": "__STDC_VERSION__ > 201112",
    "c11": "__STDC_VERSION__ > 199901 || defined _ISOC11_SOURCE",
    "c99": "__STDC_VERSION__ > 199409 || defined _ISOC99_SOURCE",
    "c89": "1",
}
# What feature_test_macros(7) says of glibc. GCC and Clang turn everything on for C++.
_IS_STRICT = """!defined _DEFAULT_SOURCE && !defined _BSD_SOURCE && !defined _SVID_SOURCE && (
defined __STRICT_ANSI__ || defined _POSIX_SOURCE || defined _POSIX_C_SOURCE || defined _XOPEN_SOURCE
|| defined _ISOC99_SOURCE || defined _ISOC11_SOURCE || defined _ISOC2X_SOURCE)"""
FEATURES = [  # of each, the first that holds
    {
        "_XOPEN_SOURCE=700": "_XOPEN_SOURCE + 0 >= 700",
        "_XOPEN_SOURCE=600": "_XOPEN_SOURCE + 0 >= 600",
        "_XOPEN_SOURCE=500": "_XOPEN_SOURCE + 0 >= 500 || defined _XOPEN_SOURCE_EXTENDED",
        "_XOPEN_SOURCE": "defined _XOPEN_SOURCE",
    },
    {
        "_POSIX_C_SOURCE=200809L": "_POSIX_C_SOURCE + 0 >= 200809",
        "_POSIX_C_SOURCE=200112L": "_POSIX_C_SOURCE + 0 >= 200112",
        "_POSIX_C_SOURCE=199506L": "_POSIX_C_SOURCE + 0 >= 199506 || defined _REENTRANT",
        "_POSIX_C_SOURCE=199309L": "_POSIX_C_SOURCE + 0 >= 199309",
        "_POSIX_C_SOURCE=2": "_POSIX_C_SOURCE + 0 >= 2",
        "_POSIX_SOURCE": "defined _POSIX_C_SOURCE || defined _POSIX_SOURCE",
    },
    {"_LARGEFILE64_SOURCE": "defined _LARGEFILE64_SOURCE"},
    {"_LARGEFILE_SOURCE": "defined _LARGEFILE_SOURCE"},
]
# The table has these where libstdc++ declares them, or says that it does.
_STANDARD_HOMES = {
    "std::addressof": "memory",
    "std::nullptr_t": "cstddef",
    "std::streamsize": "ios",
    "std::is_heap_until": "algorithm",
    **{f"std::{verb}_heap": "algorithm" for verb in ("is", "make", "pop", "push", "sort")},
}


class NameGroup(Struct, array_like=True, eq=False, dict=True):
    """Names that the same headers give, in every dialect."""

    home: str  # the header to include for them
    is_cpp_library: bool
    givers: list[int]  # by column, a place in the table's list of sets of headers
    names: dict[Kind, str]

    def home_of(self, declaration: Declaration) -> str:
        return _STANDARD_HOMES.get(declaration.name, self.home)

    @cached_property
    def declarations(self) -> list[Declaration]:
        return [
            Declaration(kind, name, "" if kind is Kind.MACRO else detail)
            for kind, words in self.names.items()
            for name, detail in _entries(words)
        ]


class Library(Struct):
    source: str
    headers: str
    members: str  # of the library's classes, where they could hide a name outside
    columns: list[str]  # each a standard, or a feature-test macro
    givers: list[str]  # each a set of headers, as a hexadecimal mask
    groups: list[NameGroup]


class Dialect:
    """A version of C or C++ with its feature-test macros: some columns of the table."""

    def __init__(self, standard: str, *columns: str) -> None:
        self.standard = standard
        self.is_cpp = "++" in standard
        stored = library()
        positions = list(map(stored.columns.index, columns))
        masks = [int(mask, 16) for mask in stored.givers]
        givers = ((g, reduce(or_, (masks[g.givers[n]] for n in positions))) for g in stored.groups)
        self._givers = [(group, mask) for group, mask in givers if mask]
        self._headers = {header: 1 << n for n, header in enumerate(stored.headers.split())}

    def groups_of(self, header: str) -> list[NameGroup]:
        """Returns what a header gives, which is nothing if it is not in the table."""
        bit = self._headers.get(header, 0)
        return [group for group, mask in self._givers if mask & bit]

    @cached_property
    def macros(self) -> dict[str, Macro]:
        """The macros of all its headers. Of their values, only integers and limits are known."""
        listed = (group.names.get(Kind.MACRO, "") for group, _ in self._givers)
        return {m.name: m for words in listed for m in _definitions(words)} | limits().macros

    @cached_property
    def homes(self) -> dict[Declaration, str]:
        return {d: group.home_of(d) for group, _ in self._givers for d in group.declarations}

    def reads_features(self, header: str) -> bool:
        """Tells whether a header reads the feature-test macros, which only the first one does."""
        return bool(self._headers.get(header, 0) & self._of_glibc)

    @cached_property
    def _of_glibc(self) -> int:
        return next(m for g, m in self._givers if "__GLIBC__=" in g.names.get(Kind.MACRO, ""))

    def has_header(self, header: str) -> bool:
        return header in self._headers and (self.is_cpp or header.endswith(".h"))


@cache
def library() -> Library:
    data = Path(__file__).with_name("library.json").read_bytes()
    return msgspec.json.decode(data, type=Library)


@cache
def macro_names() -> frozenset[str]:
    """Returns the macros that some header defines, in some dialect."""
    listed = (group.names.get(Kind.MACRO, "") for group in library().groups)
    return frozenset(name for words in listed for name, _ in _entries(words))


def standard_of(lookup: CandidatesOf) -> str:
    return next(name for name, test in _STANDARDS.items() if truth_of(test, lookup))


def dialect_for(lookup: CandidatesOf) -> Dialect:
    """Returns the dialect under some macros. In doubt, a feature is on."""
    standard = standard_of(lookup)
    if "++" in standard:
        return _dialect(standard, standard)
    if lookup("_GNU_SOURCE") != UNDEFINED:
        return _dialect(standard, f"{standard} _GNU_SOURCE")
    columns = [f"{standard} strict" if truth_of(_IS_STRICT, lookup) else standard]
    for levels in FEATURES:
        columns += [name for name, test in levels.items() if truth_of(test, lookup) is not False][
            :1
        ]
    return _dialect(standard, *columns)


_dialect = cache(Dialect)


def without_inline(declaration: Declaration, inline: Collection[str]) -> Declaration:
    """Leaves inline namespaces out of a name. A header may open one again without saying so."""
    *namespaces, short = declaration.name.split("::")
    if declaration.kind is Kind.USING:
        namespaces, short = [*namespaces, short], ""
    name = ""
    for part in filter(None, namespaces):
        name = name if qualified(name, part) in inline else qualified(name, part)
    return declaration._replace(name=qualified(name, short) if short else name or "::")


def _entries(words: str) -> Iterator[tuple[str, str]]:
    for word in words.split():
        name, _, detail = word.partition("=")
        yield name, detail.replace(",", " ")


def _definitions(words: str) -> Iterator[Macro]:
    for name, value in _entries(words):
        yield Macro(
            f"{name}(...) {UNKNOWN_VALUE}" if value == "()" else f"{name} {value or UNKNOWN_VALUE}"
        )
