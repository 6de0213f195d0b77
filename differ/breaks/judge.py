"""Decides whether one use of a name is served by the old release and not by the new."""

from functools import cached_property
from typing import NamedTuple

from msgspec.structs import astuple, replace

from differ.breaks.calls import Calls
from differ.breaks.finding import Lack, Uncertainty
from differ.breaks.viewpoint import Viewpoint
from differ.cpp.macros import NOWHERE, Place
from differ.cpp.names import Declaration, Kind, qualified, short_name
from differ.cpp.scan.expressions import NEW
from differ.cpp.scan.facts import Need, Scope, Use
from differ.cpp.sight import Resolved, Sight
from differ.cpp.walk import Mark


class Loss(NamedTuple):
    use: Use
    symbol: str
    lack: Lack
    served_by: list[Declaration]  # with the old release, and with their definitions if it had them
    is_open: bool  # it depends on a condition that cannot be evaluated
    before: Mark
    after: Mark
    doubt: Uncertainty | None = None
    judge: "Judge | None" = None  # that found it, if it is of a name
    member: str = ""  # that is written in place of the symbol, which is its class

    def is_cured_by(self, names: int) -> bool:
        return self.judge is None or self.judge.seeing(names).of_name(self.use) is None

    @property
    def is_deferred(self) -> bool:
        """Whether a compiler notices only when it instantiates a template."""
        return self.use.is_dependent and (self.lack is Lack.DEFINITION or not self.use.parts[0])

    @property
    def is_met_by_forward(self) -> bool:
        """Whether a forward declaration would do."""
        is_a_type = any(each.kind is Kind.TYPE for each in self.served_by)
        return is_a_type and self.use.need is Need.NAME


