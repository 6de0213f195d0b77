"""Tells by its words alone what a file could need, so that most files are never parsed."""

from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from typing import NamedTuple

from differ.analysis.releases import Releases
from differ.breaks.sources import SourceFile
from differ.cpp.index import NameIndex
from differ.cpp.lexer import CODE, Piece
from differ.cpp.macros import Macro, expanded_words
from differ.cpp.names import Declaration, Members, short_name
from differ.cpp.scan.expressions import implied_words
from differ.cpp.types import type_in

_MOST_KEPT = 4  # shortages for each piece


class Shortage(NamedTuple):
    """What a piece of code has to do without."""

    unsure: int
    gone: int  # a part of that
    own: frozenset[Declaration]  # of the user's, which may make up for those

    def is_within(self, other: "Shortage") -> bool:
        has_more = self.unsure & ~other.unsure or self.gone & ~other.gone
        return not has_more and self.own >= other.own


class Words:
    """Those of a file and of the macros that it uses, with what those could need."""

    def __init__(self, index: NameIndex, seen: frozenset[str], macros: dict[str, Macro]) -> None:
        self._index = index
        self.seen = seen
        self.macros = macros
        self.bits = index.touched_by(seen)
        self._needing: dict[int, set[str]] = {}
        self._whole: dict[Piece, list[Shortage]] = {}

    def needing(self, bits: int) -> set[str]:
        touched = bits & self.bits
        if touched not in self._needing:
            self._needing[touched] = self._index.words_needing(touched) & self.seen
        return self._needing[touched]

    def is_whole(self, piece: Piece, shortage: Shortage) -> bool:
        return any(map(shortage.is_within, self._whole.get(piece, ())))

    def note_whole(self, piece: Piece, shortage: Shortage) -> None:
        self._whole[piece] = [shortage, *self._whole.get(piece, ())][:_MOST_KEPT]


class Vocabulary:
    """What is the same in most units."""

    def __init__(self, releases: Releases) -> None:
        self._old, self._new = releases
        self._index = self._new.index
        self._known: dict[SourceFile, Words] = {}
        self.members_of_type = cache(self._members_of_type)
        self._changed_in = cache(self._find_changed)

    def of(self, file: SourceFile, macros: Mapping[str, Macro]) -> Words:
        known = self._known.get(file)
        if known and known.macros == {word: macros[word] for word in macros.keys() & known.seen}:
            return known
        code = [piece for piece in file.pieces if piece.name == CODE]
        words = set().union(*(piece.words for piece in code))
        pending = list(words)
        used = {}
        while pending:
            if macro := macros.get(pending.pop()):
                used[macro.name] = macro
                pending += macro.words - words
                words |= macro.words
        if any("##" in macro.text for macro in used.values()):
            words.update(*(expanded_words(piece, macros.get) for piece in code))
        words.update(implied_words(words, (piece.text for piece in code)))
        used = {word: macros[word] for word in macros.keys() & words}
        known = Words(self._index, frozenset(words), used)
        self._known[file] = known
        return known

    def _members_of_type(self, types: int) -> set[str]:
        """Returns the members of the library's classes that have one of those types."""
        names = {short_name(each.name) for each in self._index.declarations(types)}
        return {member for name in names for member in self._members_by_type.get(name, ())}

    @cached_property
    def _members_by_type(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for members in self._new.classes.values():
            for member, text in members.types.items():
                for word in type_in(text).names() if text else ():
                    for name in self._index.leading_from(word):
                        found.setdefault(name, set()).add(member)
        return found

    def changed_members(self, in_sight: int) -> set[str]:
        """Returns the members that the classes in sight have lost, or that are newly const."""
        return self._changed_in(in_sight & self._changed_bits)

    def _find_changed(self, bits: int) -> set[str]:
        names = (each.name for each in self._index.declarations(bits))
        return set().union(*(self._changed.get(name, ()) for name in names))

    @cached_property
    def _changed(self) -> dict[str, set[str]]:
        old, new = self._old.classes, self._new.classes
        pairs = ((name, set(self._changes(old[name], new[name]))) for name in old.keys() & new)
        return {name: members for name, members in pairs if members}

    def _changes(self, old: Members, new: Members) -> Iterator[str]:
        for member, text in old.types.items() if old != new else ():
            now = new.types.get(member)
            if now is None or type_in(now).is_const > type_in(text).is_const:
                yield member

    @cached_property
    def _changed_bits(self) -> int:
        named = (self._index.named(name, self._index.everything) for name in self._changed)
        return self._index.bits(each for own in named for each in own)

    @cached_property
    def moved_classes(self) -> set[str]:
        """The classes that have moved into, out of or between inline namespaces."""
        old, new = self._old.classes, self._new.classes
        return {short_name(n) for n in old.keys() & new if new[n].inline != old[n].inline}
