"""Looks a name up as a compiler would, among what is in sight at one place.

Where a compiler stops at the innermost match, this takes them all. That can only hide a finding.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from differ.cpp.index import NameIndex
from differ.cpp.names import Declaration, Kind, namespace_of, qualified
from differ.cpp.scan.facts import Need, Use

_DEEPEST = 8  # aliases of aliases
_UNNAMED = (Kind.MACRO, Kind.USING, Kind.FRIEND)  # no lookup finds them
_TYPES = (Kind.TYPE, Kind.FORWARD, Kind.SPECIALISATION, Kind.ALIAS)


class Resolved(NamedTuple):
    declarations: list[Declaration]
    member: str = ""  # by which the name goes on, into a type

    @property
    def looks_inside(self) -> bool:
        return bool(self.member)

    @property
    def is_declared(self) -> bool:
        return any(each.kind is not Kind.SPECIALISATION for each in self.declarations)


class Sight:
    """The declarations and using-directives that one place in the code can see.

    `own` gives the user's declarations that are in sight, by short name.
    """

    def __init__(
        self,
        index: NameIndex,
        bits: int,
        own: Callable[[str], Iterable[Declaration]] = lambda _: (),
        usings: Iterable[Declaration] = (),
    ) -> None:
        self._index = index
        self.bits = bits
        self._own = own
        self._usings: dict[str, list[str]] = {}
        for each in (*usings, *index.declarations(bits & index.usings)):
            self._usings.setdefault(each.name.strip(":"), []).append(each.detail)
        self._opened: dict[str, list[str]] = {}
        self._resolved: dict[object, Resolved] = {}

    def resolve(self, use: Use) -> Resolved:
        usings = tuple(name for scope in use.scope.outwards() for name in scope.usings)
        key = use.parts, use.scope.namespace, usings
        if key not in self._resolved:
            self._resolved[key] = self._lookup(*key)
        found = self._resolved[key]
        if use.is_tag:
            return Resolved([d for d in found.declarations if d.kind in _TYPES], found.member)
        return found

    def serving(self, use: Use, found: Resolved, need: Need | None = None) -> list[Declaration]:
        """Returns the declarations that give a use all that it needs."""
        need = Need.INSIDE if found.looks_inside else need or use.need
        return self._serving(found.declarations, need, use, 0)

    def _serving(
        self, found: list[Declaration], need: Need, use: Use, depth: int
    ) -> list[Declaration]:
        return [end for each in found for end in self._served_by(each, need, use, depth)]

    def _served_by(self, each: Declaration, need: Need, use: Use, depth: int) -> list[Declaration]:
        if need is Need.NAME:
            return [] if each.kind is Kind.SPECIALISATION else [each]
        if each.kind is Kind.SPECIALISATION:
            # Some templates, such as std::function, are only ever defined by specialisations.
            is_the_one = use.specialised and each.detail == use.specialised
            return [each] if is_the_one or not self._index.has_definition(each.name) else []
        if each.kind is Kind.FORWARD:
            return [each] if each.detail == "enum" and need is not Need.INSIDE else []
        if each.kind is Kind.FUNCTION:
            return [each] if need is not Need.CALL or each.takes(use.arguments) else []
        target = each.type
        is_followed = each.kind is Kind.ALIAS and (not target.levels or need is Need.INSIDE)
        if not (is_followed and target.name) or depth > _DEEPEST:
            return [each]
        behind = self._lookup(tuple(target.name.split("::")), namespace_of(each.name))
        others = [other for other in behind.declarations if other != each]
        if not others or behind.looks_inside:
            return [each]
        return self._serving(others, need, use, depth + 1)

    def _lookup(
        self, parts: tuple[str, ...], namespace: str, usings: Sequence[str] = ()
    ) -> Resolved:
        if parts[0]:
            spaces = _enclosing(namespace)
            for written in reversed(usings):
                spaces = spaces + self._namespaces(written, self._with_usings(spaces))
        else:
            spaces, parts = [""], parts[1:]
        for position, part in enumerate(parts, 1):
            names = [qualified(space, part) for space in self._with_usings(spaces)]
            found = self._named(part, names)
            if position == len(parts):
                return Resolved(found)
            spaces = self._as_namespaces(names, found)
            if not spaces or any(each.kind in (Kind.TYPE, Kind.FORWARD) for each in found):
                return Resolved([each for each in found if each.kind in _TYPES], parts[position])
        return Resolved([])

    def _named(self, short: str, names: list[str]) -> list[Declaration]:
        found = [each for name in names for each in self._index.named(name, self.bits)]
        found += [each for each in self._own(short) if each.name in names]
        return [each for each in found if each.kind not in _UNNAMED]

    def _as_namespaces(self, names: list[str], found: list[Declaration]) -> list[str]:
        spaces = [name for name in names if name in self._index.namespaces]
        spaces += [each.name for each in found if each.kind is Kind.NAMESPACE]
        for each in found:
            if each.kind is Kind.ALIAS and each.detail:
                outer = _enclosing(namespace_of(each.name))
                spaces += [n for n in _spelled(each.detail, outer) if n in self._index.namespaces]
        return list(dict.fromkeys(spaces))

    def _namespaces(self, written: str, spaces: list[str]) -> list[str]:
        """Returns the namespaces that a using-directive can mean."""
        names = _spelled(written, spaces)
        short = written.rpartition("::")[2]
        return self._as_namespaces(names, self._named(short, names))

    def _with_usings(self, spaces: list[str]) -> list[str]:
        return list(dict.fromkeys(name for space in spaces for name in self._opened_by(space)))

    def _opened_by(self, space: str) -> list[str]:
        """Returns a namespace, and those that its using-directives open."""
        if space not in self._opened:
            opened = self._opened[space] = [space]
            for written in dict.fromkeys(self._usings.get(space, ())):
                for name in self._namespaces(written, self._with_usings(_enclosing(space))):
                    opened += [each for each in self._opened_by(name) if each not in opened]
        return self._opened[space]


def _enclosing(namespace: str) -> list[str]:
    return [namespace, *_enclosing(namespace_of(namespace))] if namespace else [""]


def _spelled(written: str, spaces: list[str]) -> list[str]:
    return [written[2:]] if written[:2] == "::" else [qualified(s, written) for s in spaces]
