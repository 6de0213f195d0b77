"""Macros, and their expansion in directives and in code."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from differ.cpp.expressions import closing_bracket, macro_name, tokens_of
from differ.cpp.lexer import CODE, Piece, words_in

UNKNOWN_VALUE = "'??'"  # the body of a macro that is only known to be defined
_OPTION_VALUE = re.compile(r"\s*((?!\d)[\w$]+(?:\([\w$\s,.]*\))?)\s*(?:=(.*))?", re.S)
_TAKE_NO_MACROS = ("defined", "__has_include", "__has_include_next")
_DEEPEST = 50
_GROWTH = 8  # for each character
_GRACE = 100_000
_IN_A_DIRECTIVE = 20_000  # tokens that its macros may make


class Macro:
    """What follows a `#define`. Most are never expanded, so each part waits to be asked for."""

    def __init__(self, text: str, piece: Piece | None = None) -> None:
        self.text = text
        self.name = macro_name(text)
        self.piece = piece  # if it is in a file that is being scanned
        self.takes_arguments = text.startswith("(", len(self.name))
        self.is_known = not text.endswith(UNKNOWN_VALUE)

    @classmethod
    def of_option(cls, value: str) -> "Macro | None":
        """Returns what a compiler's -D defines, or None if it is no `NAME` or `NAME=VALUE`."""
        match = _OPTION_VALUE.fullmatch(value)
        return match and cls(f"{match[1]} {'1' if match[2] is None else match[2]}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Macro) and other.text == self.text

    def __hash__(self) -> int:
        return hash(self.text)

    @cached_property
    def parameters(self) -> list[str]:
        """Their names. The last may take any number of arguments."""
        listed = self.text[len(self.name) + 1 :].partition(")")[0] if self.takes_arguments else ""
        names = [name.strip() for name in listed.split(",") if name.strip()]
        return [name.removesuffix("...").strip() or "__VA_ARGS__" for name in names]

    @cached_property
    def body(self) -> list[str]:
        rest = self.text[len(self.name) :]
        return tokens_of(rest.partition(")")[2] if self.takes_arguments else rest)

    @property
    def is_a_renaming(self) -> bool:
        """Whether it stands for one other name."""
        return not self.takes_arguments and len(self.body) == 1 and self.body[0].isidentifier()

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(words_in(" ".join(self.body))).difference(self.parameters)


Candidates = tuple[Macro | None, ...]  # all that a name may be defined as; None is undefined
UNDEFINED: Candidates = (None,)
FREE: Candidates = (None, Macro(f"_ {UNKNOWN_VALUE}"))  # it may be anything
Lookup = Callable[[str], Macro | None]


class Place(NamedTuple):
    """Where a token comes from."""

    piece: Piece
    line: int
    macro: Macro | None = None  # whose body has it, if that is expanded at this line


Token = tuple[str, Place]
NOWHERE = Place(Piece.at(0, CODE, ""), 0)


class _Spent(str):
    """A macro's name in its own expansion, which is never expanded again."""


def expanded_tokens(text: str, lookup: Lookup) -> list[str] | None:
    """Returns a directive's tokens with its macros expanded, or None if they make too many."""
    expander = Expander(lookup, _IN_A_DIRECTIVE)
    tokens = expander.expand([(token, NOWHERE) for token in tokens_of(text)])
    return None if expander.has_given_up else [token for token, _ in tokens]


def expanded_words(piece: Piece, lookup: Lookup) -> set[str]:
    """Returns the words of some code with its macros expanded, which may paste new ones."""
    place = Place(piece, piece.line)
    tokens = [(token, place) for token in tokens_of(piece.text)]
    expander = Expander(lookup, allowance_for([piece]))
    return {token for token, _ in expander.expand(tokens) + expander.expanded}


def allowance_for(pieces: Sequence[Piece]) -> int:
    """Returns how many tokens the macros in some code may make."""
    return _GRACE + _GROWTH * sum(len(piece.text) for piece in pieces)


class Expander:
    """Expands the macros of one file. Once its allowance is spent, it leaves them as they are."""

    def __init__(self, lookup: Lookup, allowance: int) -> None:
        self.lookup = lookup
        self.expanded: list[Token] = []  # the names that it has replaced
        self._allowance = allowance
        self._was_too_deep = False

    @property
    def has_given_up(self) -> bool:
        return self._allowance < 0 or self._was_too_deep

    def expand(self, tokens: Sequence[Token]) -> list[Token]:
        return [(str(text), place) for text, place in self._expand(tokens, frozenset())]

    def _expand(self, tokens: Sequence[Token], active: frozenset[str]) -> list[Token]:
        result: list[Token] = []
        position = 0
        while position < len(tokens):
            token: Token | None = tokens[position]
            position += 1
            while token and (macro := self._macro(token[0], active)):
                arguments, end = self._arguments(macro, tokens, position)
                if arguments is None:
                    break
                position = end
                self.expanded.append(token)
                body = self._substituted(macro, arguments, token[1], active)
                replacement = self._expand(body, active | {macro.name})
                # The last name of a body may take the brackets that follow the macro.
                is_called = position < len(tokens) and tokens[position][0] == "("
                token = replacement.pop() if is_called and replacement else None
                result += replacement
            if token:
                result.append((_Spent(token[0]), token[1]) if token[0] in active else token)
                if token[0] in _TAKE_NO_MACROS:
                    end = _end_of_operand(tokens, position)
                    result += tokens[position:end]
                    position = end
        return result

    def _macro(self, name: str, active: frozenset[str]) -> Macro | None:
        macro = self.lookup(name)
        if macro is None or not macro.is_known or name in active or isinstance(name, _Spent):
            return None
        self._was_too_deep |= len(active) > _DEEPEST
        return None if len(active) > _DEEPEST or self._allowance < 0 else macro

    def _arguments(
        self, macro: Macro, tokens: Sequence[Token], start: int
    ) -> tuple[list[list[Token]] | None, int]:
        """Returns a call's arguments and its end, or None if the macro needs some and has none."""
        if not macro.takes_arguments:
            return [], start
        if start == len(tokens) or tokens[start][0] != "(":
            return None, start
        arguments: list[list[Token]] = [[]]
        depth = 0
        for position in range(start + 1, len(tokens)):
            text = tokens[position][0]
            depth += (text == "(") - (text == ")")
            if depth < 0:
                self._allowance -= position - start
                return arguments, position + 1
            if text == "," and depth == 0 and len(arguments) < len(macro.parameters):
                arguments.append([])
            else:
                arguments[-1].append(tokens[position])
        self._allowance -= len(tokens) - start
        return None, start

    def _substituted(
        self, macro: Macro, arguments: list[list[Token]], at: Place, active: frozenset[str]
    ) -> list[Token]:
        values = dict(zip(macro.parameters, [*arguments, []], strict=False))
        expanded: dict[str, list[Token]] = {}
        place = Place(at.piece, at.line, macro if macro.piece else at.macro)
        body = _with_options(macro, bool(values.get(macro.parameters[-1] if values else "")))
        result: list[Token] = []
        can_paste = False
        for position, text in enumerate(body):
            before = body[position - 1] if position else ""
            if text in ("#", "##"):
                continue
            if text not in values:
                part = [(text, place)]
            elif before == "#":
                part = [('"' + "".join(each for each, _ in values[text]) + '"', place)]
            elif before == "##" or body[position + 1 : position + 2] == ["##"]:
                part = values[text]
            else:
                if text not in expanded:
                    expanded[text] = self._expand(values[text], active | {f" {len(active)}"})
                part = expanded[text]
            if before == "##" and can_paste:
                part = _pasted(result.pop(), part, place)
            can_paste = bool(part) or (before == "##" and can_paste)
            result += part
            self._allowance -= len(part) + 1
            if self._allowance < 0:
                break
        return result


def _pasted(left: Token, right: list[Token], place: Place) -> list[Token]:
    if left[0] == ",":  # GCC drops the comma of `, ## __VA_ARGS__` where there are none
        return [left, *right] if right else []
    return [(left[0] + right[0][0], place), *right[1:]] if right else [left]


def _with_options(macro: Macro, has_more_arguments: bool) -> list[str]:
    """Returns a macro's body, with or without what each `__VA_OPT__` holds."""
    body = macro.body
    while "__VA_OPT__" in body:
        start = body.index("__VA_OPT__")
        end = closing_bracket(body, min(start + 1, len(body) - 1)) or len(body)
        body = body[:start] + body[start + 2 : end] * has_more_arguments + body[end + 1 :]
    return body


def _end_of_operand(tokens: Sequence[Token], start: int) -> int:
    if start == len(tokens) or tokens[start][0] != "(":
        return start + 1
    ends = (position for position in range(start, len(tokens)) if tokens[position][0] == ")")
    return next(ends, len(tokens)) + 1
