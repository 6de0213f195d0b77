"""Reads what follows a type: the declared name, its parameters and its initialiser."""

from abc import ABC

from msgspec import Struct
from msgspec.structs import replace

from differ.cpp.names import short_name
from differ.cpp.scan.expressions import LITERAL, NEW
from differ.cpp.scan.facts import Need, Scope, Typed, Use
from differ.cpp.scan.keywords import (
    POINTERS,
    QUALIFIERS,
    looks_like_a_macro,
)
from differ.cpp.scan.specifiers import Specifiers, TypeReader
from differ.cpp.types import GENERIC, TypeName

DESTRUCTOR = "~"
_POINTED_TO = frozenset(["void", "char"])  # of the types that are built in, those worth following


class Declarator(Struct):
    name: Use | None = None  # most operators have their class here, and an empty part
    levels: int = 0  # of pointers
    is_reference: bool = False
    is_nested: bool = False  # as in `(*name)(int)`

    @property
    def is_indirect(self) -> bool:
        return self.levels > 0 or self.is_reference


class DeclaratorReader(TypeReader, ABC):
    def read_declarator(self, start: int, scope: Scope) -> tuple[Declarator, int]:
        texts = self.texts
        found = Declarator()
        position = self.skip_attributes(start)
        while self._is_decoration(position):
            found.levels += texts[position] in ("*", "^")
            found.is_reference |= texts[position] in ("&", "&&")
            position = self.skip_attributes(position + 1)
        if texts[position] == "(" and texts[self.after(position)] in ("(", "["):
            inner, _ = self.read_declarator(position + 1, scope)
            inner.is_nested = inner.is_indirect
            inner.levels += found.levels
            return inner, self.after(position)
        if self.starts_name(position):
            found.name, position = self.name(position, scope, is_type=True)
            if texts[position : position + 2] == ["::", "*"]:
                return self.read_declarator(position + 1, scope)
        return found, self._special_name(found, position, scope)

    def _is_decoration(self, position: int) -> bool:
        text = self.texts[position]
        if text in POINTERS or (text in QUALIFIERS and text in self.keywords):
            return True
        following = self.texts[position + 1]
        is_before_more = following in POINTERS or self.is_name(position + 1)
        is_macro = looks_like_a_macro(text) and not looks_like_a_macro(following)
        return is_macro and is_before_more and self.is_name(position)

    def _special_name(self, found: Declarator, start: int, scope: Scope) -> int:
        """Reads the name of an operator or a destructor, if one is here."""
        texts = self.texts
        position = start + (texts[start] == "::")
        if texts[position] not in ("operator", "~") or not self.is_cpp:
            return start
        owner = found.name.parts if found.name else ()
        found.name = Use((*owner, self._spelled(position)), self.stream.places[position], scope)
        position += 3 if texts[position + 1] == "(" else 1
        while texts[position] not in ("(", ";", "{", "}", ""):
            position += 1
        return position

    def _spelled(self, start: int) -> str:
        """Returns the name of a destructor, or of an operator that code needs without naming it."""
        first, second, third = self.texts[start : start + 3]
        if first == "~":
            return DESTRUCTOR
        if second.startswith('""'):
            return LITERAL + (second[2:] or third)
        return NEW if (second, third) == ("new", "(") else ""

    def read_initialiser(
        self, start: int, end: int, scope: Scope, is_signature: bool = False
    ) -> int:
        """Reads what follows a declared name, up to a comma or the end of the declaration."""
        texts = self.texts
        position = start
        if texts[start] == "(" and (is_signature or texts[start - 1] == ")"):
            self.parameters(start, scope.inner(), is_definition=False)
            position = start = self.after(start)
        while position < end and texts[position] not in (";", ","):
            is_body = texts[position - 1 : position + 1] == [")", "{"] and texts[start] != "="
            closed = self.stream.after_angles(position) if texts[position] == "<" else None
            position = closed or self.after(position)
            if is_body and scope.holds != "locals":
                break  # something that was not understood has ended
        self.expression(start, min(position, end), scope)
        return position

    def parameters(self, start: int, scope: Scope, is_definition: bool) -> None:
        if self.wants_uses:
            for first, last in self.stream.items(start + 1, self.after(start) - 1):
                self._parameter(first, last, scope, is_definition)

    def signature(self, start: int, scope: Scope) -> str:
        """Returns how many arguments a list of parameters takes, and of which types."""
        least, types = 0, []
        is_variadic = not self.is_cpp and self.texts[start + 1] == ")"
        for first, last in self.stream.items(start + 1, self.after(start) - 1):
            texts = self.texts[first:last]
            if "..." in texts:
                is_variadic = True
            elif texts != ["void"]:
                least += "=" not in texts
                types.append(_outlined(self.type_at(first, last, scope)[0]))
        arity = f"{least}-" if is_variadic else f"{least}-{len(types)}"
        return TypeName(arity, arguments=tuple(types)).text

    def _parameter(self, start: int, end: int, scope: Scope, is_definition: bool) -> None:
        specifiers, position = self.read_specifiers(start, scope, is_abstract=True)
        declarator, position = self.read_declarator(position, scope)
        is_whole = is_definition and not declarator.is_indirect and self.texts[position] != "["
        self.record(specifiers.type, Need.DEFINITION if is_whole else Need.NAME)
        if declarator.name:
            name = declarator.name.parts[-1]
            scope.names[name] = self.typed(specifiers, declarator, position)
            self.facts.declared.add(name)
        self.read_initialiser(position, end, scope, is_signature=True)

    def typed(self, specifiers: Specifiers, declarator: Declarator, end: int) -> Typed | None:
        """Returns the declared type, if it has a name. The declarator ends at `end`."""
        levels, use = declarator.levels, specifiers.type
        while self.texts[end] == "[":
            levels, end = levels + 1, self.after(end)
        is_const = "const" in specifiers.words and levels > 0
        if declarator.is_nested:
            return None
        if use:
            return Typed(self.type_named(use, levels, is_const), use.scope)
        word = min(specifiers.words & _POINTED_TO, default=None) if levels else None
        return Typed(TypeName(word, levels, is_const), Scope()) if word else None

    def aliased(self, specifiers: Specifiers, declarator: Declarator, end: int) -> Typed | None:
        """A variable of a reference's alias needs no definition, so that counts as a pointer."""
        levels = declarator.levels + declarator.is_reference
        return self.typed(specifiers, replace(declarator, levels=levels), end)

    def aliased_type(self, start: int, end: int, scope: Scope) -> Typed | None:
        """Reads the type after `using name =`, and returns what it is another name for."""
        specifiers, position = self.read_specifiers(start, scope, is_abstract=True)
        declarator, position = self.read_declarator(position, scope)
        self.record(specifiers.type)
        self.read_initialiser(position, end, scope, is_signature=True)
        return self.aliased(specifiers, declarator, position) if position >= end else None


def text_of(typed: Typed | None) -> str:
    """Returns a type as the detail of a declaration."""
    return typed.type.text if typed and typed.type.name != GENERIC else ""


def _outlined(type: TypeName) -> TypeName:
    """Keeps what tells overloads apart: a short name, and whether its arguments are deduced."""
    is_deduced = any(GENERIC in each.names() for each in type.arguments)
    return type._replace(name=short_name(type.name), arguments=(TypeName(GENERIC),) * is_deduced)
