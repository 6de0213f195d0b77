"""Finds the names in expressions, and those that the language itself needs there."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable

from differ.cpp.scan.facts import Act, Need, Parameter, Scope, Use, Value
from differ.cpp.scan.keywords import ATTRIBUTES, CASTS, CLASS_KEYS, looks_like_a_macro
from differ.cpp.scan.values import ValueReader

NEW, LITERAL = "operator-new", 'operator""'  # a name has no space; a suffix follows the latter
_SUFFIX = re.compile(
    r"""(?:""|(?<![\w.])\d[\d'.]*+)((?![eEuUlLfFzZ]\b|[xXbB]|[uUlL]{2})[a-z_]\w*)"""
)
_BEFORE_MEMBER = (".", "->")
_FOLLOWS_VALUE = frozenset([".", "->", "[", "(", "<<", "="])
_MAKERS = ("make_unique", "make_shared")
_ENDS_VALUE = frozenset([")", "]", ">", "operator", "delete"])
_NO_LAMBDA = frozenset([";", ")", "]", "}", "", "="])
_OPERATORS = CASTS | {"sizeof", "typeid", "new", "this"}
_IMPLIED = {"typeid": "type_info", "new": NEW, **dict.fromkeys(("for", "auto"), "initializer_list")}
_LONGEST_HEAD = 60  # tokens between a lambda's parameters and its body


def implied_words(words: Collection[str], code: Iterable[str]) -> list[str]:
    """Returns the names that the language may need for some code, which has those words."""
    suffixes = {suffix for text in code for suffix in _SUFFIX.findall(text)}
    by_keyword = (name for keyword, name in _IMPLIED.items() if keyword in words)
    return [*by_keyword, *(LITERAL + suffix for suffix in suffixes)]


class ExpressionReader(ValueReader, ABC):
    @abstractmethod
    def statements(self, start: int, end: int, scope: Scope) -> None:
        """Reads the inside of a namespace, a class or a block."""

    @abstractmethod
    def parameters(self, start: int, scope: Scope, is_definition: bool) -> None:
        """Reads the list that opens at `start`."""

    def expression(self, start: int, end: int, scope: Scope) -> None:
        if not self.wants_uses:
            return
        texts = self.texts
        position = start
        while position < end:
            text = texts[position]
            if text == "[":
                position = self._lambda(position, scope)
            elif text == "{" and texts[position - 1] == "(" and self._has_statements(position):
                position = self.block(position, scope.inner())
            elif text in ATTRIBUTES and text.startswith("_"):
                position = self.after(position + 1)
            elif text == "goto":
                position += 2
            elif (text.isidentifier() or text == "::") and self.starts_name(position):
                position = self._operand(position, scope)
            else:
                if text in _OPERATORS and text in self.keywords:
                    self._operator(position, scope)
                elif text == "(" and texts[self.after(position)] in _BEFORE_MEMBER:
                    self._bracketed(position, scope)
                elif self.is_cpp and text[:1] in '"0123456789' and (found := _SUFFIX.match(text)):
                    self.implied(LITERAL + found[1], position, scope, Need.CALL)
                position += 1

    def implied(self, name: str, position: int, scope: Scope, need: Need = Need.DEFINITION) -> None:
        """Records a name that the language needs here, although it is not written."""
        self.record(Use(tuple(name.split("::")), self.stream.places[position], scope), need)

    def _bracketed(self, start: int, scope: Scope) -> None:
        if not (self.is_name(start - 1) or self.texts[start - 1] in _ENDS_VALUE):
            self.note_operand(start, scope)

    def _operator(self, start: int, scope: Scope) -> None:
        texts = self.texts
        text, following = texts[start : start + 2]
        if text == "typeid":
            self.implied("::std::type_info", start, scope)
        elif text == "sizeof":
            self.note(self.value_at(start + 1, scope)[0], self.step(Act.WHOLE, start))
        elif text == "new":
            if following == "(" and texts[self.after(start + 1)].isidentifier():
                self.implied(f"::{NEW}", start, scope)
        elif text == "this":
            self.note_operand(start, scope)
        elif text in CASTS and (closed := self.stream.after_angles(start + 1, True)):
            self.note_operand(start, scope)
            if typed := self.typed_between(start + 2, closed - 1, scope):
                operand = self.whole_value(closed + 1, self.after(closed) - 1, scope)
                if text == "dynamic_cast":
                    self.note(Value(typed), self.step(Act.ARROW, start))
                elif text == "static_cast":
                    cast = Value(typed, (self.step(Act.CONVERT, start),), operand)
                    self.note(cast)

    def block(self, start: int, scope: Scope) -> int:
        """Reads the braces at `start` as the statements of that scope, and returns their end."""
        end = self.after(start)
        if self.wants_uses or scope.holds != "locals":
            self.statements(start + 1, end - 1, scope)
        return end

    def _has_statements(self, start: int) -> bool:
        return self.texts[self.after(start) - 2] == ";"

    def _operand(self, start: int, scope: Scope) -> int:
        texts = self.texts
        use, end = self.name(start, scope)
        before, following = texts[start - 1], texts[end]
        is_member = before in _BEFORE_MEMBER or (before == "template" and self.is_cpp)
        if is_member or (not use.parts[0] and before in (")", ">")):
            return end
        use.is_tag = before in CLASS_KEYS
        if following in _FOLLOWS_VALUE:
            self.note_operand(start - (before == "*" and texts[start - 2] in ";{})"), scope)
        if self._needs_definition(start - use.is_tag, end):
            self.record(use, Need.DEFINITION)
        elif following == "(" and before != "<":
            return self._call(use, end)
        else:
            self.record(use)
        return end

    def _call(self, use: Use, start: int) -> int:
        scope = use.scope
        use.arguments = self._count_arguments(start)
        self.record(use, Need.CALL)
        items = list(self.stream.items(start + 1, self.after(start) - 1)) if use.arguments else []
        if use.parts[-1] == "offsetof" and len(items) == 2:
            (first, last), (member, _) = items
            typed = self.typed_between(first, last, scope)
            self.note(
                Value(typed) if typed else None, self.step(Act.MEMBER, member, self.texts[member])
            )
        if use.parts[-1] == "offsetof" or looks_like_a_macro(use.parts[-1]):
            return self._macro_arguments(start, scope)
        if use.parts[-1] in _MAKERS and use.angles:
            made = self.typed_between(*use.angles, scope)
            self.note(Value(made) if made else None, self.step(Act.WHOLE, start))
        for position, (first, last) in enumerate(items):
            if last - first > 1:
                self.note_assigned(first, Parameter(use, position), scope)
        return start

    def _needs_definition(self, start: int, end: int) -> bool:
        """Tells whether a type stands after `new`, in `sizeof`, or before a braced list."""
        texts = self.texts
        start -= texts[start - 1] == "const"
        outer, before = texts[start - 2], texts[start - 1]
        if before == "(" and texts[end] == ")":
            return outer in ("sizeof", "typeid", "alignof")
        return texts[end] == "{" or (before == "new" and texts[end] != "*")

    def _macro_arguments(self, start: int, scope: Scope) -> int:
        """Reads the arguments of an unknown macro, of which a lone word may be a member's name."""
        end = self.after(start)
        for first, last in self.stream.items(start + 1, end - 1):
            if last - first > 1 or first == start + 1:
                self.expression(first, last, scope)
        return end

    def _count_arguments(self, start: int) -> int | None:
        end = self.after(start) - 1
        count = int(end > start + 1)
        position = start + 1
        has_angle = False
        while position < end:
            text = self.texts[position]
            if text == "..." or (text == ">" and has_angle and count > 1):
                return None
            has_angle |= text == "<"
            count += text == ","
            position = self.after(position)
        return count

    def _lambda(self, start: int, scope: Scope) -> int:
        """Reads the lambda at a `[`, if it is one, and returns where to go on."""
        texts = self.texts
        head = self.after(start)
        if texts[start + 1] == "[":
            return head
        if not self.is_cpp or self.is_name(start - 1) or texts[start - 1] in _ENDS_VALUE:
            return start + 1
        body = head
        for _ in range(_LONGEST_HEAD):
            if texts[body] == "{" or texts[body] in _NO_LAMBDA:
                break
            body = self.after(body)
        if texts[body] != "{":
            return start + 1
        inner = scope.inner()
        inner.result = None
        for first, last in self.stream.items(start + 1, head - 1):
            first += texts[first] == "&"
            if texts[first + 1] == "=":
                inner.names[texts[first]] = None
                self.expression(first + 2, last, scope)
        if texts[head] == "(":
            self.parameters(head, inner, is_definition=True)
            self.expression(self.after(head), body, inner)
        return self.block(body, inner)
