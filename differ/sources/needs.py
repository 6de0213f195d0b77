"""Picks, from the uses in a header, those that only another file can serve."""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from differ.cpp.lexer import Piece
from differ.cpp.names import Kind, short_name
from differ.cpp.needs import MACRO, HeaderNeed
from differ.cpp.scan.expressions import NEW
from differ.cpp.scan.facts import Act, Facts, Need, Typed, Use
from differ.cpp.scan.keywords import OF_HEADERS_IN_C, looks_like_a_macro
from differ.cpp.scan.stream import Stream

_Found = tuple[Piece, HeaderNeed]
_WEAK = (Kind.FORWARD, Kind.NAMESPACE, Kind.USING, Kind.SPECIALISATION, Kind.FRIEND)


class OutsideUse(NamedTuple):
    need: HeaderNeed
    may_be_member: bool  # of a base, which shows only once all files are scanned


def outside_uses(
    pieces: Sequence[Piece], stream: Stream, facts: Facts
) -> dict[Piece, list[OutsideUse]]:
    """Returns the uses in each piece, in their order."""
    own = {short_name(d.name) for d, _ in facts.declarations if d.kind not in _WEAK}
    # Where a statement is misread, a parameter or a local looks like a use.
    inner = facts.declared.difference(short_name(d.name) for d, _ in facts.declarations)
    macros = {piece.macro for piece in pieces if piece.name == "define"}
    found = [
        (use.place.piece, OutsideUse(HeaderNeed.of(use), bool(use.scope.classes)))
        for use in (*facts.uses, *_looks_inside(facts))
        if own.isdisjoint(use.parts) and _is_plain(use)
        if use.parts[0] not in macros and use.parts[0] not in inner
    ]
    found += [
        (piece, OutsideUse(need, True))
        for piece, need in _macros(stream)
        if need.name not in macros and need.name not in facts.declared
    ]
    first: dict[Piece, dict[object, OutsideUse]] = {}
    for piece, use in sorted(found, key=itemgetter(1)):
        first.setdefault(piece, {}).setdefault((use.need[1:], use.may_be_member), use)
    return {piece: list(uses.values()) for piece, uses in first.items()}


def _is_plain(use: Use) -> bool:
    """Tells whether a use is written in the header itself, and its namespace says all."""
    first, last = use.parts[0], use.parts[-1]
    if (first and last not in use.place.piece.words) or last.startswith("_"):
        return False
    if use.is_tag and use.need is Need.NAME:
        return False
    is_by_arguments = last == NEW or (use.need is Need.CALL and len(use.parts) == 1)
    is_found_late = is_by_arguments and use.scope.parameters
    return not is_found_late and not any(scope.usings for scope in use.scope.outwards())


def _looks_inside(facts: Facts) -> Iterator[Use]:
    for value in facts.values:
        typed, step = value.start, value.steps[0]
        if isinstance(typed, Typed) and typed.type.name and not typed.scope.parameters:
            is_inside = step.act in ((Act.ARROW,) if typed.type.levels else (Act.MEMBER, Act.WHOLE))
            parts = tuple(typed.type.name.split("::"))
            if is_inside and not typed.scope.declaring(parts[0], is_qualifier=True):
                yield Use(parts, step.place, typed.scope, Need.INSIDE)


def _macros(stream: Stream) -> Iterator[_Found]:
    """Yields those that are written as macros are. Any other shows as a use, if it is missing."""
    words = {*stream.texts, *(name for name, _ in stream.expanded)}
    wanted = {w for w in words if w in OF_HEADERS_IN_C or (looks_like_a_macro(w) and w[0] != "_")}
    for name, place in (*stream.expanded, *zip(stream.texts, stream.places, strict=False)):
        if name in wanted and name in place.piece.words:
            yield place.piece, HeaderNeed(place.line, MACRO, "", name)
