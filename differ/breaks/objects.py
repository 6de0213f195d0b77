"""Judges what code does with objects: the definitions and members that it needs, and `const`."""

from collections.abc import Iterator
from functools import cached_property

from differ.breaks.finding import Lack, Uncertainty
from differ.breaks.judge import Judge, Loss
from differ.breaks.shapes import Shape, Shapes
from differ.cpp.macros import Place
from differ.cpp.names import Kind, qualified, short_name
from differ.cpp.scan.declarators import DESTRUCTOR
from differ.cpp.scan.facts import Act, Parameter, Scope, Step, Typed, Use, Value
from differ.cpp.sight import Sight
from differ.cpp.types import GENERIC, TypeName

# The standard's templates that have their arguments in them, and those that destroy such objects.
_CONTAINING = frozenset(
    f"std::{n}" for n in "array atomic expected optional pair tuple variant".split()
)
_OWNING = frozenset(
    f"std::{name}"
    for name in """deque forward_list list map multimap multiset priority_queue queue set stack
    unique_ptr unordered_map unordered_multimap unordered_multiset unordered_set vector""".split()
)
_DEEPEST = 6  # objects within objects


class ObjectJudge:
    """Judges the values in one piece of code."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._own = judge.own
        self._old = Shapes(judge.old, judge.releases.old, judge.own)
        self._new = Shapes(judge.new, judge.releases.new, judge.own)

    @cached_property
    def _at_the_end(self) -> Judge:
        """A template's functions are instantiated there."""
        return self._judge.seeing(self._judge.walks.new.sure)

    def of_value(self, value: Value) -> Iterator[Loss]:
        old, new = self._old.at_start(value), self._new.at_start(value)
        subject = value.start.parts[-1] if isinstance(value.start, Use) else ""
        changed = subject  # the name by which `const` came in
        for step in value.steps:
            if step.act is Act.WRITE and new and new.is_read_only:
                old = old or new._replace(is_read_only=False)  # a member of unknown type
            if old is None or new is None:
                return
            if step.member:
                owners = self._old.owner(old, step), self._new.owner(new, step)
                if owners[0] and self._old.member(owners[0].name, step.member).is_there is False:
                    return  # the type was a wrong guess
                yield from self._of_member(*owners, step.member, step.place)
                subject = qualified(owners[0].name, step.member) if owners[0] else step.member
            lacking = filter(None, self._of_definitions(new, step, value))
            yield from (loss._replace(member=step.member) for loss in lacking)
            if self._is_newly_const(old, new, step, value):
                call = value.target.call if isinstance(value.target, Parameter) else None
                name = call.parts[-1] if call and not new.is_const else changed
                yield self._judge.change(name or new.name, Lack.CONST, step.place)
            old, new = self._old.after(old, step), self._new.after(new, step)
            if old and new and new.is_const > old.is_const and not new.is_read_only:
                changed = subject

    def of_use(self, use: Use) -> Iterator[Loss]:
        """Judges the member in a name such as `Image::load`, or in a bare one inside a class."""
        found = self._judge.old.resolve(use)
        if found.member:
            owner, member = "::".join(use.parts[: use.parts.index(found.member, 1)]), found.member
        elif use.scope.classes and len(use.parts) == 1 and not found.is_declared:
            owner, member = use.scope.classes[-1], use.parts[0]
        else:
            return
        typed = Typed(TypeName(owner), use.scope)
        yield from self._of_member(self._old.of(typed), self._new.of(typed), member, use.place)

    def _of_member(
        self, old: Shape | None, new: Shape | None, member: str, place: Place
    ) -> Iterator[Loss]:
        had = self._old.member(old.name, member) if old else None
        if new and had and had.owner and self._new.is_defined(new):
            is_there = self._new.member(new.name, member).is_there
            if not is_there:
                doubt = Uncertainty.BASE if is_there is None else None
                yield self._judge.change(qualified(had.owner, member), Lack.MEMBER, place, doubt)

    def _of_definitions(self, shape: Shape, step: Step, value: Value) -> Iterator[Loss | None]:
        act, place, of_name = step.act, step.place, self._judge.of_name
        if act in (Act.DECLARE, Act.DESTROY):
            yield from self._of_parts(shape, place, act is Act.DESTROY)
        elif act is Act.DESTROY_MEMBERS:
            yield from self._of_fields(shape, place)
        elif act in (Act.CONVERT, Act.ASSIGN):
            yield self._of_conversion(shape, step, value.target)
        elif act in (Act.MEMBER, Act.ARROW, Act.INDEX):
            yield of_name(shape.use(place)) if shape.levels <= 1 else None
            if act is Act.ARROW and not shape.levels and (inner := self._new.pointee(shape)):
                yield of_name(inner.use(place))
        elif act is Act.SHIFT and not shape.levels:
            loss = of_name(shape.use(place))
            yield loss and loss._replace(doubt=Uncertainty.TYPES)
        elif act not in (Act.ADDRESS, Act.DEREFERENCE) and not shape.levels:
            yield of_name(shape.use(place)) if act is not Act.CALL or shape.is_made else None

    def _of_conversion(
        self, shape: Shape, step: Step, target: Value | Parameter | None
    ) -> Loss | None:
        """A pointer converts to that of another class only where the derived one is defined."""
        other = self._new.of_value(target) if isinstance(target, Value) else None
        if not self._judge.walks.new.dialect.is_cpp:
            return None
        if other is None:
            loss = self._judge.of_name(shape.use(step.place)) if step.act is Act.CONVERT else None
            return loss and loss._replace(doubt=Uncertainty.TYPES)
        are_pointers = step.act is Act.CONVERT or shape.levels == other.levels == 1
        if are_pointers and other.is_class and other.name != shape.name and not other.arguments:
            return self._judge.of_name(shape.use(step.place))
        return None

    def _of_parts(
        self, shape: Shape, place: Place, is_destroyed: bool, depth: int = 0
    ) -> Iterator[Loss | None]:
        """Judges the objects that an object holds."""
        if shape.levels or depth > _DEEPEST:
            return
        has_deleter = shape.name == "std::unique_ptr" and len(shape.arguments) > 1
        for part in filter(None, map(self._new.of, shape.arguments)):
            if part.levels:
                continue
            if shape.name in _CONTAINING:
                yield self._judge.of_name(part.use(place))
            elif is_destroyed and shape.name in _OWNING and not has_deleter:
                yield self._at_the_end.of_name(part.use(place))
            else:
                if is_destroyed and self._may_hold_arguments(shape):
                    loss = self._at_the_end.of_name(part.use(place))
                    yield loss and loss._replace(doubt=Uncertainty.TYPES)
                continue
            yield from self._of_parts(part, place, is_destroyed, depth + 1)
        own = self._own.classes(short_name(shape.name)) if is_destroyed else []
        if own and not any(DESTRUCTOR in each.scope.names for each in own):
            yield from self._of_fields(shape, place, depth + 1)

    def _may_hold_arguments(self, shape: Shape) -> bool:
        own = self._own.classes(short_name(shape.name))
        if not own or shape.name.startswith("std::"):
            return not shape.name.startswith("std::")
        fields = (field.type for each in own for field in each.scope.fields)
        return any(each.bases for each in own) or any(GENERIC in each.names() for each in fields)

    def _of_fields(self, shape: Shape, place: Place, depth: int = 0) -> Iterator[Loss | None]:
        own = self._own.classes(short_name(shape.name))
        for field in filter(None, map(self._new.of, own[0].scope.fields if len(own) == 1 else ())):
            yield from self._of_parts(field, place, True, depth)

    def _is_newly_const(self, old: Shape, new: Shape, step: Step, value: Value) -> bool:
        if step.act is Act.WRITE:
            return new.is_read_only > old.is_read_only
        if step.act is not Act.ASSIGN or not self._judge.walks.new.dialect.is_cpp:
            return False  # C only warns
        before = _target(value, self._old, self._judge.old)
        after = _target(value, self._new, self._judge.new)
        return bool(before and after and _drops_const(new, after) > _drops_const(old, before))


def _target(value: Value, shapes: Shapes, sight: Sight) -> Shape | None:
    if isinstance(value.target, Value):
        return shapes.of_value(value.target)
    if value.target is None:
        return None
    call, position = value.target
    functions = sight.serving(call, sight.resolve(call))
    types = {each.parameters[position : position + 1] for each in functions}
    if len(types) != 1 or any(each.kind is not Kind.FUNCTION for each in functions):
        return None
    return next((shapes.of(Typed(type, Scope())) for type in types.pop()), None)


def _drops_const(given: Shape, target: Shape) -> bool:
    """Tells whether C++ refuses to convert a pointer for its `const` alone."""
    if not given.levels or given.levels != target.levels:
        return False
    return given.is_const > target.is_const or (
        given.levels > 1 and given.is_const < target.is_const
    )
