"""Decides whether one use of a name is served by the old release and not by the new."""

from functools import cached_property, partial
from typing import NamedTuple

from msgspec.structs import replace

from differ.breaks.finding import Lack
from differ.breaks.project import OwnCode
from differ.cpp.names import Declaration, Kind, namespace_of, qualified
from differ.cpp.scan.facts import Need, Use
from differ.cpp.sight import Resolved, Sight
from differ.cpp.walk import Mark, Walks
from differ.model.release import Release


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
        return self.use.is_dependent and (self.lack is Lack.DEFINITION or not self.use.parts[0])

    @property
    def is_met_by_forward(self) -> bool:
        """Whether a forward declaration would do."""
        is_a_type = any(each.kind is Kind.TYPE for each in self.served_by)
        return is_a_type and self.use.need is Need.NAME


class Judge:
    """Judges the uses in one piece of code. `before` and `after` are its marks in the two walks."""

    def __init__(self, new: Release, own: OwnCode, walks: Walks, before: Mark, after: Mark) -> None:
        self._release = new
        self._index = new.index
        self._own = own
        self._walks = walks
        self._before = before
        self._after = after

    @cached_property
    def _old(self) -> Sight:
        return self._sight(self._before.maybe)

    @cached_property
    def _new(self) -> Sight:
        return self._sight(self._after.maybe)

    @cached_property
    def _surely_new(self) -> Sight:
        return self._sight(self._after.sure)

    def _sight(self, bits: int) -> Sight:
        order = self._after.order
        own = partial(self._own.declarations, order=order)
        return Sight(self._index, bits, own, self._own.usings(order))

    def of_name(self, use: Use) -> Loss | None:
        # A file that is included inside braces may name the locals or members of its includer.
        if (use.is_tag and use.need is Need.NAME) or (
            len(use.parts) == 1 and self._after.is_nested
        ):
            return None
        if not self._old.resolve(use).is_declared:
            return self._by_arguments(use)
        lack = self._lack(use, self._old, self._surely_new)
        if lack is None or self._is_found_otherwise(use, lack):
            return None
        is_open = self._lack(use, self._old, self._new) is None
        if is_open and not self._lack(use, self._sight(self._before.sure), self._surely_new):
            return None
        return self._loss(use, lack, is_open or not self._after.is_sure)

    def _loss(self, use: Use, lack: Lack, is_open: bool) -> Loss:
        old = self._old.resolve(use)
        if lack is Lack.SPECIALISATION:
            served_by = _specialisations(use, old)
        else:
            # The cure should give a type's definition, which later lines are likely to need.
            served_by = self._old.serving(use, old, None if use.need is Need.CALL else Need.INSIDE)
        # An alias is needed as much as the type behind it.
        aliases = [each for each in old.declarations if each.kind is Kind.ALIAS]
        missing = self._before.maybe & ~self._after.sure
        lost = [each for each in (*aliases, *served_by) if self._index.is_among(each, missing)]
        named = next(each for each in old.declarations if each.kind is not Kind.SPECIALISATION)
        namesakes = self._index.named(named.name, self._after.sure) if lack is Lack.NAME else ()
        if old.looks_inside and namesakes and all(n.kind is Kind.NAMESPACE for n in namesakes):
            # A class has become a namespace, which lacks what the use looks for in it.
            member = Declaration(Kind.VARIABLE, qualified(named.name, use.parts[-1]))
            return Loss(use, member.name, lack, [member], is_open, self._before, self._after)
        if namesakes:
            lack = Lack.USING
        if lack is Lack.DEFINITION and named.kind is Kind.FUNCTION and lost:
            named = lost[0]
        served_by = lost or [
            each for each in old.declarations if each.kind is not Kind.SPECIALISATION
        ]
        return Loss(use, named.name, lack, served_by, is_open, self._before, self._after)

    def _lack(self, use: Use, before: Sight, after: Sight) -> Lack | None:
        old, new = before.resolve(use), after.resolve(use)
        if not new.is_declared:
            return Lack.NAME if old.is_declared else None
        had, has = before.serving(use, old), after.serving(use, new)
        # In C, a function and a struct may share a name, as `stat` does.
        is_call = use.need is Need.CALL and any(each.kind is Kind.FUNCTION for each in had)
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
        declaring, homes = self._release.declaring, self._walks.new.dialect.homes
        return any(each in declaring.get(each.name, ()) or each in homes for each in declarations)

    def _is_found_otherwise(self, use: Use, lack: Lack) -> bool:
        if self._index.is_among(Declaration(Kind.MACRO, use.parts[-1]), self._after.maybe):
            return True
        if use.scope.classes and self._own.is_member(use, self._release.members):
            return True
        if not _looks_at_arguments(use) or lack is Lack.DEFINITION:
            return False
        seen = self._new.resolve(use).declarations
        return any(_is_namespaced(each) and each not in seen for each in self._namesakes(use))

    def _by_arguments(self, use: Use) -> Loss | None:
        """Judges a call that only the namespace of an argument can have made compile."""
        if not _looks_at_arguments(use) or self._walks.old.foreign_headers or self._namesakes(use):
            return None
        found = self._index.ending_in(use.parts[0], self._before.sure)
        names = sorted(each.name for each in found if _is_namespaced(each))
        if (
            not names
            or self._own.declares_inside(use.parts[0])
            or self._is_found_otherwise(use, Lack.NAME)
        ):
            return None
        parts = "", *names[0].split("::")
        return self.of_name(replace(use, parts=parts, is_dependent=bool(use.scope.parameters)))

    def _namesakes(self, use: Use) -> list[Declaration]:
        """Returns all that has a use's short name with the new release, in any namespace."""
        short, after = use.parts[-1], self._after
        return self._index.ending_in(short, after.maybe) + self._own.declarations(
            short, after.order
        )

    def of_macro(self, use: Use, is_called: bool) -> Loss | None:
        name = use.parts[0]
        macro = Declaration(Kind.MACRO, name)
        index, before, after = self._index, self._before, self._after
        if not index.is_among(macro, before.maybe) or index.is_among(macro, after.sure):
            return None
        is_open = index.is_among(macro, after.maybe)
        if is_open and not index.is_among(macro, before.sure):
            return None
        old, new = self._walks
        definition = old.definitions.get(name) or old.dialect.macros.get(name)
        if definition is None or (definition.takes_arguments and not is_called):
            return None
        own = new.definitions.get(name)
        is_declared = any(each.kind is not Kind.MACRO for each in self._namesakes(use))
        if (
            (own and own.piece and own is not definition)
            or is_declared
            or self._own.declares_inside(name)
        ):
            return None
        return Loss(use, name, Lack.NAME, [macro], is_open or not after.is_sure, before, after)


def _looks_at_arguments(use: Use) -> bool:
    """Tells whether a use also finds a function in the namespace of one of its arguments."""
    return use.need is Need.CALL and len(use.parts) == 1 and use.arguments != 0


def _is_namespaced(declaration: Declaration) -> bool:
    return declaration.kind is Kind.FUNCTION and bool(namespace_of(declaration.name))


def _specialisations(use: Use, found: Resolved) -> list[Declaration]:
    wanted = Kind.SPECIALISATION, use.specialised
    is_a_type = use.specialised and use.specialised not in use.scope.parameters
    return [each for each in found.declarations if is_a_type and (each.kind, each.detail) == wanted]
