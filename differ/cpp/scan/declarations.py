"""Reads one declaration, of variables, of aliases or of a function with its body."""

from abc import ABC

from msgspec.structs import replace

from differ.cpp.names import Kind, qualified
from differ.cpp.scan.declarators import DESTRUCTOR, Declarator, DeclaratorReader, text_of
from differ.cpp.scan.facts import Act, Need, Scope, Typed, Use, Value
from differ.cpp.scan.keywords import (
    looks_like_a_macro,
)
from differ.cpp.scan.specifiers import Specifiers
from differ.cpp.types import TypeName

_AFTER_VARIABLE = frozenset([";", "=", ",", "(", "{", "[", ":"])
_ENDS_HEAD = frozenset([";", "{", "=", ",", ":", "try", "}", ")", ""])
_MOST_AUTOS = 16  # that rest on each other
_LONGEST_OLD_HEAD = 200  # tokens


class DeclarationReader(DeclaratorReader, ABC):
    def declaration(
        self, start: int, end: int, scope: Scope, is_header: bool = False
    ) -> int | None:
        """Reads a declaration and returns its end, or None if a block has an expression here.

        `is_header` is for the brackets of an `if`, where `a & b` is no declaration.
        """
        mark = len(self.facts.uses)
        specifiers, position = self.read_specifiers(start, scope)
        is_local = scope.owner.holds == "locals"
        if self.texts[position] == ";" and specifiers.has_type:
            self._lone_type(specifiers, scope)
            return position + 1
        while position < end:
            declarator, position = self.read_declarator(position, scope)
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
            position = self.read_initialiser(position, end, scope)
            if self.texts[position] != ",":
                break
            position += 1
            mark = len(self.facts.uses)
        return position + (self.texts[position] == ";")

    def _is_local(
        self, specifiers: Specifiers, declarator: Declarator, position: int, is_header: bool
    ) -> bool:
        following = self.texts[self.skip_attributes(position)]
        if following == "[" and "auto" in specifiers.words:
            return True
        if is_header and following not in ("=", "{", ":", ";", ","):
            return False
        is_named = declarator.name is not None and len(declarator.name.parts) == 1
        return specifiers.has_type and is_named and following in _AFTER_VARIABLE

    def _variable(
        self, specifiers: Specifiers, declarator: Declarator, position: int, scope: Scope
    ) -> None:
        name, words = declarator.name, specifiers.words
        is_elsewhere = "extern" in words or ("static" in words and scope.holds == "members")
        is_whole = not (declarator.is_indirect or is_elsewhere or "typedef" in words)
        self.record(specifiers.type, Need.DEFINITION if is_whole and name else Need.NAME)
        if specifiers.unnamed and name and "typedef" not in words:
            # Its members are found under the name of its first variable.
            specifiers.unnamed.name = specifiers.unnamed.name or name.parts[-1]
            specifiers = replace(specifiers, type=replace(name, parts=(specifiers.unnamed.name,)))
        typed = self.typed(specifiers, declarator, position)
        if name is None:
            if self.texts[position] == "[" and "auto" in words:
                scope.names.update(dict.fromkeys(self.texts[position : self.after(position)]))
        elif len(name.parts) > 1:
            self.record(replace(name, parts=name.parts[:-1]), Need.DEFINITION)
        elif "typedef" in words:
            typed = self.aliased(specifiers, declarator, position)
            self._typedef(specifiers, name, None if self.texts[position] == "(" else typed, scope)
            if specifiers.unnamed and not declarator.is_indirect:
                specifiers.unnamed.name = specifiers.unnamed.name or name.parts[0]
        elif specifiers.has_type and not name.specialised:
            if self.wants_uses:
                typed = self._initialised(typed, "auto" in words, position, scope)
            if is_whole and self.is_cpp and typed and not typed.value:
                act = Act.DECLARE if scope.holds == "members" else Act.DESTROY
                self.note(Value(typed), self.step(act, position))
                scope.fields += [typed] * (act is Act.DECLARE)
            self.declare(Kind.VARIABLE, name, scope, text_of(typed), typed)

    def _typedef(
        self, specifiers: Specifiers, name: Use, typed: Typed | None, scope: Scope
    ) -> None:
        self.declare(Kind.ALIAS, name, scope, text_of(typed), typed)
        if (tag := specifiers.type) and tag.is_tag and len(tag.parts) == 1:
            self.declare(Kind.FORWARD, tag, scope)

    def _initialised(
        self, typed: Typed | None, is_auto: bool, start: int, scope: Scope
    ) -> Typed | None:
        """Reads what a variable is given, and returns its type: for `auto`, that value's."""
        while self.texts[start] == "[":
            start = self.after(start)
        text, is_listed = self.texts[start], self.texts[start + 1] == "{"
        is_in_loop = text == ":" and scope.holds == "locals"
        if is_listed and self.is_cpp and (is_in_loop or (is_auto and text == "=")):
            self.implied("::std::initializer_list", start, scope)
        if typed and (text == "{" or (text == "=" and is_listed)):
            self.note_designated(start + (text == "="), typed)
        if is_in_loop:
            elements = self.value_at(start + 1, scope)[0]
            self.note(elements, self.step(Act.WHOLE, start))
            value = elements and elements.then(self.step(Act.INDEX, start))
        elif text == "=" or (text in ("(", "{") and typed and typed.type.levels):
            value = self.note_assigned(start + 1, Value(typed) if typed else None, scope)
        else:
            return typed
        if not (is_auto and value):
            return typed
        depth = value.start.depth + 1 if isinstance(value.start, Typed) else 0
        return Typed(TypeName(), scope, value, depth) if depth < _MOST_AUTOS else None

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
        if not is_macro:
            self.parameters(start, inner, has_body)
        is_whole = has_body and not declarator.is_indirect
        self.record(specifiers.type, Need.DEFINITION if is_whole else Need.NAME)
        result = self.typed(specifiers, declarator, start)
        if "->" in texts[head:position]:
            result = self.aliased_type(texts.index("->", head) + 1, position, inner)
        if result and not (result.type.levels or declarator.is_reference):
            result.type = result.type._replace(is_made=True)
        inner.result = result
        if name and "override" in texts[head:position]:
            self._overrides(name, start, scope)
        is_defaulted = texts[position : position + 2] == ["=", "default"]
        if name and len(name.parts) == 1 and specifiers.has_type:
            self._declare_function(specifiers, name, start, result, scope)
        elif name and self.is_cpp and (has_body or (is_defaulted and name.parts[1:])):
            self._special_member(name, inner.classes, start)
        if name and name.parts == (DESTRUCTOR,) and not is_defaulted:
            self.declare(Kind.FUNCTION, name, scope)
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
        self, specifiers: Specifiers, name: Use, start: int, result: Typed | None, scope: Scope
    ) -> None:
        owner, short = scope.owner, name.parts[0]
        if "typedef" in specifiers.words:
            self.declare(Kind.ALIAS, name, scope)
        elif "friend" in specifiers.words:
            home = next(each for each in scope.outwards() if each.holds == "namespace")
            self.declare(Kind.FRIEND, name, home, self.signature(start, scope))
        elif owner.holds == "namespace":
            detail = f"{self.signature(start, scope)} {text_of(result)}".strip()
            self.declare(Kind.FUNCTION, name, scope, detail)
            if (tag := specifiers.type) and tag.is_tag and len(tag.parts) == 1:
                self.declare(Kind.FORWARD, tag, scope)
        else:
            is_agreed = short not in owner.names or text_of(owner.names[short]) == text_of(result)
            self.declare(Kind.FUNCTION, name, scope, type=result if is_agreed else None)

    def _overrides(self, name: Use, start: int, scope: Scope) -> None:
        """Notes that one of the class's bases must have the member."""
        own = next((each for each in reversed(self.facts.classes) if each.scope is scope), None)
        for base in own.bases if own else ():
            self.note(
                Value(Typed(TypeName(base), scope)), self.step(Act.MEMBER, start, name.parts[0])
            )

    def _special_member(self, name: Use, classes: tuple[str, ...], start: int) -> None:
        """Notes that a constructor or a destructor is defined, which may destroy each member."""
        if classes and name.parts[-1] in (DESTRUCTOR, classes[-1]):
            own = Typed(TypeName(classes[-1]), name.scope)
            self.note(Value(own), self.step(Act.DESTROY_MEMBERS, start))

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
            self.caught(position + 1, handler)
            position = self.block(self.after(position + 1), handler)
        return min(position, self.stream.size)

    def caught(self, start: int, scope: Scope) -> None:
        """Reads the brackets of a `catch`, whose type must be defined even behind a reference."""
        self.parameters(start, scope, is_definition=True)
        type, _ = self.type_at(start + 1, self.after(start) - 1, scope)
        self.note(Value(Typed(type._replace(levels=0), scope)), self.step(Act.WHOLE, start))

    def _lone_type(self, specifiers: Specifiers, scope: Scope) -> None:
        """Reads `class Name;` and its like."""
        name = specifiers.type
        is_forward = name and name.is_tag and len(name.parts) == 1 and not name.specialised
        if name and is_forward and "friend" not in specifiers.words:
            self.declare(Kind.FORWARD, name, scope, "enum" * ("enum" in specifiers.words))
        else:
            self.record(name)
