"""Finds the uses in one unit that could need something lost, and has each judged."""

from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial, reduce
from operator import or_

from differ.analysis.releases import Releases
from differ.breaks.clashes import clashes
from differ.breaks.judge import Judge, Loss
from differ.breaks.objects import ObjectJudge
from differ.breaks.project import OwnCode
from differ.breaks.sources import Parsed, SourceFile
from differ.breaks.switches import turned_tests
from differ.breaks.vocabulary import Shortage, Vocabulary
from differ.cpp.index import NameIndex
from differ.cpp.lexer import Piece
from differ.cpp.names import short_name
from differ.cpp.scan.facts import Scope, Use
from differ.cpp.walk import Mark, Walks


class UnitLosses:
    def __init__(
        self, walks: Walks, releases: Releases, own: OwnCode, vocabulary: Vocabulary
    ) -> None:
        self._walks = walks
        self._releases = releases
        self._index = releases.new.index
        self._vocabulary = vocabulary
        self._own = own
        # No cache here may refer to a method, since commands run without a cycle collector.
        self._lost = cache(partial(_lost_between, self._index))
        self._words = cache(partial(vocabulary.of, macros=own.macros))

    def __iter__(self) -> Iterator[Loss]:
        files = {file.path: file for file in self._own.files}
        arrivals = cache(self._arrivals)
        for piece, before, after in self._places:
            file = files[after.file]
            judge = partial(Judge, self._releases, self._own, self._walks, before, after)
            yield from self._of_uses(file, piece, before, after, judge)
            if piece in self._walks.old.marks and (words := arrivals(file) & piece.words):
                yield from clashes(judge(), self._own.parsed(file), piece, words)
        yield from turned_tests(self._walks, self._releases.new)

    def _of_uses(
        self, file: SourceFile, piece: Piece, before: Mark, after: Mark, judge: Callable[[], Judge]
    ) -> list[Loss]:
        """Most units read a header with no more lost than one that it was already whole in."""
        words, index = self._words(file), self._index
        lost = self._lost(before.sure, before.maybe, after.sure, after.maybe)
        needing = words.needing(lost)
        if not (needing or lost & index.types or self._changed_members & words.seen):
            return []
        own = frozenset(d for word in needing for d in self._own.declarations(word, after.order))
        relevant = words.bits | index.types
        setting = Shortage(lost & relevant, before.maybe & ~after.maybe & relevant, own)
        if words.is_whole(piece, setting):
            return []
        suspects = needing | (self._carriers | self._changed_members) & words.seen
        found = (
            list(_in_piece(judge(), self._own.parsed(file), piece, suspects)) if suspects else []
        )
        if suspects and not found and not after.is_nested:
            words.note_whole(piece, setting)
        return found

    @cached_property
    def _places(self) -> list[tuple[Piece, Mark, Mark]]:
        """Each piece with its two marks. One that only the new release turns on is judged too."""
        old = self._walks.old.marks
        places = []
        before = None  # at the next piece that both have
        for piece, after in reversed(self._walks.new.marks.items()):
            before = old.get(piece) or before or self._walks.old.end
            if not after.is_borrowed:
                is_later = piece not in old
                places.append((piece, self._earlier(before, after) if is_later else before, after))
        return places[::-1]

    def _earlier(self, before: Mark, after: Mark) -> Mark:
        """Returns the old walk's state without what the new one also gets only later."""
        later = self._walks.new.maybe & ~after.maybe
        return before._replace(sure=before.sure & ~later, maybe=before.maybe & ~later)

    def _arrivals(self, file: SourceFile) -> set[str]:
        old, new = self._walks
        words = self._words(file)
        gained = self._index.declarations(new.sure & ~old.maybe & words.bits)
        names = {
            short_name(each.name)
            for each in gained
            if all(other.kind is not each.kind for other in self._index.named(each.name, old.maybe))
        }
        return (names | self._vocabulary.moved_classes) & words.seen

    @cached_property
    def _changed_members(self) -> set[str]:
        return self._vocabulary.changed_members(self._walks.old.maybe)

    @cached_property
    def _carriers(self) -> set[str]:
        """The variables, members, functions and aliases that lead to a type whose body is lost."""
        anywhere = {self._lost(b.sure, b.maybe, *after[:2]) for _, b, after in self._places}
        types = reduce(or_, anywhere, 0) & self._index.types
        carriers = set(self._vocabulary.members_of_type(types))
        for file in self._own.files if types else ():
            words = self._words(file)
            if leading := words.needing(types) | carriers & words.seen:
                carriers |= self._own.parsed(file).carriers_of(leading)
        return carriers


def _lost_between(index: NameIndex, was_sure: int, was: int, sure: int, maybe: int) -> int:
    lost = was & ~maybe | was_sure & ~sure
    for each in index.declarations(lost & index.usings):
        lost |= was & index.within(short_name(each.detail))
    return lost


def _in_piece(judge: Judge, parsed: Parsed, piece: Piece, suspects: set[str]) -> Iterator[Loss]:
    uses, values = parsed.uses.get(piece, {}), parsed.values.get(piece, {})
    objects = ObjectJudge(judge)
    for use in dict.fromkeys(use for word in sorted(suspects & uses.keys()) for use in uses[word]):
        if loss := judge.of_name(use):
            yield loss
        else:
            yield from objects.of_use(use)
    for value in dict.fromkeys(
        v for word in sorted(suspects & values.keys()) for v in values[word]
    ):
        yield from objects.of_value(value)
    for (name, is_called), places in parsed.mentions.get(piece, {}).items():
        if name in suspects:
            found = (judge.of_macro(Use((name,), place, Scope()), is_called) for place in places)
            yield from filter(None, found)
