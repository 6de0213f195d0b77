"""Reads one declaration: its type, and each name that it declares.

No name is looked up here, so a type is told from a variable by where it stands. A macro whose
definition is unknown, as in `KILN_API Image load();`, is told by its capitals.
"""

from abc import ABC

from msgspec import Struct
from msgspec.structs import replace

from differ.breaks.code.expressions import Expressions
from differ.breaks.code.facts import Class, Need, Scope, Use
from differ.breaks.code.keywords import (
    ATTRIBUTES,
    BUILT_IN_TYPES,
    CLASS_KEYS,
    CPP_TYPES,
    POINTERS,
    QUALIFIERS,
    TYPE_OF,
    looks_like_a_macro,
)
from differ.model.names import Declaration, Kind, qualified, short_name

_BEGINS_TYPE = QUALIFIERS | BUILT_IN_TYPES | CPP_TYPES | CLASS_KEYS | TYPE_OF
_AFTER_VARIABLE = frozenset([";", "=", ",", "(", "{", "[", ":"])
_ENDS_HEAD = frozenset([";", "{", "=", ",", ":", "try", "}", ")", ""])
_LONGEST_OLD_HEAD = 200  # tokens


class Specifiers(Struct):
    """What stands before the first declared name."""

    words: set[str] = set()
    has_type: bool = False
    type: Use | None = None  # unless it is built in, or has no name
    defines_type: bool = False


class Declarator(Struct):
    name: Use | None = None  # an operator or a destructor has its class here, and an empty part
    is_indirect: bool = False  # a pointer or a reference
    is_nested: bool = False  # as in `(*name)(int)`


