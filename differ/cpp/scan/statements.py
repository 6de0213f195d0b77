"""Reads a file statement by statement, and returns what it declares and uses."""

from msgspec.structs import replace

from differ.cpp.names import Declaration, Kind, qualified
from differ.cpp.scan.declarations import DeclarationReader
from differ.cpp.scan.declarators import text_of
from differ.cpp.scan.facts import Facts, Scope, Use, Value
from differ.cpp.scan.keywords import ACCESS, CONTROL, JUMPS, looks_like_a_macro
from differ.cpp.scan.stream import Stream

_PASSED_OVER = frozenset([";", "else", "do", "try", "}", ")", "]", "export", "__extension__"])
_EXPRESSIONS = JUMPS | {"throw", "delete", "co_return", "static_assert", "_Static_assert"}


def scan(stream: Stream, *, is_cpp: bool, wants_uses: bool) -> Facts:
    """Returns a file's facts. Its uses leave out what the file's own classes and blocks declare."""
    scanner = _Scanner(stream, is_cpp, wants_uses)
    scanner.statements(0, stream.size, Scope())
    facts = scanner.facts
    facts.values = list(filter(_is_followed, facts.values))
    facts.uses = [_unaliased(use) for use in facts.uses if not _is_local(use)]
    return facts


def _is_followed(value: Value) -> bool:
    """Gives a value that starts at a member its type, since a class declares those in any order."""
    start = value.start
    if isinstance(start, Use) and (owner := start.scope.declaring(start.parts[0])):
        typed = owner.names[start.parts[0]] if len(start.parts) == 1 else None
        value.start = typed or start
        return typed is not None
    return True


def _is_local(use: Use) -> bool:
    return not use.is_tag and use.scope.declaring(use.parts[0], len(use.parts) > 1) is not None


def _unaliased(use: Use) -> Use:
    for scope in use.scope.outwards() if len(use.parts) > 1 else ():
        if target := scope.aliases.get(use.parts[0]):
            return replace(use, parts=target + use.parts[1:])
    return use