class Judge(Viewpoint):
    """Judges the uses in one piece of code."""

    @cached_property
    def _verdicts(self) -> dict[object, Loss | None]:
        return {}

    @property
    def _calls(self) -> Calls:
        return Calls(self)

    def seeing(self, names: int) -> "Judge":
        """Returns the judge of the same place, with more in sight with the new release."""
        after = self.after._replace(sure=self.after.sure | names, maybe=self.after.maybe | names)
        return Judge(self.releases, self.own, self.walks, self.before, after)

    def change(
        self, symbol: str, lack: Lack, place: Place, doubt: Uncertainty | None = None
    ) -> Loss:
        """Returns a loss that no include cures."""
        use, is_open = Use((short_name(symbol),), place, Scope()), not self.after.is_sure
        return Loss(use, symbol, lack, [], is_open, self.before, self.after, doubt)

    def of_name(self, use: Use) -> Loss | None:
        key = astuple(replace(use, place=NOWHERE, angles=None))
        if key not in self._verdicts:
            self._verdicts[key] = self._of_name(use)
        loss = self._verdicts[key]
        return loss and loss._replace(use=replace(loss.use, place=use.place), judge=self)

    def _of_name(self, use: Use) -> Loss | None:
        # A file that is included inside braces may name the locals or members of its includer.
        if (use.is_tag and use.need is Need.NAME) or (len(use.parts) == 1 and self.after.is_nested):
            return None
        if not self.old.resolve(use).is_declared:
            return self._by_arguments(use)
        lack = self._lack(use, self.old, self.surely_new)
        if lack is None or self._is_found_otherwise(use, lack):
            return None
        is_open = self._lack(use, self.old, self.new) is None
        if is_open and not self._lack(use, self.sight(self.before.sure), self.surely_new):
            return None
        return self._loss(use, lack, is_open or not self.after.is_sure)

    def _loss(self, use: Use, lack: Lack, is_open: bool) -> Loss:
        old = self.old.resolve(use)
        if lack is Lack.SIGNATURE:
            return self.change(old.declarations[0].name, lack, use.place)
        if lack is Lack.OVERLOAD:
            served_by, is_sure = self._calls.missed(use, self.old, self.surely_new)
            doubt = None if is_sure else Uncertainty.TYPES
            state = is_open, self.before, self.after
            return Loss(use, served_by[0].name, lack, served_by, *state, doubt)
        if lack is Lack.SPECIALISATION:
            served_by = self._specialisations(use, old)
        else:
            # The cure should give a type's definition, which later lines are likely to need.
            served_by = self.old.serving(use, old, None if use.need is Need.CALL else Need.INSIDE)
        # An alias is needed as much as the type behind it.
        aliases = [each for each in old.declarations if each.kind is Kind.ALIAS]
        missing = self.before.maybe & ~self.after.sure
        lost = [each for each in (*aliases, *served_by) if self.index.is_among(each, missing)]
        named = next(each for each in old.declarations if each.kind is not Kind.SPECIALISATION)
        namesakes = self.index.named(named.name, self.after.sure) if lack is Lack.NAME else ()
        if old.looks_inside and namesakes and all(n.kind is Kind.NAMESPACE for n in namesakes):
            # A class has become a namespace, which lacks what the use looks for in it.
            member = Declaration(Kind.VARIABLE, qualified(named.name, use.parts[-1]))
            return Loss(use, member.name, lack, [member], is_open, self.before, self.after)
        if namesakes:
            lack = Lack.USING
        served_by = lost or [
            each for each in old.declarations if each.kind is not Kind.SPECIALISATION
        ]
        return Loss(use, named.name, lack, served_by, is_open, self.before, self.after)

    def _lack(self, use: Use, before: Sight, after: Sight) -> Lack | None:
        old, new = before.resolve(use), after.resolve(use)
        if not new.is_declared:
            return Lack.NAME if old.is_declared else None
        had, has = before.serving(use, old), after.serving(use, new)
        if use.need is Need.CALL and any(each.kind is Kind.FUNCTION for each in had):
            if self._calls.missed(use, before, after).overloads:
                return Lack.OVERLOAD
            if self._calls.candidates(use, after):
                return None
            is_function = any(each.kind is Kind.FUNCTION for each in new.declarations)
            return Lack.SIGNATURE if is_function else Lack.NAME
        if had and not has:
            return Lack.DEFINITION
        is_used = use.need is not Need.NAME or old.looks_inside
        if (
            is_used
            and (special := self._specialisations(use, old))
            and not self._specialisations(use, new)
        ):
            return Lack.SPECIALISATION if any(map(self.is_still_offered, special)) else None
        return None

    def _specialisations(self, use: Use, found: Resolved) -> list[Declaration]:
        is_a_type = use.specialised and use.specialised not in use.scope.parameters
        names = self.index.leading_from(use.specialised) if is_a_type else ()
        special = (each for each in found.declarations if each.kind is Kind.SPECIALISATION)
        return [each for each in special if each.detail and each.detail in names]

    def _is_hidden(self, use: Use) -> bool:
        """Tells whether a name is a macro or a member here."""
        return self.index.is_among(Declaration(Kind.MACRO, use.parts[-1]), self.after.maybe) or (
            bool(use.scope.classes) and self.own.is_member(use, self.releases.new.members)
        )

    def _is_found_otherwise(self, use: Use, lack: Lack) -> bool:
        if self._is_hidden(use):
            return True
        if use.parts[-1] == NEW:
            return self.own.has_member(NEW, "operator")
        return lack is Lack.NAME and self._calls.may_find_another(use)

    def _by_arguments(self, use: Use) -> Loss | None:
        name = self._calls.found_by_arguments(use)
        if name is None or self._is_hidden(use):
            return None
        parts = "", *name.split("::")
        return self.of_name(replace(use, parts=parts, is_dependent=bool(use.scope.parameters)))

    def of_macro(self, use: Use, is_called: bool) -> Loss | None:
        name = use.parts[0]
        macro = Declaration(Kind.MACRO, name)
        index, before, after = self.index, self.before, self.after
        if not index.is_among(macro, before.maybe) or index.is_among(macro, after.sure):
            return None
        is_open = index.is_among(macro, after.maybe)
        if is_open and not index.is_among(macro, before.sure):
            return None
        old, new = self.walks
        definition = old.definitions.get(name) or old.dialect.macros.get(name)
        if definition is None or (definition.takes_arguments and not is_called):
            return None
        own = new.definitions.get(name)
        is_declared = any(each.kind is not Kind.MACRO for each in self.namesakes(use))
        if (
            (own and own.piece and own is not definition)
            or is_declared
            or self.own.declares_inside(name)
        ):
            return None
        return Loss(use, name, Lack.NAME, [macro], is_open or not after.is_sure, before, after)
