"""A type as it is written, as far as its definition and its members can be found by that."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

GENERIC = "_"  # the name of a type that is a template's parameter
_PART = re.compile(r"(=?)(!?)(\**)([^<>;]*)(<?)")


class TypeName(NamedTuple):
    """Its text is like `!*Image` for `const Image *`, and `std::map<Key;*Image>`."""

    name: str = ""  # with the namespaces that are written; empty if it is unknown
    levels: int = 0  # of pointers and arrays
    is_const: bool = False  # what it points to
    arguments: tuple["TypeName", ...] = ()  # of a template
    is_made: bool = False  # a function returns it by value, which its text shows by a `=`

    @property
    def text(self) -> str:
        marks = "=" * self.is_made + "!" * self.is_const + "*" * self.levels
        arguments = f"<{';'.join(each.text for each in self.arguments)}>" if self.arguments else ""
        return f"{marks}{self.name}{arguments}" if self.name else ""

    def names(self) -> Iterator[str]:
        """Yields its own name and those in its arguments, without namespaces."""
        yield self.name.rpartition("::")[2]
        for each in self.arguments:
            yield from each.names()


@lru_cache(65_536)
def type_in(text: str) -> TypeName:
    """Returns the type that has this text."""
    try:
        return _type_at(text, 0)[0]
    except RecursionError:
        return TypeName()


def _type_at(text: str, start: int) -> tuple[TypeName, int]:
    match = _PART.match(text, start)
    assert match
    made, const, stars, name, opening = match.groups()
    arguments, end = [], match.end()
    while opening and text[end - 1 : end] in ("<", ";"):
        argument, end = _type_at(text, end)
        arguments.append(argument)
        end += 1
    return TypeName(name, len(stars), bool(const), tuple(arguments), bool(made)), end
