"""Which functions a call may mean, and which of those it misses with the new release."""

from differ.breaks.viewpoint import Viewpoint
from differ.cpp.names import Declaration, Kind, namespace_of
from differ.cpp.overloads import Missed, is_found_by_arguments, missed_overloads
from differ.cpp.scan.expressions import LITERAL
from differ.cpp.scan.facts import Need, Use
from differ.cpp.sight import Sight


class Calls:
    def __init__(self, at: Viewpoint) -> None:
        self._at = at

    def candidates(self, use: Use, sight: Sight) -> list[Declaration]:
        """Returns what a call may mean, which in C is no struct of that name, such as `stat`."""
        found = sight.serving(use, sight.resolve(use))
        if looks_at_arguments(use):
            namesakes = filter(is_found_by_arguments, self._at.namesakes(use, sight.bits))
            found += (each for each in namesakes if each.takes(use.arguments))
        kinds = (Kind.FORWARD,) if self._at.walks.new.dialect.is_cpp else (Kind.TYPE, Kind.FORWARD)
        return [each for each in found if each.kind not in kinds]

    def missed(self, use: Use, before: Sight, after: Sight) -> Missed:
        """Returns the overloads that a call may need, and that must now be included."""
        had, has = before.serving(use, before.resolve(use)), self.candidates(use, after)
        lost = [d for d in had if d.kind is Kind.FUNCTION and d not in has]
        lost = [each for each in lost if self._at.is_still_offered(each)]
        if not lost or any(
            each.kind not in (Kind.FUNCTION, Kind.FRIEND, Kind.TYPE) for each in has
        ):
            return Missed([], False)
        if set(had).intersection(self._at.own.declarations(use.parts[-1], self._at.after.order)):
            return Missed([], False)  # the user's own function most likely hides them
        left = [each for each in has if each.kind is not Kind.TYPE]
        if not left:
            return Missed(lost, True)
        return missed_overloads(lost, left, use.arguments, self._is_named)

    def _is_named(self, type: str) -> bool:
        return type in self._at.named_types

    def may_find_another(self, use: Use) -> bool:
        """Tells whether an argument's namespace has a function that may do as well."""
        has = self.candidates(use, self._at.new)
        return (
            looks_at_arguments(use)
            and bool(has)
            and not self.missed(use, self._at.old, self._at.new).is_sure
        )

    def found_by_arguments(self, use: Use) -> str | None:
        """Returns the lost function that only an argument's namespace can have led a call to."""
        at, short = self._at, use.parts[0]
        is_unknown = at.walks.old.foreign_headers and not short.startswith(LITERAL)
        if not looks_at_arguments(use) or is_unknown:
            return None
        if any(each.kind not in (Kind.FUNCTION, Kind.FRIEND) for each in at.namesakes(use)):
            return None
        found = at.index.ending_in(short, at.before.sure & ~at.after.maybe)
        lost = [each for each in found if each.kind is Kind.FUNCTION and namespace_of(each.name)]
        if left := self.candidates(use, at.new):
            fitting = [each for each in lost if each.takes(use.arguments)]
            missed = missed_overloads(fitting, left, use.arguments, self._is_named)
            lost = missed.overloads if missed.is_sure else []
        return (
            min(each.name for each in lost) if lost and not at.own.declares_inside(short) else None
        )


def looks_at_arguments(use: Use) -> bool:
    """Tells whether a use also finds a function in the namespace of one of its arguments."""
    return use.need is Need.CALL and len(use.parts) == 1 and use.arguments != 0
