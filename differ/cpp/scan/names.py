"""Reads a name with its namespaces and template arguments, and a type that is plainly written."""

from abc import ABC, abstractmethod

from msgspec.structs import replace

from differ.cpp.scan.facts import Facts, Need, Scope, Typed, Use
from differ.cpp.scan.keywords import (
    BUILT_IN_TYPES,
    C_KEYWORDS,
    CLASS_KEYS,
    CPP_KEYWORDS,
    CPP_TYPES,
    QUALIFIERS,
)
from differ.cpp.scan.stream import Stream
from differ.cpp.types import GENERIC, TypeName

_BUILT_IN = BUILT_IN_TYPES | CPP_TYPES
_OF_A_TYPE = QUALIFIERS | CLASS_KEYS | _BUILT_IN
_DEEPEST = 3  # template arguments within each other, that a type keeps


class NameReader(ABC):
    """The part of the scanner that reads names. Without `wants_uses` it skips what it can."""

    def __init__(self, stream: Stream, is_cpp: bool, wants_uses: bool) -> None:
        self.stream = stream
        self.texts = stream.texts
        self.after = stream.after
        self.is_cpp = is_cpp
        self.keywords = CPP_KEYWORDS if is_cpp else C_KEYWORDS
        self.wants_uses = wants_uses
        self.facts = Facts()

    @abstractmethod
    def expression(self, start: int, end: int, scope: Scope) -> None:
        """Records the uses between two positions."""

    def is_name(self, position: int) -> bool:
        text = self.texts[position]
        return text.isidentifier() and text not in self.keywords

    def starts_name(self, position: int) -> bool:
        return self.is_name(position + (self.texts[position] == "::"))

    def record(self, use: Use | None, need: Need = Need.NAME) -> None:
        if use and self.wants_uses:
            self.facts.uses.append(replace(use, need=need))

    def name(
        self, start: int, scope: Scope, is_type: bool = False, is_quiet: bool = False
    ) -> tuple[Use, int]:
        """Reads a name, and returns it and its end. The caller decides whether it is a use.

        Unless it `is_quiet`, it records the uses in the template arguments.
        """
        texts = self.texts
        is_global = texts[start] == "::"
        position = start + is_global
        use = Use(("",) if is_global else (), self.stream.places[position], scope)
        while True:
            use.parts += (texts[position],)
            use.angles = None
            position += 1
            is_open = texts[position] == "<" and self.is_cpp
            if is_open and (end := self.stream.after_angles(position, is_type)):
                self._note_arguments(use, position + 1, end - 1)
                if not is_quiet:
                    self.expression(position + 1, end - 1, scope)
                position = end
            following = position + 1 + (texts[position + 1] == "template")
            if texts[position] != "::" or not self.is_name(following):
                return use, position
            position = following

    def _note_arguments(self, use: Use, start: int, end: int) -> None:
        use.angles = start, end
        parameters = use.scope.parameters
        if parameters and not parameters.isdisjoint(self.texts[start:end]):
            use.is_dependent = True
        while self.texts[start + 1] == "::":
            start += 2
        if self.is_name(start) and self.texts[start + 1] in (">", ",", "<"):
            use.specialised = self.texts[start]

    def type_named(
        self, use: Use, levels: int = 0, is_const: bool = False, depth: int = 0
    ) -> TypeName:
        """Returns the type of that name. One that a class or a block declares is looked through."""
        first, scope = use.parts[0], use.scope
        if first in scope.parameters or (use.is_dependent and not use.angles):
            return TypeName(GENERIC, levels, is_const and levels > 0)
        owner = scope.declaring(first, is_qualifier=True) if len(use.parts) == 1 else None
        if owner and (alias := owner.names.get(first)):
            type = alias.type
            return type._replace(levels=type.levels + levels, is_const=is_const or type.is_const)
        items = self.stream.items(*use.angles) if use.angles and depth < _DEEPEST else ()
        arguments = tuple(self._argument(*item, scope, depth + 1) for item in items)
        return TypeName("::".join(use.parts), levels, is_const, arguments)

    def _argument(self, start: int, end: int, scope: Scope, depth: int) -> TypeName:
        type, position = self.type_at(start, end, scope, depth)
        return type if position == end else TypeName()

    def type_at(self, start: int, end: int, scope: Scope, depth: int = 0) -> tuple[TypeName, int]:
        """Reads a type with its `*`s, and returns it and its end. It records no use."""
        texts = self.texts
        use: Use | None = None
        word, levels, is_const = "", 0, False
        position = start
        while position < end:
            text = texts[position]
            if text == "*":
                levels += 1
            elif text in _OF_A_TYPE and text in self.keywords:
                is_const |= text == "const" and not levels
                # Of `unsigned long int`, the first word tells the most.
                word = text if text in _BUILT_IN and word in ("", "int", "signed") else word
            elif not (use or word) and self.starts_name(position):
                use, position = self.name(position, scope, is_type=True, is_quiet=True)
                continue
            else:
                break
            position += 1
        is_const &= levels > 0
        if use:
            return self.type_named(use, levels, is_const, depth), position
        return TypeName(GENERIC if word == "auto" else word, levels, is_const), position

    def typed_between(self, start: int, end: int, scope: Scope) -> Typed | None:
        """Returns the type that stands between two positions, if it is all that does."""
        type, position = self.type_at(start, end, scope)
        position += self.texts[position] in ("&", "&&")
        return Typed(type, scope) if position == end and type.name else None
