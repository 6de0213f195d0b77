"""What the files of a release declare, and under which conditions."""

from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

from differ.cpp.directives import ERROR, FOLLOWED, Directive, are_balanced
from differ.cpp.expressions import macro_name
from differ.cpp.types import TypeName, type_in


class Kind(StrEnum):
    """What a declaration makes of a name."""

    TYPE = "type"  # a class, union or enumeration, with its definition
    FORWARD = "forward"  # one without
    SPECIALISATION = "specialisation"
    FUNCTION = "function"
    FRIEND = "friend"  # a function that only its arguments lead to
    VARIABLE = "variable"
    ALIAS = "alias"  # a typedef, an alias, a using-declaration, or another name for a namespace
    ENUMERATOR = "enumerator"
    MACRO = "macro"
    NAMESPACE = "namespace"
    USING = "using"  # a using-directive in the namespace of that name


_KINDS = frozenset(Kind)
NEED = "need"  # a step that says what a header takes from others


class Declaration(NamedTuple):
    """A name at namespace scope, with its namespaces. Inline and unnamed ones are left out.

    `detail` is the text of a `TypeName`: the type of a variable, or what an alias or a
    using-directive stands for. A function has its signature, such as `1-2<*Image;int>`, and then
    its result. The signature starts with how many arguments it takes. A specialisation has the
    name of its first argument.
    """

    kind: Kind
    name: str
    detail: str = ""

    @property
    def type(self) -> TypeName:
        """That of a variable, of an alias, or of a function's result."""
        if self.kind in (Kind.ALIAS, Kind.VARIABLE):
            return type_in(self.detail)
        return type_in(self.detail.partition(" ")[2] if self.kind is Kind.FUNCTION else "")

    @property
    def parameters(self) -> tuple[TypeName, ...]:
        return type_in(self.detail.partition(" ")[0]).arguments

    def takes(self, arguments: int | None) -> bool:
        least, _, most = type_in(self.detail.partition(" ")[0]).name.partition("-")
        if arguments is None or not least.isdecimal():
            return True
        return int(least) <= arguments and not (most.isdecimal() and arguments > int(most))

    @property
    def step(self) -> Directive:
        """It as it stands among a file's directives, under the name of its kind."""
        return Directive(self.kind.value, f"{self.name} {self.detail}".rstrip())


def declared_by(step: Directive) -> Declaration | None:
    """Returns the declaration that a step stands for, or None for a true directive."""
    if step.name not in _KINDS:
        return None
    name, _, detail = step.text.partition(" ")
    return Declaration(Kind(step.name), name, detail)


class Members(Struct, frozen=True, omit_defaults=True, gc=False):
    """What a class at namespace scope has, under any condition."""

    types: dict[str, str] = {}  # the text of each member's type, which is empty if it is unknown
    bases: tuple[str, ...] = ()
    inline: str = ""  # the innermost inline namespace that it lies in

    def joined(self, other: "Members") -> "Members":
        """Returns those of two definitions, as under an `#if` or in a specialisation."""
        differing = {
            name: "" for name, type in other.types.items() if self.types.get(name, type) != type
        }
        bases = tuple(dict.fromkeys(self.bases + other.bases))
        return Members(self.types | other.types | differing, bases, self.inline)


class FileNames(Struct, frozen=True, omit_defaults=True, gc=False):
    """A file's directives and declarations, in their order."""

    steps: tuple[Directive, ...]
    members: tuple[str, ...] = ()  # of its classes, where they could hide a name outside
    from_index: bool = False  # it has no listing, so these are only what Doxygen recorded
    classes: dict[str, Members] | None = None  # None if its needs and errors are unknown too


def have_needs(names: Mapping[str, FileNames]) -> bool:
    """Tells whether names say what each header takes from others, and where it stops."""
    return any(each.classes is not None for each in names.values())


def short_name(name: str) -> str:
    """Returns a name without its namespaces."""
    return name.rpartition("::")[2]


def namespace_of(name: str) -> str:
    return name.rpartition("::")[0]


def qualified(namespace: str, name: str) -> str:
    return f"{namespace}::{name}" if namespace else name


def are_valid(steps: Sequence[Directive]) -> bool:
    """Tells whether every step is of a known kind, and their branches are balanced."""
    known = {*FOLLOWED, *Kind, ERROR, NEED}
    return known.issuperset(step.name for step in steps) and are_balanced(steps)


def declarations_in(names: FileNames) -> Iterator[Declaration]:
    """Yields what a file declares under any condition, its macros included."""
    for step in names.steps:
        if step.name == "define":
            yield Declaration(Kind.MACRO, macro_name(step.text))
        elif declaration := declared_by(step):
            yield declaration
