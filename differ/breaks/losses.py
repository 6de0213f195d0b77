"""Finds the uses in one unit that the old release serves and the new one does not."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

from differ.breaks.code.facts import Need, Scope, Use
from differ.breaks.code.pieces import Piece
from differ.breaks.finding import Lack
from differ.breaks.index import NameIndex
from differ.breaks.project import OwnCode
from differ.breaks.release import Release
from differ.breaks.sight import Resolved, Sight
from differ.breaks.sources import Parsed, Sources
from differ.breaks.upgrade import Walks
from differ.breaks.walk import Mark
from differ.model.names import Declaration, Kind, namespace_of, short_name


class Loss(NamedTuple):
    use: Use
    symbol: str
    lack: Lack
    served_by: list[Declaration]  # with the old release, and with their definitions if it had them
    is_open: bool  # it depends on a condition that cannot be evaluated
    before: Mark
    after: Mark

    @property
    def is_deferred(self) -> bool:
        """Whether a compiler notices only when it instantiates a template."""
        return self.lack is Lack.DEFINITION and self.use.is_dependent

    @property
    def is_met_by_forward(self) -> bool:
        """Whether a forward declaration would do."""
        is_a_type = any(each.kind is Kind.TYPE for each in self.served_by)
        return is_a_type and self.use.need is Need.NAME


class Vocabulary:
    """What each piece of the user's code could need, which is the same in every unit."""

    def __init__(self, index: NameIndex) -> None:
        self._index = index
        self._known: dict[Piece, tuple[frozenset[str], int]] = {}

    def of(self, piece: Piece, own: OwnCode) -> tuple[frozenset[str], int]:
        """Returns its words with those of its macros, and the bits that those could need."""
        if piece not in self._known:
            words = set(piece.words)
            pending = list(words)
            while pending:
                if macro := own.macro(pending.pop()):
                    pending += macro.words - words
                    words |= macro.words
            indexed = frozenset(filter(self._index.has_short_name, words))
            self._known[piece] = indexed, self._index.touched_by(indexed)
        return self._known[piece]


