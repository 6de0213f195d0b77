"""Which files and standard headers give a name."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cache, reduce
from operator import and_, or_
from typing import NamedTuple

from differ.analysis.reach import positions
from differ.cpp.headers import HEADERS, guaranteed_by, still_brought_by
from differ.cpp.library import library
from differ.cpp.names import Declaration, Kind, namespace_of, short_name
from differ.paths import external
from differ.weight.closures import Closures
from differ.weight.contents import Content
from differ.weight.references import Reference

TYPES = (Kind.TYPE, Kind.FORWARD, Kind.ALIAS)
_FAMILY = re.compile(r"_?[A-Za-z0-9]+_|SIG|E(?=[A-Z]+$)")
_EXTENDED = "<stdlib.h> <cstdlib> <string.h> <cstring> <stdio.h> <cstdio> <unistd.h>".split()
_INTERCHANGEABLE = (Kind.FORWARD, Kind.NAMESPACE)


class Provider(NamedTuple):
    """A declaration, and the nodes that have it, as bits."""

    declaration: Declaration
    namespace: str  # its last part
    anywhere: int
    home: int  # where a programmer would look for it
    tiers: tuple[int, ...]  # the best first; any one node of a tier will do
    standard_home: str | None = None
    is_companion: bool = False  # it is about a type that is defined with it, and comes with that


class Providers:
    """The names of a project, and of the platform's headers in C++ alone or in C too."""

    def __init__(self, closures: Closures, contents: Mapping[str, Content], is_cpp: bool) -> None:
        self._closures = closures
        self._is_cpp = is_cpp
        self._by_name: dict[str, list[Provider]] = {}
        for path, content in contents.items():
            bit = closures.bit[path]
            macros = (Declaration(Kind.MACRO, name) for name in content.macros)
            for each in (*content.declarations, *macros):
                if each.kind not in (Kind.USING, Kind.SPECIALISATION):
                    self._add(Provider(each, _namespace(each), bit, bit, (bit,)))
        self._families: dict[str, int] = {}
        self._add_the_platforms()
        self.macros = self._names_of(Kind.MACRO)
        self.types = self._names_of(*TYPES)
        self.forwarded = self._names_of(Kind.FORWARD)
        self._classes = self._names_of(Kind.TYPE, Kind.FORWARD) - self._names_of(Kind.NAMESPACE)

    def named(self, name: str) -> Sequence[Provider]:
        return self._by_name.get(name, ())

    def meant_by(
        self, reference: Reference, namespaces: Set[str], is_member: bool
    ) -> list[Provider]:
        """Returns all that a reference could mean, wherever it is declared."""
        name, qualifier, is_called, arguments = reference
        found = [p for p in self.named(name) if p.declaration.kind is not Kind.MACRO]
        if qualifier is None:
            is_by_arguments = is_called and self._is_cpp and not is_member
            return [
                p
                for p in found
                if p.namespace in namespaces
                or (is_by_arguments and p.declaration.kind is Kind.FUNCTION)
            ]
        own = [
            p
            for p in found
            if p.namespace == qualifier or not (qualifier or p.namespace in ("std",))
        ]
        if not own and qualifier not in self._classes:
            own = found  # by an alias, a using-directive or an inline namespace
        fitting = [
            p
            for p in own
            if p.declaration.kind is not Kind.FUNCTION or p.declaration.takes(arguments)
        ]
        return fitting or own

    def likely_homes(self, name: str, or_usual: bool = True) -> int:
        """Returns the headers in which another platform may have a name that this one lacks.

        Those have names of its family, or else are the usual places for an extension.
        """
        posix = name.removeprefix("_")  # Windows has `_O_RDONLY` and `_stat`
        twins = (each.home for each in self.named(posix) if each.standard_home and posix != name)
        families = [self._families[f] for f in map(_family, (name, posix)) if f in self._families]
        is_usual = or_usual and not (families or name.isupper() or name.startswith("__"))
        return reduce(or_, (*twins, *families), self._closures.mask(_EXTENDED) * is_usual)

    def _add(self, provider: Provider) -> None:
        self._by_name.setdefault(short_name(provider.declaration.name), []).append(provider)

    def _names_of(self, *kinds: Kind) -> set[str]:
        rows = self._by_name.items()
        return {name for name, own in rows if any(p.declaration.kind in kinds for p in own)}

    def _add_the_platforms(self) -> None:
        table, mask = library(), self._closures.mask
        headers = list(map(external, table.headers.split()))
        columns = [n for n, name in enumerate(table.columns) if "++" in name or not self._is_cpp]
        of_table = cache(lambda bits: mask(h for n, h in enumerate(headers) if bits >> n & 1))
        portable = cache(lambda home: mask(h for h in headers if _twins(home) & _with_brought(h)))
        homes = [(each, group.home) for group in table.groups for each in group.declarations]
        types = {(home, short_name(each.name)) for each, home in homes if each.kind is Kind.TYPE}
        defined = {name for _, name in types}
        of_c = {f"std::{each.name}": home for each, home in homes if each.kind is Kind.ALIAS}
        for group in table.groups:
            givers = [bits for n in columns if (bits := int(table.givers[group.givers[n]], 16))]
            if not givers:
                continue
            anywhere, always = of_table(reduce(or_, givers)), of_table(reduce(and_, givers))
            for each in group.declarations:
                is_special = each.kind is Kind.SPECIALISATION and short_name(each.name) in defined
                if each.kind is Kind.USING or is_special:
                    continue
                home = of_c.get(each.name) or group.home_of(each)
                at_home = mask(_twins(home)) & anywhere
                if self._is_cpp and f"c{home[:-2]}" in HEADERS:
                    home = f"c{home[:-2]}"
                if family := _family(each.name):
                    self._families[family] = self._families.get(family, 0) | at_home
                is_companion = each.kind in (Kind.FUNCTION, Kind.FRIEND) and any(
                    (group.home, parameter.name) in types for parameter in each.parameters
                )
                tiers = portable(home) & anywhere, always
                self._add(
                    Provider(each, _namespace(each), anywhere, at_home, tiers, home, is_companion)
                )


