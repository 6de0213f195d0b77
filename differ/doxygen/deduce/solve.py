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
    facts: EdgeFacts  # from includer to included
    matched_drawings: list[MatchedDrawing]  # those that were believed
    stale: list[MatchedDrawing]
    is_consistent: bool


def deduce(matched_drawings: Sequence[MatchedDrawing], known: Mapping[str, File]) -> Deduction:
    """A file's list outranks its own graph, and that outranks the graphs of other files."""
    facts, believed, stale = _own_facts(matched_drawings, known)
    if not stale:
        try:
            _combine(facts, believed, deeply=True)
            return Deduction(facts, believed, stale, True)
        except ContradictionError:
            pass
    # Some drawing is from another build, and may show old edges far from its root.
    try:
        facts = _own_facts(believed, known)[0]
        _combine(facts, believed, deeply=False)
    except ContradictionError:
        facts = _own_facts(believed, known)[0]
    return Deduction(facts, believed, stale, False)


def _own_facts(
    matched_drawings: Sequence[MatchedDrawing], known: Mapping[str, File]
) -> tuple[EdgeFacts, list[MatchedDrawing], list[MatchedDrawing]]:
    facts, believed, stale = EdgeFacts(), [], []
    for path, file in known.items():
        includes = [include for include in file.includes if not is_external(include.target)]
        facts.limit(path, (include.target for include in includes), nameless=True)
        for include in includes:
            if not include.inferred:
                facts.prove(path, include.target)
    for matched in sorted(matched_drawings, key=lambda matched: matched.backward):
        view = facts.opposite if matched.backward else facts
        sure, allowed, nameless = matched.own_bounds()
        if view.agrees(matched.owner, sure, allowed):
            view.limit(matched.owner, allowed, nameless)
            for end in sure:
                view.prove(matched.owner, end)
            believed.append(matched)
        else:
            stale.append(matched)
    return facts, believed, stale


def _combine(facts: EdgeFacts, matched_drawings: list[MatchedDrawing], deeply: bool) -> None:
    views = [
        (matched, facts.opposite if matched.backward else facts) for matched in matched_drawings
    ]
    for matched, view in views if deeply else ():
        for start, end in matched.stated():
            if start and end:
                view.prove(start, end)
    solvers = [
        _MapSolver(matched, view) for matched, view in views if matched.drawing.edges is None
    ]
    progress = -1
    while progress != facts.progress:
        # The cheap rule runs dry before the dear ones get a turn.
        while progress != facts.progress:
            progress = facts.progress
            for solver in solvers:
                solver.move_bounds()
        for solver in solvers if deeply else ():
            solver.find_sources()


