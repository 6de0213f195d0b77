"""Finds the user's own names that clash with what the new release newly brings."""

import re
from collections.abc import Iterator

from differ.breaks.finding import Lack, Uncertainty
from differ.breaks.judge import Judge, Loss
from differ.breaks.sources import Parsed
from differ.cpp.lexer import Piece
from differ.cpp.macros import Place
from differ.cpp.names import Declaration, Kind, short_name
from differ.cpp.scan.keywords import BUILT_IN_TYPES

_UNNAMED = re.compile(r"\bnamespace\s*\{")
_TAGS = {Kind.TYPE, Kind.FORWARD}
_ORDINARY = {Kind.FUNCTION, Kind.VARIABLE, Kind.ENUMERATOR, Kind.ALIAS}


def clashes(judge: Judge, parsed: Parsed, piece: Piece, words: set[str]) -> Iterator[Loss]:
    """`words` are those of the piece that the new release has, in a way that the old does not."""
    for word in sorted(words):
        for is_called in (False, True):
            places = parsed.mentions.get(piece, {}).get((word, is_called))
            if places and (loss := _with_macro(judge, word, is_called, places[0])):
                yield loss
        for own, place in parsed.declarations.get(word, ()):
            if place.piece is not piece:
                continue
            if own.kind is Kind.FORWARD and _has_moved(judge, own.name, parsed):
                moved = Declaration(Kind.TYPE, own.name)
                yield judge.change(own.name, Lack.CLASH, place)._replace(served_by=[moved])
            elif not parsed.inline_namespaces:
                yield from _with_declaration(judge, own, place)


def _with_macro(judge: Judge, name: str, is_called: bool, place: Place) -> Loss | None:
    old, new = judge.walks
    index, macro = judge.releases.new.index, Declaration(Kind.MACRO, name)
    if index.is_among(macro, judge.before.maybe) or not index.is_among(macro, judge.after.sure):
        return None
    definition = new.definitions.get(name) or new.dialect.macros.get(name)
    if definition is None or definition.piece or (definition.takes_arguments and not is_called):
        return None
    if definition.is_a_renaming or name in old.definitions or not judge.own.declares(name):
        return None
    is_sure = definition.is_known and definition.body and not definition.takes_arguments
    doubt = None if is_sure else Uncertainty.TYPES
    return judge.change(name, Lack.CLASH, place, doubt)._replace(served_by=[macro])


def _has_moved(judge: Judge, name: str, parsed: Parsed) -> bool:
    """Tells whether a class is now in another inline namespace than a file declares it in."""
    before, after = (release.classes.get(name) for release in judge.releases)
    if not (before and after and judge.releases.new.index.named(name, judge.walks.new.sure)):
        return False
    own = set(map(short_name, parsed.inline_namespaces)) & {before.inline, after.inline}
    return before.inline != after.inline and (own or {""}) == {before.inline}


def _with_declaration(judge: Judge, own: Declaration, place: Place) -> Iterator[Loss]:
    (old, new), index = judge.walks, judge.releases.new.index
    kinds = {each.kind for each in index.named(own.name, old.maybe)}
    for each in index.named(own.name, new.sure):
        is_sure = None if each.kind in kinds else _is_refused(own, each, new.dialect.is_cpp)
        if is_sure is not None:
            # In an unnamed namespace, a namesake is an error only where it is used.
            doubt = None if is_sure and not _UNNAMED.search(place.piece.text) else Uncertainty.TYPES
            yield judge.change(own.name, Lack.CLASH, place, doubt)._replace(served_by=[each])


def _is_refused(own: Declaration, other: Declaration, is_cpp: bool) -> bool | None:
    """Tells whether two declarations of a name surely conflict, or may; None if they do not."""
    kinds = {own.kind, other.kind}
    if kinds == {Kind.TYPE}:
        return True
    aliases = [each for each in (own, other) if each.kind is Kind.ALIAS]
    if any(short_name(each.type.name) == short_name(each.name) for each in aliases):
        return None
    if kinds & _TAGS:
        return True if aliases and is_cpp else None
    if not kinds <= _ORDINARY:
        return None
    if len(kinds) > 1 or kinds == {Kind.ENUMERATOR}:
        return True
    if kinds == {Kind.FUNCTION}:  # the user's may be static, or be the same one
        if is_cpp:
            return False if own.parameters == other.parameters else None
        return _surely_differ(own, other)
    return False if own.type != other.type else None


def _surely_differ(one: Declaration, other: Declaration) -> bool:
    """Tells whether two functions have other parameters, whatever the typedefs stand for."""
    if not (one.takes(len(other.parameters)) and other.takes(len(one.parameters))):
        return bool(one.parameters and other.parameters)
    pairs = zip(one.parameters, other.parameters, strict=False)
    return any(a.name != b.name and {a.name, b.name} <= BUILT_IN_TYPES for a, b in pairs)
