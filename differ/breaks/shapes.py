"""Follows the type of an expression through aliases, members and results, with one release."""

from sys import maxsize
from typing import NamedTuple

from differ.breaks.project import OwnCode
from differ.cpp.macros import NOWHERE, Place
from differ.cpp.names import Kind, namespace_of, qualified, short_name
from differ.cpp.scan.declarators import text_of
from differ.cpp.scan.facts import Act, Need, Scope, Step, Typed, Use, Value
from differ.cpp.scan.keywords import CPP_KEYWORDS
from differ.cpp.sight import Resolved, Sight
from differ.cpp.types import GENERIC, TypeName, type_in
from differ.model.release import Release

# The functions by which the standard's templates give what they hold, with the pointers they add.
_ELEMENTS = {"get": 1, **dict.fromkeys(("at", "back", "front", "top", "value"), 0)}
_OWN = "<own>"  # stands for the namespace of the user's classes, which go by their short names
_DEEPEST = 8  # aliases of aliases, and bases of bases


class Shape(NamedTuple):
    """A type whose aliases are looked through."""

    written: Typed
    name: str  # of its class, with its namespaces
    levels: int
    is_const: bool  # what it points to
    arguments: tuple[Typed, ...] = ()
    is_made: bool = False  # a call returns it by value
    is_read_only: bool = False  # the object lies behind a pointer to const

    @property
    def is_class(self) -> bool:
        return self.name not in CPP_KEYWORDS

    def use(self, place: Place) -> Use:
        """Returns a use that needs its class's definition."""
        return _use_of(self.written, place)


_PLAIN = Shape(Typed(TypeName("int"), Scope()), "int", 0, False)  # stands for any that is unknown


class MemberLookup(NamedTuple):
    is_there: bool | None  # None if it may come from a base that differ lacks
    typed: Typed | None = None
    owner: str = ""  # the class that has it, if that is the library's


class Shapes:
    def __init__(self, sight: Sight, release: Release, own: OwnCode) -> None:
        self._sight = sight
        self._classes = release.classes
        self._own = own

    def of_value(self, value: Value) -> Shape | None:
        shape = self.at_start(value)
        for step in value.steps:
            shape = shape and self.after(shape, step)
        return shape

    def at_start(self, value: Value) -> Shape | None:
        use = value.start
        if isinstance(use, Typed):
            return self.of(use)
        if len(use.parts) == 1 and (member := self._own.member_type(use.parts[0], use.scope)):
            return self.of(member)
        found = self._sight.resolve(use)
        if found.looks_inside:
            owner = self.of(Typed(TypeName("::".join(use.parts[:-1])), use.scope))
            return owner and self.of(self.member(owner.name, use.parts[-1]).typed)
        is_called = bool(value.steps) and value.steps[0].act is Act.CALL
        kind = Kind.FUNCTION if is_called else Kind.VARIABLE
        named = [each for each in found.declarations if each.kind is kind]
        if len({each.type for each in named}) != 1 or self._own.is_member(use, frozenset()):
            return None
        return self.of(Typed(named[0].type, Scope(namespace=namespace_of(named[0].name))))

    def of(self, written: Typed | None) -> Shape | None:
        if written is None:
            return None
        if written.value:
            shape = self.of_value(written.value)
            return shape and shape._replace(is_made=False, is_read_only=False)
        typed, levels, is_const = written, 0, False
        for _ in range(_DEEPEST):
            type = typed.type
            if type.name in ("", GENERIC):
                return None
            levels, is_const = levels + type.levels, is_const or type.is_const
            name, behind = self._named(typed)
            if behind is None:
                arguments = tuple(Typed(each, typed.scope) for each in type.arguments)
                shape = Shape(written, name, levels, is_const, arguments, written.type.is_made)
                return shape if name else None
            typed = behind
        return None

    def _named(self, typed: Typed) -> tuple[str, Typed | None]:
        """Returns the class of that name, or else the type for which the name is an alias."""
        name, use = typed.type.name, _use_of(typed)
        short, found = short_name(name), self._sight.resolve(use)
        # The user's own type hides the library's, since the code compiled.
        own = [d for d in self._own.declarations(short, maxsize) if d in found.declarations]
        own = [each for each in own if each.kind is not Kind.FORWARD]
        is_nested = found.looks_inside or self._own.is_nested_type(use)
        if is_nested or any(each.kind is Kind.TYPE for each in own):
            return qualified(_OWN, short) if self._own.classes(short) else "", None
        if aliases := [each for each in own if short_name(each.type.name) not in ("", short)]:
            found = Resolved(aliases)
        for each in found.declarations:
            if each.kind is not Kind.ALIAS:
                return each.name, None
        for each in found.declarations:
            scope = Scope(namespace=namespace_of(each.name))
            if each.type.name and each.type.name != name:
                return "", Typed(each.type, scope)
        return next((each.name for each in found.declarations), name), None

    def is_defined(self, shape: Shape) -> bool:
        return shape.name in self._classes or namespace_of(shape.name) == _OWN

    def after(self, shape: Shape, step: Step) -> Shape | None:
        if step.act is Act.ADDRESS:
            return shape._replace(levels=shape.levels + 1)
        if step.act in (Act.INDEX, Act.DEREFERENCE):
            return self.pointee(shape) if shape.levels or shape.arguments else None
        if not step.member:
            return shape
        if step.act is Act.MEMBER and step.member in _ELEMENTS and shape.name.startswith("std::"):
            held = self.pointee(shape) if shape.arguments else None
            return held and held._replace(levels=held.levels + _ELEMENTS[step.member])
        owner = self.owner(shape, step)
        found = owner and self.of(self.member(owner.name, step.member).typed)
        is_read_only = owner is not None and owner.is_read_only
        return (found or _PLAIN)._replace(is_read_only=True) if is_read_only else found

    def owner(self, shape: Shape, step: Step) -> Shape | None:
        """Returns the object in which a step looks for a member."""
        return self.pointee(shape) if step.act is Act.ARROW else shape

    def pointee(self, shape: Shape) -> Shape | None:
        """A template is taken to hold its first argument, as pointers and sequences do."""
        if shape.levels:
            is_read_only = shape.is_const and shape.levels == 1
            return shape._replace(levels=shape.levels - 1, is_read_only=is_read_only)
        if not shape.arguments:
            return None if self._classes else shape  # older names do not tell a pointer
        return None if "map" in shape.name.lower() else self.of(shape.arguments[0])

    def member(self, owner: str, name: str, depth: int = 0) -> MemberLookup:
        if listed := self._classes.get(owner):
            scope = Scope(namespace=namespace_of(owner))
            if name in listed.types:
                return MemberLookup(True, Typed(type_in(listed.types[name]), scope), owner)
            bases = [Typed(TypeName(base), scope) for base in listed.bases]
        elif own := self._own.classes(short_name(owner)):
            if types := [each.scope.names[name] for each in own if name in each.scope.names]:
                return MemberLookup(True, types[0] if len(set(map(text_of, types))) == 1 else None)
            bases = [Typed(TypeName(base), each.scope) for each in own for base in each.bases]
        else:
            return MemberLookup(None)
        shapes = map(self.of, bases) if depth < _DEEPEST else [None]
        found = [self.member(s.name, name, depth + 1) if s else MemberLookup(None) for s in shapes]
        unknown = MemberLookup(None) if MemberLookup(None) in found else MemberLookup(False)
        return next((each for each in found if each.is_there), unknown)


def _use_of(typed: Typed, place: Place = NOWHERE) -> Use:
    return Use(tuple(typed.type.name.split("::")), place, typed.scope, Need.INSIDE, is_tag=True)
