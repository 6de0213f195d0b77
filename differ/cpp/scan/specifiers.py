"""Reads the type of a declaration, and a class or an enumeration that is defined there.

No name is looked up here, so a type is told from a variable by where it stands. A macro whose
definition is unknown, as in `KILN_API Image load();`, is told by its capitals.
"""

from abc import ABC

from msgspec import Struct
from msgspec.structs import replace

from differ.cpp.names import Declaration, Kind, qualified
from differ.cpp.scan.expressions import ExpressionReader
from differ.cpp.scan.facts import Class, Need, Scope, Typed, Use
from differ.cpp.scan.keywords import (
    ATTRIBUTES,
    BUILT_IN_TYPES,
    CLASS_KEYS,
    CPP_TYPES,
    POINTERS,
    QUALIFIERS,
    TYPE_OF,
    looks_like_a_macro,
)

_BEGINS_TYPE = QUALIFIERS | BUILT_IN_TYPES | CPP_TYPES | CLASS_KEYS | TYPE_OF


class Specifiers(Struct):
    """What stands before the first declared name."""

    words: set[str] = set()
    has_type: bool = False
    type: Use | None = None  # unless it is built in, or has no name
    defines_type: bool = False
    unnamed: Class | None = None  # that it defines, and that a typedef may give a name


