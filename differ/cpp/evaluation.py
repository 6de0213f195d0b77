"""Evaluates a condition as a preprocessor would, with a third answer: None, for open."""

from collections.abc import Callable
from functools import lru_cache
from operator import add, and_, mul, or_, sub, xor
from typing import NamedTuple

from differ.cpp.expressions import (
    COMPARISONS,
    KEYWORDS,
    Expression,
    Term,
    closing_bracket,
    integer_in,
    is_name,
    parse_tokens,
)
from differ.cpp.macros import Candidates, Macro, expanded_tokens

HAS_INCLUDE = "__has_include"
OPERATORS = ("__has_", "__is_")  # a lookup is asked for `__has_include(<a.h>)` as for a macro
CandidatesOf = Callable[[str], Candidates]

_ARITHMETIC = {"+": add, "-": sub, "*": mul, "&": and_, "|": or_, "^": xor}
_MOST_CASES = 64  # of macros that have several definitions
_MOST_ANSWERS = 8
_RANGE = 2**64


class _Integer(NamedTuple):
    """An `intmax_t` or a `uintmax_t`."""

    value: int
    is_unsigned: bool = False


def truth_of(condition: str, lookup: CandidatesOf, cases: int = _MOST_CASES) -> bool | None:
    """Tells whether a condition holds whichever candidates its macros are, or None."""
    tokens = _substituted(condition, lookup)
    truth = None if tokens is None else _truth(tokens)
    names = filter(is_name, tokens or ()) if truth is None else ()
    name = next((name for name in names if _has_a_choice(lookup(name), cases)), None)
    if name is None:
        return truth

    def given(macro: Macro | None) -> bool | None:
        share = cases // len(lookup(name))
        return truth_of(condition, lambda n: (macro,) if n == name else lookup(n), share)

    truths = set(map(given, lookup(name)))
    return truths.pop() if len(truths) == 1 else None


def remembered_truth(condition: str, lookup: CandidatesOf) -> bool | None:
    """Is `truth_of` for a condition that many units test, mostly under the same macros."""
    known = _answers(condition)
    for asked, truth in known:
        if list(map(lookup, asked)) == list(asked.values()):
            return truth
    asked = {}
    truth = truth_of(condition, lambda name: asked.setdefault(name, lookup(name)))
    known[:] = [(asked, truth), *known[: _MOST_ANSWERS - 1]]
    return truth


@lru_cache(16_384)
def _answers(condition: str) -> list[tuple[dict[str, Candidates], bool | None]]:
    """Returns the list of a condition's earlier answers, each with the macros that it rested on."""
    return []


def substituted(condition: str, lookup: CandidatesOf) -> str:
    """Returns a condition with only its unknown macros left, or as it is if that cannot be done."""
    tokens = _substituted(condition, lookup)
    if tokens is None:
        return condition
    truth = _truth(tokens)
    return " ".join(tokens) if truth is None else str(int(truth))


def sure_macro(candidates: Candidates) -> Macro | None:
    return candidates[0] if len(candidates) == 1 else None


def _has_a_choice(candidates: Candidates, most: int) -> bool:
    return 1 < len(candidates) <= most and all(not one or one.is_known for one in candidates)


def _substituted(condition: str, lookup: CandidatesOf) -> list[str] | None:
    tokens = expanded_tokens(condition, lambda name: sure_macro(lookup(name)))
    if tokens is None:
        return None
    result = []
    position = 0
    while position < len(tokens):
        token, end = tokens[position], position + 1
        if is_name(token) and token not in KEYWORDS:
            if tokens[end : end + 1] == ["("]:
                end = (closing_bracket(tokens, end) or len(tokens)) + 1
            elif token == "defined":
                end += 1
            result += _answer(tokens[position:end], lookup) or tokens[position:end]
        else:
            result.append(token)
        position = end
    return result


def _answer(term: list[str], lookup: CandidatesOf) -> list[str] | None:
    """Returns the value of a name or a call that is left after expansion, if that is known."""
    name, *operand = term
    if name == "defined":
        answers = {macro is not None for macro in lookup("".join(operand).strip("()"))}
        return [str(int(answers.pop()))] if len(answers) == 1 else None
    if name.startswith(OPERATORS) and operand:
        macro = sure_macro(lookup("".join(term)))
        return macro.body if macro else None
    candidates = lookup(name)
    is_known = len(candidates) == 1 and (candidates[0] is None or candidates[0].is_known)
    return ["0"] if is_known and not operand else None


def _truth(tokens: list[str]) -> bool | None:
    expression = parse_tokens(tokens)
    integer = expression and _value(expression)
    return None if integer is None else bool(integer.value)


def _value(expression: Expression) -> _Integer | None:
    if isinstance(expression, Term):
        value = integer_in(expression.text)
        if value is None or value >= _RANGE:
            return None
        return _Integer(value, "u" in expression.text.lower() or value >= _RANGE // 2)
    operator = expression.operator
    operands = list(map(_value, expression.operands))
    if operator in ("&&", "||"):
        decisive = operator == "||"
        truths = {operand and bool(operand.value) for operand in operands}
        return (
            _Integer(decisive)
            if decisive in truths
            else None
            if None in truths
            else _Integer(not decisive)
        )
    if operator == "?":
        return _chosen(*operands)
    known = [operand for operand in operands if operand]
    if len(known) < len(operands):
        return None
    return _unary(operator, known[0]) if len(known) == 1 else _binary(operator, *known)


def _chosen(test: _Integer | None, one: _Integer | None, other: _Integer | None) -> _Integer | None:
    if test is None:
        return None
    taken, left = (one, other) if test.value else (other, one)
    return taken and _fitted(taken.value, taken.is_unsigned or bool(left and left.is_unsigned))


def _unary(operator: str, operand: _Integer) -> _Integer | None:
    value, is_unsigned = operand
    if operator == "!":
        return _Integer(not value)
    return _fitted({"~": ~value, "-": -value, "+": value}[operator], is_unsigned)


def _binary(operator: str, one: _Integer, other: _Integer) -> _Integer | None:
    if operator in ("<<", ">>"):
        if not 0 <= other.value < 64:
            return None
        shifted = one.value << other.value if operator == "<<" else one.value >> other.value
        return _fitted(shifted, one.is_unsigned)
    is_unsigned = one.is_unsigned or other.is_unsigned
    left, right = (each.value % _RANGE if is_unsigned else each.value for each in (one, other))
    if operator in COMPARISONS:
        return _Integer(COMPARISONS[operator](left, right))
    if operator in _ARITHMETIC:
        return _fitted(_ARITHMETIC[operator](left, right), is_unsigned)
    if right == 0:
        return None
    quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
    return _fitted(quotient if operator == "/" else left - quotient * right, is_unsigned)


def _fitted(value: int, is_unsigned: bool) -> _Integer | None:
    """Wraps an unsigned number round. A signed one that overflows has no value."""
    if is_unsigned:
        return _Integer(value % _RANGE, True)
    return _Integer(value) if -_RANGE // 2 <= value < _RANGE // 2 else None