def requirements(providers: Sequence[Provider], within: int) -> Iterator[tuple[Provider, int]]:
    """Yields sets of nodes. With one node of each, a name means what it does with all `within`."""
    present = [each for each in providers if each.anywhere & within]
    weak = [p for p in present if p.declaration.kind in _INTERCHANGEABLE or p.is_companion]
    strong = [p for p in present if p not in weak]
    for each in strong:
        if best := _best(each, within):
            yield each, best
        else:  # which of them has it depends on the version of the language
            yield from ((each, 1 << n) for n in positions(each.anywhere & within))
    if weak and not strong:
        homes = (p.home for p in weak if p.declaration.kind is Kind.FORWARD)
        yield (
            weak[0]._replace(home=reduce(or_, homes, 0)),
            reduce(or_, (_best(p, within) or p.anywhere & within for p in weak)),
        )


def _best(provider: Provider, within: int) -> int:
    return next((tier for tier in provider.tiers if tier & within), 0)


def _family(name: str) -> str:
    """Returns what the names of one header start with, such as `pthread_`, `SO_` or `SIG`."""
    match = _FAMILY.match(name)
    return match[0] if match else ""


def _namespace(declaration: Declaration) -> str:
    return short_name(namespace_of(declaration.name))


@cache
def _twins(home: str) -> set[str]:
    """C's `<stdio.h>` and C++'s `<cstdio>` are one home."""
    return {external(home), external(f"c{home[:-2]}" if home.endswith(".h") else f"{home[1:]}.h")}


@cache
def _with_brought(header: str) -> frozenset[str]:
    return guaranteed_by(header) | still_brought_by(header) | {header}
