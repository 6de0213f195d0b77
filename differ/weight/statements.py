"""Cuts a file into its statements at namespace scope, and a class into its members.

The scanner says what they declare. This keeps what else stands in each, and so errs on the side of
too much.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from differ.cpp.scan.keywords import ACCESS, ATTRIBUTES, CLASS_KEYS, CPP_KEYWORDS, TYPE_OF
from differ.cpp.scan.stream import Stream

ALWAYS = ""  # in place of a member's name: what any use of the class may need
_NO_PARAMETERS = TYPE_OF | {"requires"}
_AFTER_A_NAME = frozenset(["(", ";", "=", "[", ",", "{", ":", ""])
_MAY_GO_ON = (",", "{", "catch")  # after the braces of an initialiser or a `try`


class Statement(NamedTuple):
    """`head` has its tokens up to a body or a `=`. Only the opening one stands for a bracket."""

    start: int
    end: int
    head: list[str]
    body: int | None  # where its first brace is
    parameters: int | None  # where the bracket of a function's is
    is_initialised: bool

    @property
    def is_class(self) -> bool:
        return self.parameters is None and not CLASS_KEYS.isdisjoint(self.head)

    @property
    def is_function(self) -> bool:
        return self.parameters is not None


class Body(NamedTuple):
    tokens: list[str]
    is_generic: bool  # it is compiled where it is used


def statements_of(stream: Stream, start: int, end: int) -> Iterator[Statement]:
    """Yields those between two positions, and those of the namespaces there."""
    texts = stream.texts
    position = start
    while position < end:
        if texts[position] in ("}", ";", ":") or texts[position] in ACCESS:
            position += 1
            continue
        statement = _statement_at(stream, position, end)
        is_a_block = "namespace" in statement.head or statement.head[-2:] == ["extern", '""']
        if is_a_block and statement.body is not None:
            position = statement.body + 1
        else:
            yield statement
            position = statement.end


def _statement_at(stream: Stream, start: int, end: int) -> Statement:
    texts = stream.texts
    head: list[str] = []
    parameters = None
    position = start
    while position < end and (text := texts[position]) not in (";", "{", "}"):
        if text in ATTRIBUTES and texts[position + 1] == "(":
            position = stream.after(position + 1)
            continue
        before = head[-1] if head else ""
        if text == "=" and "operator" not in head[-2:]:
            break
        if text in CLASS_KEYS and before != "->":
            parameters = None  # what came before it was a macro
        elif text == "(" and parameters is None and before not in _NO_PARAMETERS:
            parameters = position
        head.append(text)
        is_angle = text == "<" and "operator" not in head[-3:-1]
        position = (is_angle and stream.after_angles(position, True)) or stream.after(position)
    body = position if texts[position] == "{" else None
    is_initialised = texts[position] == "="
    if "namespace" in head or head[-2:] == ["extern", '""']:
        position = position if body is None else end
    if body is not None and parameters is not None:
        position = stream.after(position)
        while position < end and texts[position] in _MAY_GO_ON:
            while position < end and texts[position] not in ("{", ";"):
                position = stream.after(position)
            position = stream.after(position)
    else:
        while position < end and texts[position] not in (";", "}"):
            position = stream.after(position)
    return Statement(
        start, max(min(position, end), start + 1), head, body, parameters, is_initialised
    )


def names_of(statement: Statement, stream: Stream) -> set[str]:
    """Returns the words that may be what it declares."""
    head = statement.head
    if "operator" in head:
        return {ALWAYS}
    names = {word for word, after in pairwise([*head, ""]) if after in _AFTER_A_NAME}
    if statement.is_class:
        key = next(n for n, word in enumerate(head) if word in CLASS_KEYS)
        names = set(head[key : head.index(":", key) if ":" in head[key:] else None])
        if statement.body is not None:
            names.update(stream.texts[stream.after(statement.body) : statement.end])
    elif statement.parameters is not None and stream.texts[statement.parameters + 1] in "*&":
        names.update(stream.texts[statement.parameters : stream.after(statement.parameters)])
    return {name for name in names if name.isidentifier()} - CPP_KEYWORDS


def words_of(statement: Statement, stream: Stream, is_generic: bool = False) -> set[str]:
    """Returns the words that its users may need. A body counts only if each use compiles it."""
    is_whole = is_generic or "template" in statement.head or "auto" in statement.head
    is_cut = statement.body is not None and (statement.is_class or not is_whole)
    return set(stream.texts[statement.start : statement.body if is_cut else statement.end])


def members_of(
    statement: Statement, stream: Stream, is_generic: bool = False
) -> dict[str, set[str]]:
    """Returns the words that come with each member of a class, and of the classes in it."""
    assert statement.body is not None
    is_generic |= "template" in statement.head
    own = names_of(statement, stream)
    members = {ALWAYS: words_of(statement, stream)}
    for each in statements_of(stream, statement.body + 1, stream.after(statement.body) - 1):
        if "friend" in each.head and each.is_class:
            continue
        names = names_of(each, stream)
        # A constructor and a destructor run unnamed, and with them those of the fields.
        is_owned = not each.is_function and "<" in each.head and "*" not in each.head
        for name in names | ({ALWAYS} if is_owned or not own.isdisjoint(names) else set()):
            members.setdefault(name, set()).update(words_of(each, stream, is_generic))
        if each.is_class and each.body is not None:
            for name, words in members_of(each, stream, is_generic).items():
                members.setdefault(name, set()).update(words)
    return members


def bodies_in(
    statements: Iterable[Statement], stream: Stream, is_generic: bool = False
) -> Iterator[Body]:
    """Yields the code that runs: of functions and initialisers, those of classes too."""
    for each in statements:
        is_template = is_generic or "template" in each.head or "auto" in each.head[1:]
        if each.is_class and each.body is not None:
            members = statements_of(stream, each.body + 1, stream.after(each.body) - 1)
            yield from bodies_in(members, stream, is_template)
        elif each.parameters is not None and not each.is_initialised:
            yield Body(stream.texts[stream.after(each.parameters) : each.end], is_template)
        elif each.body is not None or (each.is_initialised and "using" not in each.head):
            tokens = stream.texts[each.start : each.end]
            yield Body(tokens[tokens.index("=" if each.is_initialised else "{") :], is_template)
