"""Sets of configurations, as ordered decision diagrams over the values of macros.

Equal sets are the same diagram, however their conditions were written. So the conditions of any
number of chains can be joined and compared without listing the chains.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, reduce

from msgspec import Struct

from differ.cpp.expressions import parse
from differ.cpp.satisfiability import Formula, Group, Test, formula_of

Diagram = int  # a node of one `Diagrams`
NOWHERE, EVERYWHERE = 0, 1
Values = Mapping[str, int | None]  # of macros, and of other subjects of tests; None is undefined

_MOST_STEPS = 250_000  # for one question; they take some seconds


class TooComplexError(Exception):
    """The conditions have more cases than there is time for."""


class _Node(Struct, frozen=True, gc=False):
    """A choice by the value of one subject. `bounds` are where the ranges after the first start."""

    level: int
    bounds: tuple[int, ...]
    ranges: tuple[Diagram, ...]
    undefined: Diagram

    def branch(self, value: int | None) -> Diagram:
        return self.undefined if value is None else self.ranges[bisect_right(self.bounds, value)]

    def samples(self) -> list[int | None]:
        """Returns a value for each branch, the most usual first."""
        return [None, 1, *self.bounds, *(bound - 1 for bound in self.bounds[:1])]


class Diagrams:
    """Makes and combines diagrams. The subject that was met last is chosen first."""

    def __init__(self) -> None:
        self._nodes = [_Node(-1, (), (end,), end) for end in (NOWHERE, EVERYWHERE)]
        self._numbers: dict[_Node, Diagram] = {}
        self._levels: dict[str, int] = {}
        self._subjects: list[str] = []
        self._choices: dict[tuple[Diagram, Diagram, Diagram], Diagram] = {}
        self.start_question()

    def start_question(self) -> None:
        """Renews the steps that may be taken, so that one hard question fails no other."""
        self._last_step = len(self._choices) + _MOST_STEPS

    def require_steps(self) -> None:
        if len(self._choices) > self._last_step:
            raise TooComplexError

    def of(self, condition: str | None) -> Diagram:
        """Returns where a condition holds, with every macro in it free."""
        return EVERYWHERE if condition is None else self._of(formula_of(parse(condition), True))

    def both(self, one: Diagram, other: Diagram) -> Diagram:
        return self._choose(one, other, NOWHERE)

    def either(self, one: Diagram, other: Diagram) -> Diagram:
        return self._choose(one, EVERYWHERE, other)

    def without(self, one: Diagram, other: Diagram) -> Diagram:
        return self._choose(other, NOWHERE, one)

    def any_of(self, diagrams: Iterable[Diagram]) -> Diagram:
        return reduce(self.either, diagrams, NOWHERE)

    def whatever(self, diagram: Diagram, is_chosen: Callable[[str], bool]) -> Diagram:
        """Returns where some values of the chosen subjects lead into a set."""
        return self._freed(diagram, is_chosen, lambda node: [node.undefined, *node.ranges])

    def undefined(self, diagram: Diagram, is_chosen: Callable[[str], bool]) -> Diagram:
        """Returns what a set comes to if none of the chosen subjects is defined."""
        return self._freed(diagram, is_chosen, lambda node: [node.undefined])

    def _freed(
        self,
        diagram: Diagram,
        is_chosen: Callable[[str], bool],
        branches: Callable[[_Node], list[Diagram]],
    ) -> Diagram:
        @cache
        def freed(diagram: Diagram) -> Diagram:
            if diagram <= EVERYWHERE:
                return diagram
            node = self._nodes[diagram]
            if is_chosen(self._subjects[node.level]):
                return self.any_of(map(freed, branches(node)))
            ranges = list(map(freed, node.ranges))
            return self._node(node.level, node.bounds, ranges, freed(node.undefined))

        return freed(diagram)

    def subjects(self, diagram: Diagram) -> set[str]:
        """Returns all that a set depends on."""
        seen, pending = {NOWHERE, EVERYWHERE}, [diagram]
        subjects = set()
        while pending:
            if (diagram := pending.pop()) not in seen:
                seen.add(diagram)
                node = self._nodes[diagram]
                subjects.add(self._subjects[node.level])
                pending += [*node.ranges, node.undefined]
        return subjects

    def holds(self, diagram: Diagram, values: Values) -> bool:
        """Tells whether a configuration is in the set. What it does not name is undefined."""
        while diagram > EVERYWHERE:
            node = self._nodes[diagram]
            diagram = node.branch(values.get(self._subjects[node.level]))
        return diagram == EVERYWHERE

    def example(self, diagram: Diagram, given: Values) -> dict[str, int | None] | None:
        """Returns further values with which the given ones are in the set, if there are any."""
        dead_ends = {NOWHERE}

        def search(diagram: Diagram) -> dict[str, int | None] | None:
            if diagram in dead_ends or diagram == EVERYWHERE:
                return {} if diagram == EVERYWHERE else None
            node = self._nodes[diagram]
            subject = self._subjects[node.level]
            for value in [given[subject]] if subject in given else node.samples():
                if (found := search(node.branch(value))) is not None:
                    return found if subject in given else found | {subject: value}
            dead_ends.add(diagram)
            return None

        return search(diagram)

    def _of(self, formula: Formula) -> Diagram:
        if isinstance(formula, Group):
            members = map(self._of, formula.members)
            return reduce(self.both if formula.needs_all else self.either, members)
        return self._of_test(formula) if isinstance(formula, Test) else int(formula)

    def _of_test(self, test: Test) -> Diagram:
        if test.subject not in self._levels:
            self._levels[test.subject] = len(self._subjects)
            self._subjects.append(test.subject)
        bounds = test.number, test.number + 1
        ranges = [int(test.passes(value)) for value in (test.number - 1, *bounds)]
        return self._node(self._levels[test.subject], bounds, ranges, int(test.passes(None)))

    def _choose(self, test: Diagram, then: Diagram, otherwise: Diagram) -> Diagram:
        """Returns the set that is `then` inside `test`, and `otherwise` outside it."""
        then = EVERYWHERE if then == test else then
        otherwise = NOWHERE if otherwise == test else otherwise
        if test == EVERYWHERE or then == otherwise:
            return then
        if test == NOWHERE:
            return otherwise
        if then == EVERYWHERE and otherwise == NOWHERE:
            return test
        key = test, then, otherwise
        if (known := self._choices.get(key)) is not None:
            return known
        self.require_steps()
        first, second, third = self._nodes[test], self._nodes[then], self._nodes[otherwise]
        level = max(first.level, second.level, third.level)
        if first.bounds or second.bounds or third.bounds:
            chosen = self._choose_by_value(level, key)
        else:  # most subjects are only defined or not, which is twice as quick like this
            undefined = self._choose(
                first.undefined if first.level == level else test,
                second.undefined if second.level == level else then,
                third.undefined if third.level == level else otherwise,
            )
            defined = self._choose(
                first.ranges[0] if first.level == level else test,
                second.ranges[0] if second.level == level else then,
                third.ranges[0] if third.level == level else otherwise,
            )
            chosen = self._node(level, (), [defined], undefined)
        self._choices[key] = chosen
        return chosen

    def _choose_by_value(self, level: int, diagrams: Sequence[Diagram]) -> Diagram:
        first, second, third = (
            node if (node := self._nodes[each]).level == level else _Node(level, (), (each,), each)
            for each in diagrams
        )
        bounds = sorted({*first.bounds, *second.bounds, *third.bounds})
        undefined, *ranges = [
            self._choose(first.branch(value), second.branch(value), third.branch(value))
            for value in (None, bounds[0] - 1 if bounds else 0, *bounds)
        ]
        return self._node(level, bounds, ranges, undefined)

    def _node(
        self, level: int, bounds: Sequence[int], ranges: list[Diagram], undefined: Diagram
    ) -> Diagram:
        if bounds:
            steps = [n for n in range(len(bounds)) if ranges[n + 1] != ranges[n]]
            bounds, ranges = (
                [bounds[n] for n in steps],
                [ranges[0], *(ranges[n + 1] for n in steps)],
            )
        if not bounds and undefined == ranges[0]:
            return undefined
        node = _Node(level, tuple(bounds), tuple(ranges), undefined)
        number = self._numbers.setdefault(node, len(self._nodes))
        if number == len(self._nodes):
            self._nodes.append(node)
        return number
