"""Picks, from the uses in a header, those that only another file can serve."""

from collections.abc import Collection, Iterator, Sequence

from differ.cpp.directives import Branch, branches_of
from differ.cpp.lexer import Piece
from differ.cpp.names import Kind, short_name
from differ.cpp.needs import MACRO, HeaderNeed
from differ.cpp.scan.expressions import NEW
from differ.cpp.scan.facts import Act, Facts, Need, Typed, Use
from differ.cpp.scan.keywords import OF_HEADERS_IN_C, looks_like_a_macro
from differ.cpp.scan.stream import Stream

_Found = tuple[Piece, HeaderNeed]
_WEAK = (Kind.FORWARD, Kind.NAMESPACE, Kind.USING, Kind.SPECIALISATION, Kind.FRIEND)


class HeaderUses:
    """A header's uses. Which of them are members of a base shows only once all are scanned."""

    def __init__(self, pieces: Sequence[Piece], stream: Stream, facts: Facts) -> None:
        self._pieces = pieces
        own = {short_name(d.name) for d, _ in facts.declarations if d.kind not in _WEAK}
        self._bases = {short_name(base) for each in facts.classes for base in each.bases}
        # Where a statement is misread, a parameter or a local looks like a use.
        inner = facts.declared.difference(short_name(d.name) for d, _ in facts.declarations)
        macros = {piece.macro for piece in pieces if piece.name == "define"}
        self._found = [
            (use.place.piece, HeaderNeed.of(use), bool(use.scope.classes))
            for use in (*facts.uses, *_looks_inside(facts))
            if own.isdisjoint(use.parts) and _is_plain(use)
            if use.parts[0] not in macros and use.parts[0] not in inner
        ]
        self._found += [
            (piece, need, True)
            for piece, need in _macros(stream)
            if need.name not in macros and need.name not in facts.declared
        ]

    def needs(self, members: Collection[str]) -> dict[Piece, list[HeaderNeed]]:
        """Returns each piece's, but for those that an earlier one has whenever it is read."""
        by_piece: dict[Piece, list[HeaderNeed]] = {}
        for piece, need, may_be_member in self._found:
            first = need.name.partition("::")[0]
            if not (may_be_member and (first in members or first in self._bases)):
                by_piece.setdefault(piece, []).append(need)
        seen: dict[object, set[Branch | None]] = {}
        kept: dict[Piece, list[HeaderNeed]] = {}
        for piece, branch in zip(self._pieces, branches_of(self._pieces), strict=True):
            around = {None, *(branch.outwards() if branch and piece in by_piece else ())}
            for need in sorted(by_piece.get(piece, ())):
                if around.isdisjoint(branches := seen.setdefault(need[1:], set())):
                    branches.add(branch)
                    kept.setdefault(piece, []).append(need)
        return kept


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