class TypeReader(ExpressionReader, ABC):
    def declare(
        self, kind: Kind, name: Use, scope: Scope, detail: str = "", type: Typed | None = None
    ) -> None:
        """Notes a name in its scope. That of a template's parameters stands for the one around."""
        scope = scope.owner
        if not name.parts[-1]:
            return
        self.facts.declared.add(name.parts[-1])
        if scope.holds != "namespace":
            scope.names[name.parts[-1]] = type
            if kind in (Kind.TYPE, Kind.FORWARD, Kind.ALIAS):
                scope.types.add(name.parts[-1])
        else:
            full = qualified(scope.namespace, "::".join(filter(None, name.parts)))
            self.facts.declarations.append((Declaration(kind, full, detail), name.place))

    def skip_attributes(self, position: int) -> int:
        texts = self.texts
        while True:
            if texts[position] == "[" == texts[position + 1]:
                position = self.after(position)
            elif texts[position] in ATTRIBUTES and texts[position + 1] == "(":
                position = self.after(position + 1)
            else:
                return position

    def read_specifiers(
        self, start: int, scope: Scope, is_abstract: bool = False
    ) -> tuple[Specifiers, int]:
        found = Specifiers()
        position = start
        while True:
            position = self.skip_attributes(position)
            text = self.texts[position]
            if text not in _BEGINS_TYPE or text not in self.keywords:
                following = self._type_name(found, position, scope, is_abstract)
                if following is None:
                    return found, position
                position = following
                continue
            found.words.add(text)
            position += 1
            if text not in QUALIFIERS:
                found.has_type, found.type = True, None
            if text in CLASS_KEYS:
                position = self._class(found, position, scope)
            elif text in TYPE_OF:
                self.expression(position, self.after(position), scope)
                position = self.after(position)

    def _type_name(
        self, found: Specifiers, start: int, scope: Scope, is_abstract: bool
    ) -> int | None:
        """Takes the name at `start` for the type or a macro, unless it is what is declared."""
        if not self.starts_name(start):
            return None
        texts = self.texts
        mark = len(self.facts.uses)
        name, end = self.name(start, scope, is_type=scope.owner.holds != "locals")
        is_macro = len(name.parts) == 1 and looks_like_a_macro(name.parts[0])
        following = self.skip_attributes(end)
        # Outside a class, only a macro is called without a type before it.
        is_call = is_macro or (
            len(name.parts) == 1 and scope.holds == "namespace" and not found.has_type
        )
        if is_call and texts[end] == "(" and self._begins_declaration(self.after(end), found):
            return self.after(end)
        if found.has_type and self._is_followed_by_more(following, is_macro):
            if not is_macro and not found.defines_type:
                found.type = name
            return end
        is_type = self._is_followed_by_declarator(following, scope)
        if not found.has_type and (is_type or is_abstract):
            found.has_type, found.type = True, name
            return end
        del self.facts.uses[mark:]
        return None

    def _begins_declaration(self, position: int, found: Specifiers) -> bool:
        text = self.texts[position]
        if found.has_type:
            return self.starts_name(position) and not looks_like_a_macro(text)
        return (text.isidentifier() or text == "}") and text not in (
            "const",
            "override",
            "noexcept",
        )

    def _is_followed_by_more(self, position: int, is_macro: bool) -> bool:
        """Tells whether the declared name is still to come, although there has been a type."""
        text = self.texts[position]
        if text in POINTERS:
            return text != "..."
        if text in _BEGINS_TYPE or text == "operator":
            return text in self.keywords
        return self.is_name(position) and (is_macro or not looks_like_a_macro(text))

    def _is_followed_by_declarator(self, position: int, scope: Scope) -> bool:
        texts = self.texts
        text = texts[position]
        if text == "(":
            # A function's name is put in brackets to keep a macro from it.
            is_guarded = texts[position + 2] == ")" and scope.owner.holds != "locals"
            return (texts[position + 1] in POINTERS or is_guarded) and texts[
                self.after(position)
            ] in ("(", "[")
        is_word = text in _BEGINS_TYPE or text in ("operator", "template", "namespace", "using")
        return is_word or text in POINTERS or self.is_name(position)

    def _class(self, found: Specifiers, start: int, scope: Scope) -> int:
        """Reads what follows `class`, `struct`, `union` or `enum`."""
        texts = self.texts
        is_enum = texts[start - 1] == "enum"
        is_scoped = is_enum and texts[start] in CLASS_KEYS
        name, position = self._class_name(start + is_scoped, scope, "typedef" in found.words)
        body = position
        if texts[position] == ":":
            while texts[body] not in ("{", ";", ")", "}", ""):
                closed = self.stream.after_angles(body, True) if texts[body] == "<" else None
                body = closed or self.after(body)
        if texts[body] != "{":
            if name:
                found.type = replace(name, is_tag=True)
            return body if is_enum and texts[body] == ";" else position
        found.defines_type = True
        found.type = name
        if name:
            self._declare_class(name, is_specialised=texts[position - 1] == ">", scope=scope)
        if is_enum:
            self.expression(position, body, scope)
            self._enumerators(body, self._inside(found, [], scope) if is_scoped else scope)
            return self.after(body)
        bases = self._bases(position + 1, body, scope)
        if name is None and texts[self.after(body)] == ";" and scope.holds != "namespace":
            return self.block(body, scope)  # its members are those of the scope around it
        return self.block(body, self._inside(found, bases, scope))

    def _class_name(self, start: int, scope: Scope, is_typedef: bool) -> tuple[Use | None, int]:
        texts = self.texts
        position = self.skip_attributes(start)
        while looks_like_a_macro(texts[position]):
            following = position + 1
            following = self.after(following) if texts[following] == "(" else following
            following = self.skip_attributes(following)
            is_named = self.is_name(following) and texts[following] != "final"
            is_declared = texts[following + 1] in (",", ")", "=", "[", "(", ";" * is_typedef)
            if not is_named or is_declared:
                break
            position = following
        if not self.starts_name(position):
            return None, position
        name, position = self.name(position, scope, is_type=True)
        is_marked = texts[position] == "final" or looks_like_a_macro(texts[position])
        return name, position + (is_marked and texts[position + 1] in ("{", ":"))

    def _declare_class(self, name: Use, is_specialised: bool, scope: Scope) -> None:
        if not is_specialised:
            # With a qualifier, it is nearly always a class within a class.
            if len(name.parts) == 1:
                self.declare(Kind.TYPE, name, scope)
            return
        self.record(replace(name, specialised=""))
        if scope.owner.holds == "namespace":
            self.declare(Kind.SPECIALISATION, name, scope, name.specialised)

    def _bases(self, start: int, end: int, scope: Scope) -> list[str]:
        bases = []
        for first, last in self.stream.items(start, end):
            position = next((p for p in range(first, last) if self.starts_name(p)), None)
            if position is not None:
                base, _ = self.name(position, scope, is_type=True)
                self.record(base, Need.DEFINITION)
                bases.append("::".join(base.parts))
        return bases

    def _inside(self, found: Specifiers, bases: list[str], scope: Scope) -> Scope:
        """Notes a class, and returns the scope of its members."""
        inner = scope.inner("members")
        own = found.type.parts if found.type else ("",)
        inner.namespace = qualified(scope.namespace, "::".join(own[:-1])).strip(":")
        inner.classes = (*scope.classes, *own)
        namespace = inner.namespace if scope.owner.holds == "namespace" else None
        self.facts.classes.append(Class(own[-1], bases, inner, namespace))
        found.unnamed = None if found.type else self.facts.classes[-1]
        return inner

    def _enumerators(self, start: int, scope: Scope) -> None:
        for first, last in self.stream.items(start + 1, self.after(start) - 1):
            if self.is_name(first):
                name = Use((self.texts[first],), self.stream.places[first], scope)
                self.declare(Kind.ENUMERATOR, name, scope)
                self.expression(first + 1, last, scope)
