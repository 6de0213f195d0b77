"""Tells a header that acts by being included, so that no name shows who needs it."""

import re
from collections.abc import Sequence, Set
from enum import StrEnum
from itertools import pairwise

from differ.cpp.lexer import Piece
from differ.cpp.scan.keywords import BUILT_IN_TYPES, CPP_KEYWORDS, CPP_TYPES
from differ.cpp.scan.stream import Stream
from differ.weight.statements import Statement, names_of, statements_of

_PRAGMA = re.compile(r"#[ \t]*+pragma[ \t]++(?!once|\w++ system_header|(?:end)?region|mark)(\w+)")
_UNDONE = re.compile(r"pragma.*\b(?:pop|pack ?\(\))")
_LOCAL_PRAGMAS = ("omp", "unroll", "push_macro", "pop_macro")
_FOR_THE_SYSTEM = re.compile(r"_\w*_(?:SOURCE|BITS|MACROS|DEFINES)\w*|NDEBUG|NOMINMAX|WIN32_\w+")
_IN_EACH_UNIT = frozenset(
    "inline static template constexpr consteval __inline __inline__ __forceinline".split()
)
# Well-known libraries find these by their arguments, as they do operators.
_CUSTOMISATIONS = frozenset(
    """swap begin end get make_error_code make_error_condition hash_value tag_invoke PrintTo
    format_as to_json from_json serialize qHash AbslHashValue AbslStringify
    intrusive_ptr_add_ref""".split()
)
_ONLY_NAMES = frozenset("typedef using concept namespace static_assert _Static_assert".split())


class Effect(StrEnum):
    CONFIGURATION = "configuration"
    SPECIALISATION = "specialisation"
    OPERATOR = "operator"
    DEFINITION = "definition"  # of another header's member, or one that the linker needs
    REGISTRATION = "registration"  # an object whose making may run code
    USING = "using-directive"


def configures(text: str, pieces: Sequence[Piece]) -> bool:
    """Tells whether its directives bear on what other headers do."""
    pragmas = set(_PRAGMA.findall(text)).difference(_LOCAL_PRAGMAS)
    if "comment" in pragmas or (pragmas and not _UNDONE.search(text)):
        return True
    defined = {piece.macro or "" for piece in pieces if piece.name == "define"}
    undefined = {piece.macro for piece in pieces if piece.name == "undef"}
    return bool(undefined - defined) or any(map(_FOR_THE_SYSTEM.fullmatch, defined))


def effect_of(
    statements: Sequence[Statement], stream: Stream, own: Set[str], defined: Set[str]
) -> Effect | None:
    """`own` and `defined` are the types and the functions that the file defines.

    What is about one of those types comes with it.
    """
    return next(filter(None, (_effect(each, stream, own, defined) for each in statements)), None)


def _effect(each: Statement, stream: Stream, own: Set[str], defined: Set[str]) -> Effect | None:
    head = each.head
    if head[:2] == ["using", "namespace"]:
        return Effect.USING
    if not head or not _ONLY_NAMES.isdisjoint(head):
        return None
    words = stream.texts[each.start : each.body or each.end]
    is_foreign = own.isdisjoint(words)
    name = head[: head.index("(")] if each.is_function else head
    name = name[: name.index(":")] if ":" in name else name
    if not name:
        return Effect.REGISTRATION  # what is not understood may do anything
    if "operator" in name or (
        each.is_function and name[-1] in _CUSTOMISATIONS and "::" not in name[-2:]
    ):
        return Effect.OPERATOR if is_foreign else None
    if "template" in name and (name[-1] == "<" or words[1:3] == ["<", ">"] or words[1:2] != ["<"]):
        return Effect.SPECIALISATION if is_foreign and defined.isdisjoint(name) else None
    if name[-2:-1] == ["::"] or "~" in name:
        return Effect.DEFINITION if is_foreign or _is_linked(each) else None
    if each.is_class and (each.body is not None or not (each.is_initialised or head[2:])):
        return Effect.REGISTRATION if _makes_an_object(each, stream) else None
    if not each.is_function:
        return Effect.REGISTRATION if _may_run(each, stream) else None
    if "constructor" in words or len(name) == 1:
        return Effect.REGISTRATION  # by an attribute, or perhaps by a macro that is not known
    if each.body is not None:
        return Effect.DEFINITION if _is_linked(each) else None
    return Effect.REGISTRATION if _has_arguments(each, stream, defined) else None


def _is_linked(each: Statement) -> bool:
    return _IN_EACH_UNIT.isdisjoint(each.head)


def _makes_an_object(each: Statement, stream: Stream) -> bool:
    if each.body is None:
        return False
    end = stream.after(each.body)
    members = statements_of(stream, each.body + 1, end - 1)
    inline = (m for m in members if "inline" in m.head and not m.is_function)
    is_declared = end < each.end and stream.texts[end] not in CPP_KEYWORDS
    return (is_declared and "enum" not in each.head) or any(_may_run(m, stream) for m in inline)


def _may_run(each: Statement, stream: Stream) -> bool:
    """Tells whether defining a variable may call something."""
    head, words = each.head, stream.texts[each.start : each.end]
    is_declared = not each.is_initialised and (
        "extern" in head or (each.is_class and "static" not in head)
    )
    if is_declared or "constexpr" in head or "template" in head:
        return False
    pairs = pairwise(words)
    if any(
        b == "(" and (a in ">]}" or (a.isidentifier() and a not in CPP_KEYWORDS)) for a, b in pairs
    ):
        return True
    is_plain = "*" in head or "std" in head or not (BUILT_IN_TYPES | CPP_TYPES).isdisjoint(head)
    return not (is_plain or ("const" in head and each.is_initialised))


def _has_arguments(each: Statement, stream: Stream, defined: Set[str]) -> bool:
    """Tells `static Registrar r(make);` from the declaration of a function."""
    assert each.parameters is not None
    first = stream.texts[each.parameters + 1]
    if "constexpr" in each.head:
        return False
    if first[:1] in '"&[' or first[:1].isdigit():
        return "std" not in each.head
    return "static" in each.head and defined.isdisjoint(names_of(each, stream))
