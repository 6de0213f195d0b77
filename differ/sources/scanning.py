"""What one file of a release declares and uses, as far as that shows in the file alone."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from differ.cpp.directives import ERROR, Directive
from differ.cpp.lexer import CODE, Piece
from differ.cpp.names import Declaration, Members, qualified, short_name
from differ.cpp.needs import need_of_include
from differ.cpp.scan.declarators import text_of
from differ.cpp.scan.facts import Facts, Scope, Typed
from differ.cpp.scan.statements import scan
from differ.cpp.scan.stream import Stream
from differ.sources.needs import OutsideUse, outside_uses

_RESERVED = re.compile(r"_[_A-Z]|~")


class Stretch(NamedTuple):
    """A directive, or the `CODE` between two."""

    directive: Directive
    declarations: Sequence[Declaration] = ()
    uses: Sequence[OutsideUse] = ()


class ScannedFile(Struct):
    """What a file says, before the others tell which names are members or inline namespaces."""

    stretches: list[Stretch]
    classes: list[tuple[str, Members]]  # those at namespace scope, by their names as written
    members: set[str]
    bases: set[str]  # by their short names
    inline_namespaces: set[str]


def scanned_file(_: str, pieces: Sequence[Piece], stream: Stream, wants_uses: bool) -> ScannedFile:
    facts = scan(stream, is_cpp=True, wants_uses=wants_uses)
    uses = outside_uses(pieces, stream, facts) if wants_uses else {}
    return ScannedFile(
        list(_stretches(pieces, facts, uses)),
        list(_classes(facts)),
        {name for each in facts.classes for name in each.scope.names},
        {short_name(base) for each in facts.classes for base in each.bases},
        facts.inline_namespaces,
    )


def _stretches(
    pieces: Sequence[Piece], facts: Facts, uses: Mapping[Piece, list[OutsideUse]]
) -> Iterator[Stretch]:
    declared: dict[Piece, list[Declaration]] = {}
    for declaration, place in facts.declarations:
        declared.setdefault(place.piece, []).append(declaration)
    for piece in pieces:
        if piece.name == CODE:
            yield Stretch(Directive(CODE, ""), declared.get(piece, []), uses.get(piece, []))
            continue
        if need := need_of_include(piece):
            yield Stretch(need.step)
        text = f"{piece.line} {piece.text}" if piece.name == ERROR else piece.text
        yield Stretch(Directive(piece.name, text))


def _classes(facts: Facts) -> Iterator[tuple[str, Members]]:
    for each in facts.classes:
        if each.namespace is not None and each.name:
            types = {
                member: "" if _is_nested(typed, each.scope) else text_of(typed)
                for member, typed in each.scope.names.items()
                if not _RESERVED.match(member)
            }
            members = Members(types, tuple(each.bases), each.scope.inline)
            yield qualified(each.namespace, each.name), members


def _is_nested(typed: Typed | None, scope: Scope) -> bool:
    """Tells whether a member's type is the class's own, so that its name means nothing outside."""
    return typed is not None and not scope.types.isdisjoint(typed.type.names())
