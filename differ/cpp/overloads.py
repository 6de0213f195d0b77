"""Whether a call can do without some overloads, where the types of its arguments are unknown."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from differ.cpp.names import Declaration, Kind
from differ.cpp.scan.keywords import CPP_KEYWORDS
from differ.cpp.types import GENERIC, TypeName


class Missed(NamedTuple):
    overloads: list[Declaration]  # that the call may need
    is_sure: bool  # that none of those which are left can take it


def missed_overloads(
    lost: Sequence[Declaration],
    left: Sequence[Declaration],
    arguments: int | None,
    is_named: Callable[[str], bool],
) -> Missed:
    """`is_named` tells whether the calling code names a type, and so may have an object of it."""

    def may_be_passed(type: TypeName) -> bool:
        return type.name in ("", GENERIC) or type.name in CPP_KEYWORDS or is_named(type.name)

    def cannot_be_passed(type: TypeName) -> bool:
        # Nothing converts to a type whose arguments are deduced. Code gets a reserved one unnamed.
        return bool(type.arguments) and type.name[0] != "_" and not is_named(type.name)

    wanted = [
        each
        for each in lost
        if all(map(may_be_passed, each.parameters[:arguments]))
        and not any(_covers(other, each) for other in left)
    ]
    is_sure = all(any(map(cannot_be_passed, each.parameters[:arguments])) for each in left)
    return Missed(wanted, is_sure)


def is_found_by_arguments(each: Declaration) -> bool:
    """Tells whether a call finds a function without naming its namespace."""
    return each.kind is Kind.FRIEND or (each.kind is Kind.FUNCTION and "::" in each.name)


def _covers(one: Declaration, other: Declaration) -> bool:
    """Tells whether an overload takes whatever another does."""
    pairs = zip(one.parameters, other.parameters, strict=False)
    return all(own.name in ("", GENERIC, theirs.name) for own, theirs in pairs)
