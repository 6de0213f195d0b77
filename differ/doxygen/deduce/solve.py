"""Deduces edges from maps that state none, by playing each map against the others."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from differ.doxygen.deduce.facts import ContradictionError, EdgeFacts
from differ.doxygen.deduce.matched import MatchedDrawing
from differ.model.graph import File
from differ.model.nodes import is_external

_ROOT = -1  # the root's position among the boxes
_SOLVED = object()


class Deduction(NamedTuple):
    """What the drawings prove together, and which of them were believed."""

    facts: EdgeFacts  # from includer to included
    believed: list[MatchedDrawing]
    stale: list[MatchedDrawing]  # those that contradict a list or an earlier drawing
    is_consistent: bool


def deduce(matched_drawings: Sequence[MatchedDrawing], known: Mapping[str, File]) -> Deduction:
    """Returns all that the drawings and the `known` files' lists prove together.

    A file's list outranks its own graph, and that outranks the graphs of other files.
    """
    facts, believed, stale = _own_facts(matched_drawings, known)
    if not stale:
        try:
            _combine(facts, believed, beyond_roots=True)
            return Deduction(facts, believed, stale, True)
        except ContradictionError:
            pass
    # Some drawing is from another build, and may show old edges far from its root.
    try:
        facts = _own_facts(believed, known)[0]
        _combine(facts, believed, beyond_roots=False)
    except ContradictionError:
        facts = _own_facts(believed, known)[0]
    return Deduction(facts, believed, stale, False)


def _own_facts(
    matched_drawings: Sequence[MatchedDrawing], known: Mapping[str, File]
) -> tuple[EdgeFacts, list[MatchedDrawing], list[MatchedDrawing]]:
    """Returns what each drawing proves of its root, the believed drawings, and the stale ones."""
    facts = EdgeFacts()
    believed = []
    stale = []
    for path, file in known.items():
        includes = [include for include in file.includes if not is_external(include.target)]
        facts.limit(path, (include.target for include in includes), nameless=True)
        for include in includes:
            if not include.inferred:
                facts.prove(path, include.target)
    for matched in sorted(matched_drawings, key=lambda matched: matched.backward):
        view = facts.opposite if matched.backward else facts
        proven, allowed, nameless = matched.root_neighbours()
        if view.agrees(matched.owner, proven, allowed):
            view.limit(matched.owner, allowed, nameless)
            for end in proven:
                view.prove(matched.owner, end)
            believed.append(matched)
        else:
            stale.append(matched)
    return facts, believed, stale


def _combine(facts: EdgeFacts, matched_drawings: list[MatchedDrawing], beyond_roots: bool) -> None:
    """Adds to the facts until no drawing yields more."""
    views = [
        (matched, facts.opposite if matched.backward else facts) for matched in matched_drawings
    ]
    for matched, view in views if beyond_roots else ():
        for start, end in matched.stated_edges():
            if start and end:
                view.prove(start, end)
    solvers = [
        _MapSolver(matched, view) for matched, view in views if matched.drawing.edges is None
    ]
    progress = -1
    while progress != facts.progress:
        # The cheap rule runs dry before the costly ones get a turn.
        while progress != facts.progress:
            progress = facts.progress
            for solver in solvers:
                solver.move_bounds()
        for solver in solvers if beyond_roots else ():
            solver.find_sources()


class _MapSolver:
    """Solves one map. An *edge* here leads away from the root, whichever way the includes go."""

    def __init__(self, matched: MatchedDrawing, facts: EdgeFacts) -> None:
        self.matched = matched
        self.facts = facts
        self.min_direct = matched.min_direct
        self.max_direct = matched.max_direct
        self.position = {file: n for n, file in enumerate(matched.files) if file}
        self.nameless = [n for n, file in enumerate(matched.files) if file is None]
        self._numbers = [box.number or 0 for box in matched.boxes] + [0]  # the root's is last
        self._last_state: object = None
        self._applied_bounds = -1, -1

    def move_bounds(self) -> None:
        """Narrows down the root's children. They are the first boxes, so one settles others."""
        matched = self.matched
        facts = self.facts
        owner = matched.owner
        if not matched.is_ordered or self._applied_bounds[0] == self._applied_bounds[1] >= 0:
            return
        for position in range(self.min_direct, self.max_direct):
            if file := matched.files[position]:
                if not facts.may(owner, file):
                    self.max_direct = position
                    break
                if file in facts.proven[owner]:
                    self.min_direct = position + 1
        if self._applied_bounds != (self.min_direct, self.max_direct):
            self._applied_bounds = self.min_direct, self.max_direct
            run = matched.files[: self.max_direct]
            allowed = [owner, *matched.collided, *filter(None, run)]
            facts.limit(owner, allowed, matched.drawing.root is None or None in run)
            for file in filter(None, run[: self.min_direct]):
                facts.prove(owner, file)

    def _named_sources(self) -> dict[str, list[int]]:
        """Returns, for each named box, the positions of the named ones that may lead to it."""
        facts = self.facts
        position = self.position
        sources: dict[str, list[int]] = {file: [] for file in position}
        for start, number in (*position.items(), (self.matched.owner, _ROOT)):
            allowed = facts.allowed.get(start)
            for end in position if allowed is None else allowed & position.keys():
                if end != start and facts.may(start, end):
                    sources[end].append(number)
        return sources

    def _has_undecided_edge(self, named: dict[str, list[int]]) -> bool:
        """Tells whether any edge between two of the map's boxes is undecided."""
        proven = self.facts.opposite.proven
        return (self.matched.is_ordered and self.min_direct < self.max_direct) or any(
            self._file(source) not in proven[file] for file in named for source in named[file]
        )

    def _sources(self, named: dict[str, list[int]]) -> list[list[int]]:
        """Returns the boxes that may lead to each box, by number. Any file may be nameless."""
        matched = self.matched
        facts = self.facts
        number = self._numbers.__getitem__
        to_nameless = [n for f, n in self.position.items() if facts.nameless_allowed.get(f, True)]
        to_nameless = sorted([_ROOT, *to_nameless, *self.nameless], key=number)
        found = []
        for position, file in enumerate(matched.files):
            sources = to_nameless
            if file is not None:
                has_nameless = facts.opposite.nameless_allowed.get(file, True)
                sources = sorted(named[file] + self.nameless * has_nameless, key=number)
            barred = (
                position,
                _ROOT if matched.is_ordered and position >= self.max_direct else position,
            )
            found.append([source for source in sources if source not in barred])
        return found

    def _file(self, position: int) -> str | None:
        return self.matched.owner if position == _ROOT else self.matched.files[position]

    def _is_above(self, source: int, position: int) -> bool:
        boxes = self.matched.boxes
        is_free = source == _ROOT or not self.matched.has_rows
        return is_free or self.matched.is_above(boxes[source], boxes[position])

    def _prove_edge(self, source: int, position: int) -> None:
        start = self._file(source)
        end = self._file(position)
        if source == _ROOT and self.matched.is_ordered:
            self.min_direct = max(self.min_direct, position + 1)
        if start and end:
            self.facts.prove(start, end)

    def find_sources(self) -> None:
        """Proves an edge wherever only one box can be the source that a box must have.

        Each box has a source above it, and one with a lower number. In a cycle they differ.
        """
        known = (
            self.min_direct,
            self.max_direct,
            [self.facts.facts_learned[f] for f in (self.matched.owner, *self.position)],
        )
        if self._last_state in (known, _SOLVED):
            return
        named = self._named_sources()
        self._last_state = known if self._has_undecided_edge(named) else _SOLVED
        if self._last_state is _SOLVED:
            return
        candidates = self._sources(named)
        for position, sources in enumerate(candidates):
            above = list(islice((n for n in sources if self._is_above(n, position)), 2))
            if not above:
                raise ContradictionError
            if len(above) == 1:
                self._prove_edge(above[0], position)
        if self.matched.is_numbered:
            self._follow_writers(candidates)

    def _follow_writers(self, candidates: list[list[int]]) -> None:
        """Settles edges by each box's *writer*, the lowest-numbered box that leads to it.

        Writers never fall along the file, and they rise wherever the numbers drop.
        """
        numbers = self._numbers
        number = numbers.__getitem__
        drops = [numbers[n] < numbers[n - 1] for n in range(len(candidates))]
        lowest = 0
        for position, sources in enumerate(candidates):
            del sources[bisect_left(sources, numbers[position], key=number) :]
            sources = self._up_to_proven(position, sources)
            too_low = bisect_left(sources, lowest + drops[position], key=number)
            if too_low == len(sources):
                raise ContradictionError
            for source in sources[:too_low]:
                self._rule_out_edge(source, position)
            candidates[position] = sources[too_low:]
            lowest = numbers[sources[too_low]]
        highest = max(numbers)
        for position, sources in reversed(list(enumerate(candidates))):
            kept = bisect_right(sources, highest, key=number)
            if not kept:
                raise ContradictionError
            if kept == 1:
                self._prove_edge(sources[0], position)
            highest = numbers[sources[kept - 1]] - drops[position]

    def _up_to_proven(self, position: int, sources: list[int]) -> list[int]:
        """Returns the sources that can be the lowest: none comes after one that is proven."""
        file = self._file(position)
        if position < self.min_direct and sources[:1] == [_ROOT]:
            return sources[:1]
        proven = self.facts.opposite.proven[file] if file else None
        for count, source in enumerate(sources if proven else (), 1):
            if proven and self._file(source) in proven:
                return sources[:count]
        return sources

    def _rule_out_edge(self, source: int, position: int) -> None:
        start = self._file(source)
        end = self._file(position)
        if source == _ROOT:
            self.max_direct = min(self.max_direct, position)
        if start and end:
            self.facts.bar(start, end)