class _MapSolver:
    """One map. An *edge* here leads away from the root, whichever way the includes go."""

    def __init__(self, matched: MatchedDrawing, facts: EdgeFacts) -> None:
        self.matched, self.facts = matched, facts
        self.sure, self.most = matched.sure, matched.most
        self.position = {file: n for n, file in enumerate(matched.files) if file}
        self.nameless = [n for n, file in enumerate(matched.files) if file is None]
        self._numbers = [box.number or 0 for box in matched.boxes] + [0]  # the root's is last
        self._solved_with: object = None
        self._applied = -1, -1

    def move_bounds(self) -> None:
        """The root's children are a prefix of the boxes, so each answer settles others."""
        matched, facts, owner = self.matched, self.facts, self.matched.owner
        if not matched.is_ordered or self._applied[0] == self._applied[1] >= 0:
            return
        for position in range(self.sure, self.most):
            if file := matched.files[position]:
                if not facts.may(owner, file):
                    self.most = position
                    break
                if file in facts.proven[owner]:
                    self.sure = position + 1
        if self._applied != (self.sure, self.most):
            self._applied = self.sure, self.most
            run = matched.files[: self.most]
            allowed = [owner, *matched.collided, *filter(None, run)]
            facts.limit(owner, allowed, matched.drawing.root is None or None in run)
            for file in filter(None, run[: self.sure]):
                facts.prove(owner, file)

    def _named_sources(self) -> dict[str, list[int]]:
        """For each named box, the named ones that may lead to it."""
        facts, position = self.facts, self.position
        sources: dict[str, list[int]] = {file: [] for file in position}
        for start, number in (*position.items(), (self.matched.owner, _ROOT)):
            allowed = facts.allowed.get(start)
            for end in position if allowed is None else allowed & position.keys():
                if end != start and facts.may(start, end):
                    sources[end].append(number)
        return sources

    def _is_open(self, named: dict[str, list[int]]) -> bool:
        """Whether any edge between two of the map's boxes is undecided."""
        proven = self.facts.opposite.proven
        return (self.matched.is_ordered and self.sure < self.most) or any(
            self._file(source) not in proven[file] for file in named for source in named[file]
        )

    def _sources(self, named: dict[str, list[int]]) -> list[list[int]]:
        """For each box, those that may lead to it, by number. A nameless one may be a file."""
        matched, facts, number = self.matched, self.facts, self._numbers.__getitem__
        to_nameless = [n for f, n in self.position.items() if facts.nameless_allowed.get(f, True)]
        to_nameless = sorted([_ROOT, *to_nameless, *self.nameless], key=number)
        found = []
        for position, file in enumerate(matched.files):
            sources = to_nameless
            if file is not None:
                has_nameless = facts.opposite.nameless_allowed.get(file, True)
                sources = sorted(named[file] + self.nameless * has_nameless, key=number)
            barred = position, _ROOT if matched.is_ordered and position >= self.most else position
            found.append([source for source in sources if source not in barred])
        return found

    def _file(self, position: int) -> str | None:
        return self.matched.owner if position == _ROOT else self.matched.files[position]

    def _is_above(self, source: int, position: int) -> bool:
        boxes = self.matched.boxes
        is_free = source == _ROOT or not self.matched.has_rows
        return is_free or self.matched.is_above(boxes[source], boxes[position])

    def _settle(self, source: int, position: int) -> None:
        start, end = self._file(source), self._file(position)
        if source == _ROOT and self.matched.is_ordered:
            self.sure = max(self.sure, position + 1)
        if start and end:
            self.facts.prove(start, end)

    def find_sources(self) -> None:
        """Each box has a source above it, and one with a lower number. In a cycle they differ."""
        known = (
            self.sure,
            self.most,
            [self.facts.learned[f] for f in (self.matched.owner, *self.position)],
        )
        if self._solved_with in (known, _SOLVED):
            return
        named = self._named_sources()
        self._solved_with = known if self._is_open(named) else _SOLVED
        if self._solved_with is _SOLVED:
            return
        candidates = self._sources(named)
        for position, sources in enumerate(candidates):
            above = list(islice((n for n in sources if self._is_above(n, position)), 2))
            if not above:
                raise ContradictionError
            if len(above) == 1:
                self._settle(above[0], position)
        if self.matched.is_numbered:
            self._follow_writers(candidates)

    def _follow_writers(self, candidates: list[list[int]]) -> None:
        """A box is written by the lowest-numbered box that leads to it.

        So writers never fall along the file, and they rise wherever the numbers drop.
        """
        numbers, number = self._numbers, self._numbers.__getitem__
        drops = [numbers[n] < numbers[n - 1] for n in range(len(candidates))]
        lowest = 0
        for position, sources in enumerate(candidates):
            del sources[bisect_left(sources, numbers[position], key=number) :]
            sources = self._up_to_proven(position, sources)
            too_low = bisect_left(sources, lowest + drops[position], key=number)
            if too_low == len(sources):
                raise ContradictionError
            for source in sources[:too_low]:
                self._unsettle(source, position)
            candidates[position], lowest = sources[too_low:], numbers[sources[too_low]]
        highest = max(numbers)
        for position, sources in reversed(list(enumerate(candidates))):
            kept = bisect_right(sources, highest, key=number)
            if not kept:
                raise ContradictionError
            if kept == 1:
                self._settle(sources[0], position)
            highest = numbers[sources[kept - 1]] - drops[position]

    def _up_to_proven(self, position: int, finders: list[int]) -> list[int]:
        """Those that can be the lowest: none comes after one that is proven to lead there."""
        file = self._file(position)
        if position < self.sure and finders[:1] == [_ROOT]:
            return finders[:1]
        proven = self.facts.opposite.proven[file] if file else None
        for count, source in enumerate(finders if proven else (), 1):
            if proven and self._file(source) in proven:
                return finders[:count]
        return finders

    def _unsettle(self, source: int, position: int) -> None:
        start, end = self._file(source), self._file(position)
        if source == _ROOT:
            self.most = min(self.most, position)
        if start and end:
            self.facts.bar(start, end)