class _Scanner(DeclarationReader):
    def statements(self, start: int, end: int, scope: Scope) -> None:
        position = start
        while position < end:
            position = max(self._statement(position, end, scope), position + 1)

    def _statement(self, start: int, end: int, scope: Scope) -> int:
        texts = self.texts
        start = self.skip_attributes(start) if texts[start] != "throw" else start
        text = texts[start]
        if text in _PASSED_OVER or start >= end:
            return start + 1
        if text == "{":
            return self.block(start, scope.inner())
        if text in self.keywords and (following := self._by_keyword(start, end, scope)):
            return following
        if (self.is_name(start) and texts[start + 1] == ":") or self._is_lone_macro(start):
            return start + 1 + (texts[start + 1] == ":")  # a label
        return self.declaration(start, end, scope) or self._expression_statement(start, end, scope)

    def _is_lone_macro(self, position: int) -> bool:
        following = self.texts[position + 1]
        is_before_keyword = following in ("namespace", "template", "using", "}", *ACCESS)
        return is_before_keyword and looks_like_a_macro(self.texts[position])

    def _by_keyword(self, start: int, end: int, scope: Scope) -> int | None:
        text, following = self.texts[start : start + 2]
        if text == "namespace" or (text, following) == ("inline", "namespace"):
            return self._namespace(start, scope)
        if (text, following[:1]) == ("extern", '"'):
            return self.block(start + 2, scope) if self.texts[start + 2] == "{" else start + 2
        if text == "using":
            return self._using(start, self._semicolon(start, end), scope) + 1
        if text == "template" or (text, following) == ("extern", "template"):
            return self._template(start, end, scope)
        if text in CONTROL:
            return self._control(start, end, scope)
        if text == "return" and scope.result:
            self.note_assigned(start + 1, Value(scope.result), scope)
        if text in _EXPRESSIONS:
            return self._expression_statement(start, end, scope)
        if text in ("case", "default", *ACCESS):
            colon = self._next_of((":", ";"), start, end)
            self.expression(start, colon if text == "case" else start, scope)
            return colon + 1
        return None

    def _next_of(self, marks: tuple[str, ...], start: int, end: int) -> int:
        while start < end and self.texts[start] not in marks:
            start = self.after(start)
        return min(start, end)

    def _semicolon(self, start: int, end: int) -> int:
        return self._next_of((";",), start, end)

    def _expression_statement(self, start: int, end: int, scope: Scope) -> int:
        # An unknown macro may head a block, as a loop does.
        body = self.after(start + 1)
        if self.is_name(start) and self.texts[start + 1] == "(" and self.texts[body] == "{":
            inner = scope.inner()
            self.expression(start, body, scope)
            return self.block(body, inner)
        last = self._semicolon(start, end)
        self.expression(start, last, scope)
        return last + 1

    def _control(self, start: int, end: int, scope: Scope) -> int:
        """Reads the brackets after `if` or `for`. What they declare is put in the block around."""
        opening = start + 1 + (self.texts[start + 1] == "constexpr")
        last = self.after(opening) - 1
        if self.texts[start] == "catch":
            self.caught(opening, scope)
            return last + 1
        position = opening + 1
        while position < last:
            clause_end = self._semicolon(position, last)
            declared = self.declaration(position, clause_end, scope, is_header=True)
            if declared is None:
                self.expression(position, clause_end, scope)
            position = clause_end + 1
        return last + 1

    def _template(self, start: int, end: int, scope: Scope) -> int:
        texts = self.texts
        closed = self.stream.after_angles(start + 1, True) if texts[start + 1] == "<" else None
        if closed is None:  # an instantiation declares nothing
            return self._expression_statement(start + 2, end, scope.inner())
        inner = scope.inner("parameters")
        for first, last in self.stream.items(start + 2, closed - 1):
            default = self._next_of(("=",), first, last)
            is_named = default - first > 1 and self.is_name(default - 1)
            if is_named and texts[default - 2] != "::":
                inner.names[texts[default - 1]] = None
            self.expression(first, last, inner)
        inner.types = set(inner.names)
        self.facts.declared |= inner.types
        inner.parameters |= inner.types
        if texts[closed] == "requires":
            closed = self._after_constraints(closed, inner)
        if texts[closed] == "concept":
            self.declare(Kind.VARIABLE, self.name(closed + 1, inner)[0], inner)
            return self._semicolon(closed, end) + 1
        return self._statement(closed, end, inner)

    def _after_constraints(self, position: int, scope: Scope) -> int:
        while self.texts[position] in ("requires", "&&", "||", "!"):
            position += 1
            if self.texts[position] in ("(", "{"):
                position = self.after(position)
                position = self.after(position) if self.texts[position] == "{" else position
            elif self.texts[position] != "requires" and self.starts_name(position):
                position = self.name(position, scope, is_type=True)[1]
        return position

    def _namespace(self, start: int, scope: Scope) -> int:
        texts = self.texts
        body = self._next_of(("{", "=", ";"), start, self.stream.size)
        if texts[body] == "=" and self.starts_name(body + 1) and self.is_name(body - 1):
            return self._namespace_alias(body, scope)
        if texts[body] != "{":
            return body + 1
        inner = scope.inner("namespace")
        position = start
        while (position := self.after(position)) < body:
            if self._names_a_namespace(position):
                name = qualified(inner.namespace, texts[position])
                declaration = Declaration(Kind.NAMESPACE, name)
                self.facts.declarations.append((declaration, self.stream.places[position]))
                if "inline" in (texts[start], texts[position - 1]):
                    self.facts.inline_namespaces.add(name)
                    inner.inline = texts[position]
                else:
                    inner.namespace = name
        return self.block(body, inner)

    def _names_a_namespace(self, position: int) -> bool:
        before, _, following = self.texts[position - 1 : position + 2]
        is_in_place = before in ("namespace", "::", "inline", ")", "]") and following != "("
        return is_in_place and self.is_name(position)

    def _namespace_alias(self, equals: int, scope: Scope) -> int:
        target, end = self.name(equals + 1, scope)
        self.record(target)
        if scope.holds == "namespace":
            self.declare(
                Kind.ALIAS, self.name(equals - 1, scope)[0], scope, "::".join(target.parts)
            )
        else:
            scope.aliases[self.texts[equals - 1]] = target.parts
        return end

    def _using(self, start: int, end: int, scope: Scope) -> int:
        texts = self.texts
        position = start + 1 + (texts[start + 1] in ("namespace", "typename", "enum"))
        if not self.starts_name(position):
            return end
        name, following = self.name(position, scope, is_type=True)
        following = self.skip_attributes(following)
        written = "::".join(name.parts)
        if texts[following] == "=":
            typed = self.aliased_type(following + 1, end, scope)
            self.declare(Kind.ALIAS, name, scope, text_of(typed), typed)
            return end
        self.record(name)
        if texts[start + 1] != "namespace":
            if following == end:
                self.declare(Kind.ALIAS, replace(name, parts=name.parts[-1:]), scope, written)
        elif scope.holds == "namespace":
            self.facts.declarations.append(
                (Declaration(Kind.USING, scope.namespace or "::", written), name.place)
            )
        else:
            scope.usings.append(written)
        return end