class UnitLosses:
    def __init__(
        self, walks: Walks, new: Release, sources: Sources, vocabulary: Vocabulary
    ) -> None:
        self._walks = walks
        self._release = new
        self._index = new.index
        self._sources = sources
        self._vocabulary = vocabulary
        self.own = OwnCode(sources, *walks)
        # The user's aliases and members that stand for a type whose definition is lost.
        self._carriers: set[str] = set()

    def __iter__(self) -> Iterator[Loss]:
        for piece, after in self._walks.new.marks.items():
            before = self._walks.old.marks.get(piece)
            if before and (lost := self._lost(before, after)):
                yield from self._in_piece(piece, lost, _Place(self._index, self.own, before, after))

    def _lost(self, before: Mark, after: Mark) -> int:
        lost = before.maybe & ~after.maybe | before.sure & ~after.sure
        if usings := lost & self._index.usings:
            for each in self._index.declarations(usings):
                lost |= before.maybe & self._index.within(short_name(each.detail))
        return lost

    def _in_piece(self, piece: Piece, lost: int, place: "_Place") -> Iterator[Loss]:
        words, needed = self._vocabulary.of(piece, self.own)
        suspects = self._carriers & piece.words if self._carriers else set()
        if touched := lost & needed:
            suspects |= words & self._index.words_needing(touched)
        if not suspects:
            return
        parsed = self.own.parsed(self._sources.files[place.after.file])
        suspects |= self._note_carriers(parsed, touched)
        by_word = parsed.uses.get(piece, {})
        uses = dict.fromkeys(use for word in sorted(suspects) for use in by_word.get(word, ()))
        judged = set()
        for use in (*uses, *self._member_accesses(parsed, piece, suspects)):
            scope = use.scope
            alike = (
                use.parts,
                use.need,
                use.arguments,
                use.specialised,
                use.is_looked_into,
                use.is_tag,
                use.is_dependent,
                scope,
            )
            if alike not in judged and (loss := self._of_name(use, place)):
                yield loss
            judged.add(alike)
        for (name, is_called), at in parsed.macros.get(piece, {}).items():
            if name in suspects and (
                loss := self._of_macro(Use((name,), at, Scope()), is_called, place)
            ):
                yield loss

    def _note_carriers(self, parsed: Parsed, touched: int) -> set[str]:
        types = {
            short_name(d.name) for d in self._index.declarations(touched) if d.kind is Kind.TYPE
        }
        found = {name for type in types for name in parsed.carriers.get(type, ())}
        self._carriers |= found
        return found

    def _member_accesses(self, parsed: Parsed, piece: Piece, suspects: set[str]) -> Iterator[Use]:
        for access in parsed.accesses.get(piece, ()):
            name, classes = access.variable.parts[0], access.variable.scope.classes
            if name in suspects and (type := self.own.member_type(name, classes)):
                yield access.of_type(type)

    def _of_name(self, use: Use, place: "_Place") -> Loss | None:
        is_plain = len(use.parts) == 1
        if (use.is_tag and use.need is Need.NAME) or (is_plain and place.after.is_nested):
            return None
        old = place.old_maybe.resolve(use)
        if not old.is_declared:
            return None
        lack = self._lack(use, place.old_maybe, old, place.new_sure)
        if lack is None or self._is_found_otherwise(use, lack, place):
            return None
        is_open = self._lack(use, place.old_maybe, old, place.new_maybe) is None
        if is_open and not self._lack(
            use, place.old_sure, place.old_sure.resolve(use), place.new_sure
        ):
            return None
        sight = place.old_maybe
        served_by = sight.serving(use, old, Need.INSIDE) if lack is not Lack.OVERLOAD else []
        if use.need is Need.CALL and not old.looks_inside:
            served_by = sight.serving(use, old) or served_by
        if lack is Lack.SPECIALISATION:
            served_by = _specialisations(use, old)
        lost = [d for d in served_by if not self._index.is_among(d, place.after.sure)]
        named = next(d for d in old.declarations if d.kind is not Kind.SPECIALISATION)
        if lack is Lack.NAME and self._index.named(named.name, place.after.sure):
            lack = Lack.USING
        symbol = named.name
        if lack is Lack.DEFINITION and named.kind is Kind.FUNCTION and lost:
            symbol = lost[0].name
        is_open |= not place.after.is_sure
        return Loss(use, symbol, lack, lost or old.declarations, is_open, place.before, place.after)

    def _lack(self, use: Use, before: Sight, old: Resolved, after: Sight) -> Lack | None:
        new = after.resolve(use)
        if not new.is_declared:
            return Lack.NAME if old.is_declared else None
        had, has = before.serving(use, old), after.serving(use, new)
        kinds = {each.kind for each in had}
        # In C, a function and a struct may share a name, as `stat` does.
        is_call = use.need is Need.CALL and Kind.FUNCTION in kinds and not old.looks_inside
        if is_call and all(each.kind in (Kind.TYPE, Kind.FORWARD) for each in has):
            return Lack.OVERLOAD if self._is_still_offered(had) else None
        if had and not has:
            return Lack.DEFINITION
        is_used = use.need is not Need.NAME or old.looks_inside
        if is_used and (special := _specialisations(use, old)) and not _specialisations(use, new):
            return Lack.SPECIALISATION if self._is_still_offered(special) else None
        return None

    def _is_still_offered(self, declarations: list[Declaration]) -> bool:
        """Tells a declaration that must now be included from one that has changed."""
        declaring = self._release.declaring
        return any(
            each in declaring.get(each.name, ()) or each in self._walks.new.dialect.homes
            for each in declarations
        )

    def _is_found_otherwise(self, use: Use, lack: Lack, place: "_Place") -> bool:
        last = use.parts[-1]
        if self._index.is_among(Declaration(Kind.MACRO, last), place.after.maybe):
            return True
        if use.scope.classes and self.own.is_member(use, self._release.members):
            return True
        if (
            use.need is not Need.CALL
            or len(use.parts) > 1
            or use.arguments == 0
            or lack is Lack.DEFINITION
        ):
            return False
        # A call also finds a function in the namespace of one of its arguments.
        others = self._index.ending_in(last, place.after.maybe)
        others += self.own.declarations(last, place.after.order)
        seen = place.new_maybe.resolve(use).declarations
        return any(
            d.kind is Kind.FUNCTION and namespace_of(d.name) and d not in seen for d in others
        )

    def _of_macro(self, use: Use, is_called: bool, place: "_Place") -> Loss | None:
        name = use.parts[0]
        macro = Declaration(Kind.MACRO, name)
        index, before, after = self._index, place.before, place.after
        if not index.is_among(macro, before.maybe) or index.is_among(macro, after.sure):
            return None
        is_open = index.is_among(macro, after.maybe)
        if is_open and not index.is_among(macro, before.sure):
            return None
        definition = self._walks.old.definitions.get(name) or self._walks.old.dialect.macros.get(
            name
        )
        if definition is None or (definition.takes_arguments and not is_called):
            return None
        namesakes = index.ending_in(name, after.maybe) + self.own.declarations(name, after.order)
        if any(each.kind is not Kind.MACRO for each in namesakes) or self.own.declares_inside(name):
            return None
        return Loss(use, name, Lack.NAME, [macro], is_open or not after.is_sure, before, after)


def _specialisations(use: Use, found: Resolved) -> list[Declaration]:
    wanted = Kind.SPECIALISATION, use.specialised
    is_a_type = use.specialised and use.specialised not in use.scope.parameters
    return [each for each in found.declarations if is_a_type and (each.kind, each.detail) == wanted]


class _Place:
    """What is in sight at one piece of code, with each release."""

    def __init__(self, index: NameIndex, own: OwnCode, before: Mark, after: Mark) -> None:
        self._index = index
        self._own = own
        self.before = before
        self.after = after

    def _sight(self, bits: int) -> Sight:
        order = self.after.order
        own = partial(self._own.declarations, order=order)
        return Sight(self._index, bits, own, self._own.usings(order))

    @cached_property
    def old_sure(self) -> Sight:
        return self._sight(self.before.sure)

    @cached_property
    def old_maybe(self) -> Sight:
        return self._sight(self.before.maybe)

    @cached_property
    def new_sure(self) -> Sight:
        return self._sight(self.after.sure)

    @cached_property
    def new_maybe(self) -> Sight:
        return self._sight(self.after.maybe)
