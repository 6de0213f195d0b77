"""What a scan finds in one file."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import Literal, NamedTuple

from msgspec import Struct

from differ.cpp.macros import Place
from differ.cpp.names import Declaration
from differ.cpp.types import TypeName

Holding = Literal["namespace", "members", "parameters", "locals"]


class Need(Enum):
    """How much of a declaration a use takes."""

    NAME = auto()  # any will do
    DEFINITION = auto()  # that of the type, as for a variable of it
    INSIDE = auto()  # the members of the type, or of what it points to
    CALL = auto()


class Scope(Struct, eq=False):
    """A namespace, a class, a template's parameters or a block."""

    parent: "Scope | None" = None
    namespace: str = ""  # where a lookup starts; in a member's body, this ends with the class
    classes: tuple[str, ...] = ()  # those whose members are in sight, by their short names
    holds: Holding = "namespace"
    # The names that it declares, unless it is a namespace. Each has its type, if that is known.
    names: "dict[str, Typed | None]" = {}
    types: set[str] = set()  # those of them that may stand before a `::`
    parameters: frozenset[str] = frozenset()  # of the templates around it
    usings: list[str] = []  # the namespaces of a block's using-directives
    aliases: dict[str, tuple[str, ...]] = {}  # a block's other names for namespaces
    fields: "list[Typed]" = []  # the objects that each object of a class has in it
    inline: str = ""  # the innermost inline namespace that it lies in
    result: "Typed | None" = None  # of the function whose body it is in

    @property
    def owner(self) -> "Scope":
        """The scope that a declaration here belongs to, which is none of template parameters."""
        return self.parent.owner if self.holds == "parameters" and self.parent else self

    def inner(self, holds: Holding = "locals") -> "Scope":
        inner = Scope(self, self.namespace, self.classes, holds, parameters=self.parameters)
        inner.inline, inner.result = self.inline, self.result
        return inner

    def declaring(self, name: str, is_qualifier: bool = False) -> "Scope | None":
        """Returns the class or block around here that declares a name."""
        scope: Scope | None = self
        while scope is not None and name not in (scope.types if is_qualifier else scope.names):
            scope = scope.parent
        return scope

    def outwards(self) -> "list[Scope]":
        return [self, *self.parent.outwards()] if self.parent else [self]


class Use(Struct, eq=False):
    """A name in the code, which is no member after a `.` or a `->`."""

    parts: tuple[str, ...]  # as written; the first is empty after a leading `::`
    place: Place
    scope: Scope
    need: Need = Need.NAME
    arguments: int | None = None  # of a call, where they can be counted
    specialised: str = ""  # the short name of its first template argument
    angles: tuple[int, int] | None = None  # where the template arguments of its last part stand
    is_dependent: bool = False  # on a template's parameter, so it is checked only if instantiated
    is_tag: bool = False  # it follows `struct`, which declares it if nothing else does


class Typed(Struct, eq=False):
    """A type, with the place from which its name is looked up."""

    type: TypeName
    scope: Scope
    value: "Value | None" = None  # that gives an `auto` its type
    depth: int = 0  # how many `auto`s it rests on

    def words(self) -> Iterator[str]:
        yield from self.value.words() if self.value else self.type.names()


class Class(Struct, eq=False):
    name: str  # without namespaces
    bases: list[str]  # as written
    scope: Scope  # that has its members
    namespace: str | None = None  # that it stands in, unless it is inside a class or a block


class Act(Enum):
    """What an expression does with a value."""

    MEMBER = auto()
    ARROW = auto()
    INDEX = auto()
    CALL = auto()
    DEREFERENCE = auto()
    ADDRESS = auto()
    WHOLE = auto()  # anything else that takes an object's definition, such as `sizeof` or `<<`
    SHIFT = auto()  # a `<<` whose operand may have an operator of its own
    WRITE = auto()
    ASSIGN = auto()  # it is given to the value's target
    CONVERT = auto()  # a `static_cast` leads to it
    DECLARE = auto()  # an object of it is a member
    DESTROY = auto()
    DESTROY_MEMBERS = auto()  # as a constructor and a destructor do


class Step(NamedTuple):
    act: Act
    place: Place
    member: str = ""


class Parameter(NamedTuple):
    call: Use
    position: int


class Value(Struct, eq=False):
    """A variable, a function or an object of some type, and what is done with it in turn."""

    start: Use | Typed
    steps: tuple[Step, ...] = ()
    target: "Value | Parameter | None" = None

    def then(self, *steps: Step) -> "Value":
        return Value(self.start, self.steps + steps) if steps else self

    def words(self) -> Iterator[str]:
        """Yields the names on which its type depends."""
        yield from self.start.parts if isinstance(self.start, Use) else self.start.words()
        yield from (step.member for step in self.steps if step.member)
        if isinstance(self.target, Parameter):
            yield self.target.call.parts[-1]


class Facts(Struct):
    declarations: list[tuple[Declaration, Place]] = []
    classes: list[Class] = []
    inline_namespaces: set[str] = set()
    uses: list[Use] = []
    values: list[Value] = []
    declared: set[str] = set()  # every name, in whatever scope
