"""Joins conditions, and tells whether they can hold together, whatever the macros are."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from differ.cpp.directives import Branch
from differ.cpp.evaluation import truth_of
from differ.cpp.expressions import (
    Expression,
    Operation,
    Term,
    integer_in,
    joined,
    names_in,
    parse,
    parts_of,
    written,
)
from differ.cpp.macros import FREE
from differ.cpp.satisfiability import can_all_hold

NEVER = "0"
_TRUE, _FALSE = Term("1"), Term(NEVER)
_OPPOSITES = {"<": ">=", ">=": "<", ">": "<=", "<=": ">", "==": "!=", "!=": "=="}
_ONE_MACRO = re.compile(r"!?defined\(\w+\)")  # as most tests are
_MOST_TESTS = 2_000  # that one line stands under
_MOST_SIMPLIFIED = 100
_MOST_PRUNED = 12  # parts of one && or || inside another


class TooManyTestsError(Exception):
    """A line stands under more tests than there is time for."""


def all_of(conditions: Iterable[str | None]) -> str | None:
    return _condition(_simplified(Operation("&&", tuple(map(_expression, conditions)))))


def any_of(conditions: Iterable[str | None]) -> str | None:
    """Returns the condition that one of them holds, which is none if they cover every case."""
    distinct = list(dict.fromkeys(conditions))
    if len(distinct) == 1:
        return distinct[0]
    either = _factored([_expression(condition) for condition in distinct])
    return _condition(either) if can_all_hold([_negated(either)]) else None


def simplest_of(conditions: Iterable[str | None]) -> str | None:
    """Is `all_of` without the tests that others imply. All must have seen the same macros."""
    return _simplest_of(tuple(conditions))


@lru_cache(65_536)
def _simplest_of(conditions: tuple[str | None, ...]) -> str | None:
    parts = parts_of(_simplified(Operation("&&", tuple(map(_expression, conditions)))), "&&")
    if len(parts) > _MOST_SIMPLIFIED:
        return _condition(Operation("&&", parts))
    kept: dict[Expression, None] = {}

    def related(part: Expression) -> list[Expression]:
        names = _names(part)
        return [other for other in kept if other != part and not names.isdisjoint(_names(other))]

    def is_implied(part: Expression) -> bool:
        return bool(others := related(part)) and not can_all_hold([*others, _negated(part)])

    for part in reversed(parts):  # the last test of an #elif chain often implies all the others
        if not is_implied(part):
            kept[part] = None
    for part in list(kept):
        if is_implied(part):
            del kept[part]

    for part in list(kept):
        pruned = _pruned(part, related(part))
        kept = {pruned if other == part else other: None for other in kept}
    return _condition(joined("&&", list(reversed(kept))))


def _pruned(expression: Expression, given: Sequence[Expression]) -> Expression:
    """Returns an expression without the parts that make no difference where all of `given` hold."""
    if not isinstance(expression, Operation) or expression.operator not in ("&&", "||", "!"):
        return expression
    operator = expression.operator
    if operator == "!":
        return _negated(_pruned(expression.operands[0], given))

    def no_say(part: Expression) -> Expression:
        return part if operator == "&&" else _negated(part)

    parts = list(parts_of(expression, operator))
    for part in tuple(parts) if len(parts) <= _MOST_PRUNED else ():
        position = parts.index(part)
        rest = [*given, *map(no_say, parts[:position] + parts[position + 1 :])]
        if parts[1:] and not can_all_hold([*rest, _negated(no_say(part))]):
            del parts[position]
        else:
            parts[position] = _pruned(part, rest)
    return joined(operator, parts)


def condition_of(branch: Branch | None, known: Mapping[Branch, str | None] = {}) -> str | None:
    """Returns when a branch is taken, which is `NEVER` if no macros can make it so.

    `known` has the tests that stand in for some branches' own.
    """
    runs: list[list[str | None]] = [[]]  # the tests in each saw the same macros
    tests = 0
    while branch:
        runs[-1].append(_settled(known.get(branch, branch.test)))
        while branch.earlier:
            branch, tests = branch.earlier, tests + 1
            runs[-1].append(negation(_settled(known.get(branch, branch.test))))
        if (tests := tests + 1) > _MOST_TESTS:
            raise TooManyTestsError
        if branch.outer and branch.start > branch.outer.start + 1:
            runs.append([])  # what stands between the two may have set a macro
        branch = branch.outer
    tested = [own for run in reversed(runs) if (own := list(filter(None, reversed(run))))]
    if not tested:
        return None
    return all_of(map(simplest_of, tested)) if all(can_hold(*run) for run in tested) else NEVER


@lru_cache(4096)
def _settled(test: str | None) -> str | None:
    """Returns a test, or its outcome if that depends on no macro."""
    if test and _ONE_MACRO.fullmatch(test):
        return test
    truth = test is None or truth_of(test, lambda _: FREE)
    return test if truth is None else None if truth else NEVER


@lru_cache(4096)
def _names(expression: Expression) -> frozenset[str]:
    return names_in(written(expression))


def negation(condition: str | None) -> str | None:
    return _condition(_negated(_expression(condition)))


def given_undefined(condition: str | None, macro: str) -> str | None:
    """Returns what is left of a condition where a macro is not defined."""
    return _condition(_simplified(_expression(condition), {Term(f"defined({macro})"): _FALSE}))


@lru_cache(65_536)
def can_hold(*conditions: str | None) -> bool:
    """Tells whether some macros make them all true. In doubt they do."""
    return can_all_hold([_expression(condition) for condition in conditions])


@lru_cache(4096)
def implies(one: str | None, other: str | None) -> bool:
    """Tells whether `other` is proven to hold wherever `one` does."""
    given = parts_of(_expression(one), "&&")
    wanted = set(parts_of(_expression(other), "&&")).difference(given)
    return not any(can_all_hold([*given, _negated(part)]) for part in wanted)


def are_equivalent(one: str | None, other: str | None) -> bool:
    return one == other or (implies(one, other) and implies(other, one))


def _expression(condition: str | None) -> Expression:
    return _TRUE if condition is None else parse(condition)


def _condition(expression: Expression) -> str | None:
    return None if expression == _TRUE else written(expression)


def _negated(expression: Expression) -> Expression:
    if isinstance(expression, Operation):
        operator, operands = expression
        if operator == "!":
            return operands[0]
        if operator in _OPPOSITES:
            return Operation(_OPPOSITES[operator], operands)
    elif (value := integer_in(expression.text)) is not None:
        return _FALSE if value else _TRUE
    return Operation("!", (expression,))


def _simplified(expression: Expression, known: Mapping[Expression, Term] = {}) -> Expression:
    """Takes the constants out of an expression of which only the truth matters."""
    if isinstance(expression, Term):
        value = integer_in(expression.text)
        return known.get(expression, expression) if value is None else _TRUE if value else _FALSE
    operator, operands = expression
    if operator == "!":
        return _negated(_simplified(operands[0], known))
    if operator not in ("&&", "||"):
        return expression
    neutral, decisive = (_TRUE, _FALSE) if operator == "&&" else (_FALSE, _TRUE)
    kept = [part for operand in operands if (part := _simplified(operand, known)) != neutral]
    if decisive in kept:
        return decisive
    return joined(operator, kept) if kept else neutral


def _factored(alternatives: Sequence[Expression]) -> Expression:
    """Returns their `||`, with what they all require said once."""
    conjunctions = [parts_of(alternative, "&&") for alternative in alternatives]
    sets = list(map(set, conjunctions))
    shared = [part for parts in conjunctions[:1] for part in parts if all(part in s for s in sets)]
    rests: list[Expression] = []
    said = set(shared)
    for parts in conjunctions:
        rests.append(_simplified(Operation("&&", tuple(p for p in parts if p not in said))))
        said.add(_negated(rests[-1]))  # `A || (!A && B)`, from an #elif, is `A || B`
    return _simplified(Operation("&&", (*shared, Operation("||", tuple(rests)))))