class Declarations(Expressions, ABC):
    def declare(
        self, kind: Kind, name: Use, scope: Scope, detail: str = "", type: Use | None = None
    ) -> None:
        """Notes a name in its scope. That of a template's parameters stands for the one around."""
        scope = _owner(scope)
        if not name.parts[-1]:
            return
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

    def declaration(
        self, start: int, end: int, scope: Scope, is_header: bool = False
    ) -> int | None:
        """Reads a declaration and returns its end, or None if a block has an expression here.

        `is_header` is for the brackets of an `if`, where `a & b` is no declaration.
        """
        mark = len(self.facts.uses)
        specifiers, position = self._specifiers(start, scope)
        is_local = _owner(scope).holds == "locals"
        if self.texts[position] == ";" and specifiers.has_type:
            self._lone_type(specifiers, scope)
            return position + 1
        while position < end:
            declarator, position = self._declarator(position, scope)
            if is_local and not self._is_local(specifiers, declarator, position, is_header):
                if not specifiers.defines_type:
                    del self.facts.uses[mark:]
                return position if specifiers.defines_type else None
            if self.texts[position] == "(" and not (declarator.is_nested or is_local):
                position, has_body = self._function(specifiers, declarator, position, scope)
                if has_body:
                    return position
            else:
                self._variable(specifiers, declarator, position, scope)
            position = self._initialiser(position, end, scope)
            if self.texts[position] != ",":
                break
            position += 1
            mark = len(self.facts.uses)
        return position + (self.texts[position] == ";")

    def _is_local(
        self, specifiers: Specifiers, declarator: Declarator, position: int, is_header: bool
    ) -> bool:
        following = self.texts[self.skip_attributes(position)]
        if is_header and following not in ("=", "{", ":", ";", ","):
            return False
        is_bound = self.texts[position] == "[" and "auto" in specifiers.words
        is_named = declarator.name is not None and len(declarator.name.parts) == 1
        return is_bound or (specifiers.has_type and is_named and following in _AFTER_VARIABLE)

    def parameters(self, start: int, scope: Scope, is_definition: bool) -> str:
        least = most = 0
        is_variadic = False
        for first, last in self.stream.items(start + 1, self.after(start) - 1):
            texts = self.texts[first:last]
            if "..." in texts:
                is_variadic = True
            elif texts != ["void"]:
                most += 1
                least += "=" not in texts
            if self.wants_uses:
                self._parameter(first, last, scope, is_definition)
        return f"{least}-" if is_variadic else f"{least}-{most}"

    def _parameter(self, start: int, end: int, scope: Scope, is_definition: bool) -> None:
        specifiers, position = self._specifiers(start, scope, is_abstract=True)
        declarator, position = self._declarator(position, scope)
        is_whole = is_definition and not declarator.is_indirect and self.texts[position] != "["
        self.record(specifiers.type, Need.DEFINITION if is_whole else Need.NAME)
        if declarator.name:
            scope.names[declarator.name.parts[-1]] = specifiers.type
        self._initialiser(position, end, scope, is_signature=True)

    def aliased_type(self, start: int, end: int, scope: Scope) -> str:
        """Reads the type after `using name =`, and returns what it is another name for."""
        specifiers, position = self._specifiers(start, scope, is_abstract=True)
        declarator, position = self._declarator(position, scope)
        self.record(specifiers.type)
        self._initialiser(position, end, scope, is_signature=True)
        return _target(specifiers, declarator) if position >= end else ""

    def _specifiers(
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
        name, end = self.name(start, scope, is_type=_owner(scope).holds != "locals")
        is_macro = len(name.parts) == 1 and looks_like_a_macro(name.parts[0])
        following = self.skip_attributes(end)
        if is_macro and texts[end] == "(" and self._begins_declaration(self.after(end), found):
            return self.after(end)
        if found.has_type and self._is_followed_by_more(following, is_macro):
            if not is_macro and not found.defines_type:
                found.type = name
            return end
        is_type = self._is_followed_by_declarator(following)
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

    def _is_followed_by_declarator(self, position: int) -> bool:
        texts = self.texts
        text = texts[position]
        if text == "(":
            return texts[position + 1] in POINTERS and texts[self.after(position)] in ("(", "[")
        is_word = text in _BEGINS_TYPE or text in ("operator", "template", "namespace", "using")
        return is_word or text in POINTERS or self.is_name(position)

    def _declarator(self, start: int, scope: Scope) -> tuple[Declarator, int]:
        texts = self.texts
        found = Declarator()
        position = self.skip_attributes(start)
        while self._is_decoration(position):
            found.is_indirect |= texts[position] in POINTERS and texts[position] != "..."
            position = self.skip_attributes(position + 1)
        if texts[position] == "(" and texts[self.after(position)] in ("(", "["):
            inner, _ = self._declarator(position + 1, scope)
            inner.is_nested = inner.is_indirect
            inner.is_indirect |= found.is_indirect
            return inner, self.after(position)
        if self.starts_name(position):
            found.name, position = self.name(position, scope, is_type=True)
            if texts[position : position + 2] == ["::", "*"]:
                return self._declarator(position + 1, scope)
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
        found.name = Use((*owner, ""), self.stream.places[position], scope)
        position += 3 if texts[position + 1] == "(" else 1
        while texts[position] not in ("(", ";", "{", "}", ""):
            position += 1
        return position

    def _variable(
        self, specifiers: Specifiers, declarator: Declarator, position: int, scope: Scope
    ) -> None:
        name, words = declarator.name, specifiers.words
        is_elsewhere = "extern" in words or ("static" in words and scope.holds == "members")
        is_whole = not (declarator.is_indirect or is_elsewhere or "typedef" in words)
        self.record(specifiers.type, Need.DEFINITION if is_whole and name else Need.NAME)
        if name is None:
            if self.texts[position] == "[" and "auto" in words:
                scope.names.update(dict.fromkeys(self.texts[position : self.after(position)]))
        elif len(name.parts) > 1:
            self.record(replace(name, parts=name.parts[:-1]), Need.DEFINITION)
        elif "typedef" in words:
            is_plain = self.texts[position] not in ("(", "[")
            target = _target(specifiers, declarator) if is_plain else ""
            self.declare(Kind.ALIAS, name, scope, target)
            if (tag := specifiers.type) and tag.is_tag and len(tag.parts) == 1:
                self.declare(Kind.FORWARD, tag, scope)
        elif specifiers.has_type and not name.specialised:
            self.declare(Kind.VARIABLE, name, scope, type=specifiers.type)

    def _initialiser(self, start: int, end: int, scope: Scope, is_signature: bool = False) -> int:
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

    def _function(
        self, specifiers: Specifiers, declarator: Declarator, start: int, scope: Scope
    ) -> tuple[int, bool]:
        """Reads a function from its parameters on. Returns its end, and whether it had a body."""
        texts = self.texts
        name = declarator.name
        position = head = self.after(start)
        if body := self._old_style_body(start):
            inner = scope.inner()
            self.statements(head, body, inner)
            inner.names.update(
                {text: None for text in texts[start:head] if text not in inner.names}
            )
            if name:
                self.declare(Kind.FUNCTION, name, scope, "0-")
            return self.block(body, inner), True
        while texts[position] not in _ENDS_HEAD:
            closed = self.stream.after_angles(position, True) if texts[position] == "<" else None
            position = closed or self.after(position)
        has_body = texts[position] in ("{", ":", "try")
        inner = self._member_scope(name, scope)
        is_macro = not specifiers.has_type and name and looks_like_a_macro(name.parts[-1])
        arity = "" if is_macro else self.parameters(start, inner, has_body)
        is_whole = has_body and not declarator.is_indirect
        self.record(specifiers.type, Need.DEFINITION if is_whole else Need.NAME)
        if "->" in texts[head:position]:
            self.aliased_type(texts.index("->", head) + 1, position, inner)
        if name and len(name.parts) == 1 and specifiers.has_type:
            returned = _target(specifiers, declarator).lstrip("*") if declarator.is_indirect else ""
            self._declare_function(specifiers, name, f"{arity} {returned}".strip(), scope)
        return (self._body(position, inner), True) if has_body else (position, False)

    def _old_style_body(self, start: int) -> int | None:
        """Returns where the body is, if the parameters' types follow their names as in K&R C."""
        texts = self.texts
        position = self.after(start)
        names = texts[start + 1 : position - 1 : 2]
        has_bare_names = names and set(texts[start + 2 : position - 1 : 2]) <= {","}
        if self.is_cpp or not has_bare_names or not texts[position].isidentifier():
            return None
        for _ in range(_LONGEST_OLD_HEAD):
            if texts[position] in ("{", "=", ""):
                break
            position = self.after(position)
        return position if texts[position - 1 : position + 1] == [";", "{"] else None

    def _declare_function(
        self, specifiers: Specifiers, name: Use, detail: str, scope: Scope
    ) -> None:
        if "typedef" in specifiers.words:
            self.declare(Kind.ALIAS, name, scope)
        elif "friend" in specifiers.words:
            home = next(each for each in scope.outwards() if each.holds == "namespace")
            self.declare(Kind.FUNCTION, name, home, detail)
        else:
            self.declare(Kind.FUNCTION, name, scope, detail)

    def _member_scope(self, name: Use | None, scope: Scope) -> Scope:
        """Returns the scope of a function's body, which sees the class or namespace in its name."""
        inner = scope.inner()
        if name and len(name.parts) > 1:
            owner = name.parts[:-1]
            self.record(replace(name, parts=owner), Need.DEFINITION)
            inner.namespace = qualified(scope.namespace, "::".join(filter(None, owner)))
            inner.classes = (*scope.classes, *owner)
        return inner

    def _body(self, start: int, scope: Scope) -> int:
        """Reads a function's initialisers, its block and its handlers."""
        texts = self.texts
        position = start + (texts[start] == "try")
        while texts[position] in (":", ","):
            position += 1
            while texts[position] not in ("(", "{", ";", "}", ""):
                position += 1
            self.expression(position, self.after(position), scope)
            position = self.after(position)
            position += texts[position] == "..."
        if texts[position] == "{":
            position = self.block(position, scope)
        while texts[position] == "catch":
            handler = scope.inner()
            self.parameters(position + 1, handler, is_definition=True)
            position = self.block(self.after(position + 1), handler)
        return min(position, self.stream.size)

    def _lone_type(self, specifiers: Specifiers, scope: Scope) -> None:
        """Reads `class Name;` and its like."""
        name = specifiers.type
        is_forward = name and name.is_tag and len(name.parts) == 1 and not name.specialised
        if name and is_forward and "friend" not in specifiers.words:
            self.declare(Kind.FORWARD, name, scope, "enum" * ("enum" in specifiers.words))
        else:
            self.record(name)

    def _class(self, found: Specifiers, start: int, scope: Scope) -> int:
        """Reads what follows `class`, `struct`, `union` or `enum`."""
        texts = self.texts
        is_enum = texts[start - 1] == "enum"
        is_scoped = is_enum and texts[start] in CLASS_KEYS
        name, position = self._class_name(start + is_scoped, scope)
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
            self._enumerators(body, scope.inner("members") if is_scoped else scope)
            return self.after(body)
        return self._members(name, self._bases(position + 1, body, scope), body, scope)

    def _class_name(self, start: int, scope: Scope) -> tuple[Use | None, int]:
        texts = self.texts
        position = self.skip_attributes(start)
        while looks_like_a_macro(texts[position]):
            following = position + 1
            following = self.after(following) if texts[following] == "(" else following
            following = self.skip_attributes(following)
            is_named = self.is_name(following) and texts[following] != "final"
            if not is_named or texts[following + 1] in (",", ")", "=", "[", "("):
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
        if _owner(scope).holds == "namespace":
            self.declare(Kind.SPECIALISATION, name, scope, name.specialised)

    def _bases(self, start: int, end: int, scope: Scope) -> list[str]:
        bases = []
        for first, last in self.stream.items(start, end):
            position = next((p for p in range(first, last) if self.starts_name(p)), None)
            if position is not None:
                base, _ = self.name(position, scope, is_type=True)
                self.record(base, Need.DEFINITION)
                bases.append(base.parts[-1])
        return bases

    def _members(self, name: Use | None, bases: list[str], start: int, scope: Scope) -> int:
        if name is None and self.texts[self.after(start)] == ";" and scope.holds != "namespace":
            return self.block(start, scope)  # its members are those of the scope around it
        inner = scope.inner("members")
        own = name.parts if name else ("",)
        inner.namespace = qualified(scope.namespace, "::".join(own[:-1])).strip(":")
        inner.classes = (*scope.classes, *own)
        if self.is_cpp:
            self.facts.classes.append(Class(short_name(own[-1]), bases, inner.names, inner.types))
        return self.block(start, inner)

    def _enumerators(self, start: int, scope: Scope) -> None:
        for first, last in self.stream.items(start + 1, self.after(start) - 1):
            if self.is_name(first):
                name = Use((self.texts[first],), self.stream.places[first], scope)
                self.declare(Kind.ENUMERATOR, name, scope)
                self.expression(first + 1, last, scope)


def _owner(scope: Scope) -> Scope:
    """Returns the scope that a declaration here belongs to."""
    return _owner(scope.parent) if scope.holds == "parameters" and scope.parent else scope


def _target(specifiers: Specifiers, declarator: Declarator) -> str:
    """Returns the name of the declared type, after a `*` if it is only pointed to."""
    type = specifiers.type
    if type is None or declarator.is_nested or type.parts[0] in type.scope.parameters:
        return ""
    return "*" * declarator.is_indirect + "::".join(type.parts)
