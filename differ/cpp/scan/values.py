"""Reads the expressions whose type can be followed, such as `stream->codec->width`."""

from abc import ABC

from msgspec.structs import replace

from differ.cpp.scan.facts import Act, Parameter, Scope, Step, Typed, Use, Value
from differ.cpp.scan.keywords import CASTS
from differ.cpp.scan.names import NameReader

_BEFORE = {"*": Act.DEREFERENCE, "&": Act.ADDRESS}
_AFTER = {"[": Act.INDEX, "(": Act.CALL}
_MEMBERS = {".": Act.MEMBER, "->": Act.ARROW}
_ENDS = frozenset([";", ",", ")", "}"])
_COMPOUND = frozenset("+-*/%&|^")  # each may stand before a `=`
_MAKERS = ("make_unique", "make_shared")
_MOST_STEPS = 32


class ValueReader(NameReader, ABC):
    def value_at(self, start: int, scope: Scope) -> tuple[Value | None, int]:
        """Reads an operand with its members, calls and subscripts, and returns it and its end."""
        texts = self.texts
        if texts[start] in _BEFORE:
            value, end = self.value_at(start + 1, scope)
            return value and value.then(self.step(_BEFORE[texts[start]], start)), end
        value, position = self._primary(start, scope)
        if value is None:
            return None, position
        steps = []
        for _ in range(_MOST_STEPS):
            text = texts[position]
            if text in _MEMBERS and self.is_name(position + 1):
                steps.append(self.step(_MEMBERS[text], position + 1, texts[position + 1]))
                position += 2
            elif text in _AFTER:
                steps.append(self.step(_AFTER[text], position))
                position = self.after(position)
            else:
                break
        return value.then(*steps), position

    def whole_value(self, start: int, end: int, scope: Scope) -> Value | None:
        value, position = self.value_at(start, scope)
        return value if position == end else None

    def step(self, act: Act, position: int, member: str = "") -> Step:
        return Step(act, self.stream.places[min(position, self.stream.size - 1)], member)

    def _primary(self, start: int, scope: Scope) -> tuple[Value | None, int]:
        texts = self.texts
        if texts[start] == "(":
            end = self.after(start)
            if texts[end - 2] == "*":  # a cast
                typed = self.typed_between(start + 1, end - 1, scope)
                return Value(typed) if typed else None, self.value_at(end, scope)[1]
            return self.whole_value(start + 1, end - 1, scope), end
        if texts[start] in CASTS and (closed := self.stream.after_angles(start + 1, True)):
            typed = self.typed_between(start + 2, closed - 1, scope)
            return Value(typed) if typed else None, self.after(closed)
        start += 2 * (texts[start] == "this" and texts[start + 1] == "->")
        if not self.starts_name(start):
            return None, start
        use, end = self.name(start, scope, is_quiet=True)
        return self._named(use, end)

    def _named(self, use: Use, end: int) -> tuple[Value | None, int]:
        scope = use.scope
        if use.parts[-1] in _MAKERS and use.angles and self.texts[end] == "(":
            made = self.typed_between(*use.angles, scope)
            pointer = replace(made, type=made.type._replace(levels=1)) if made else None
            return Value(pointer) if pointer else None, self.after(end)
        owner = scope.declaring(use.parts[0]) if len(use.parts) == 1 else None
        if owner is None or owner.holds == "members":
            return Value(use), end
        # A later declaration in the same block may give the name another type.
        typed = owner.names[use.parts[0]]
        return Value(typed) if typed and self.texts[end] != "(" else None, end

    def note(self, value: Value | None, *steps: Step) -> None:
        """Records a value, if anything is done with it."""
        if value and self.wants_uses and (value.steps or steps):
            self.facts.values.append(value.then(*steps))

    def note_operand(self, start: int, scope: Scope) -> None:
        """Records the value that starts here, with what the operator after it does."""
        texts = self.texts
        value, end = self.value_at(start, scope)
        if value is None:
            return
        text, following = texts[end : end + 2]
        if text == "<<":
            self.note(value, self.step(Act.WHOLE if self._writes_text(end) else Act.SHIFT, end))
        elif text == "=" or (text in _COMPOUND and following == "="):
            self.note(value, *[self.step(Act.WRITE, end)] * bool(value.steps))
            if text == "=":
                self.note_assigned(end + 1, value, scope)
        else:
            self.note(value)

    def _writes_text(self, position: int) -> bool:
        """Tells whether a run of `<<` has a literal or `endl`, which only a whole stream takes."""
        texts = self.texts
        for _ in range(_MOST_STEPS):
            if texts[position] in _ENDS or not texts[position]:
                break
            is_literal = texts[position - 1] == "<<" and texts[position][0] in '"0123456789'
            if is_literal or texts[position] == "endl":
                return True
            position = self.after(position)
        return False

    def note_designated(self, start: int, typed: Typed, depth: int = 0) -> None:
        """Records the members that a braced list names, as `{.size = 1}` does."""
        for first, _ in self.stream.items(start + 1, self.after(start) - 1):
            if self.texts[first] == "." and self.is_name(first + 1):
                self.note(Value(typed), self.step(Act.MEMBER, first + 1, self.texts[first + 1]))
            elif self.texts[first] == "{" and depth < typed.type.levels:  # an array's element
                self.note_designated(first, typed, depth + 1)

    def note_assigned(
        self, start: int, target: Value | Parameter | None, scope: Scope
    ) -> Value | None:
        """Records the value that starts here as given to a target, if it is all that is."""
        value, end = self.value_at(start, scope)
        if value is None or self.texts[end] not in _ENDS:
            return None
        if value.steps and target:
            given = value.then(self.step(Act.ASSIGN, start))
            self.facts.values.append(replace(given, target=target))
        return value
