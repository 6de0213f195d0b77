"""Deduces edges from maps that state none, by playing each map against the others."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from differ.doxygen.drawn.facts import ContradictionError, Facts
from differ.doxygen.drawn.sheet import Sheet
from differ.graph.model import File, is_external

_ROOT = -1  # the root's position among the boxes


class Deduction(NamedTuple):
    facts: Facts  # from includer to included
    sheets: list[Sheet]  # those that were believed
    stale: list[Sheet]
    is_consistent: bool


def deduce(sheets: Sequence[Sheet], known: Mapping[str, File]) -> Deduction:
    """A file's list outranks its own graph, and that outranks the graphs of other files."""
    facts, believed, stale = _own_facts(sheets, known)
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
    sheets: Sequence[Sheet], known: Mapping[str, File]
) -> tuple[Facts, list[Sheet], list[Sheet]]:
    facts, believed, stale = Facts(), [], []
    for path, file in known.items():
        includes = [include for include in file.includes if not is_external(include.target)]
        facts.limit(path, (include.target for include in includes), nameless=True)
        for include in includes:
            if not include.inferred:
                facts.prove(path, include.target)
    for sheet in sorted(sheets, key=lambda sheet: sheet.backward):
        view = facts.opposite if sheet.backward else facts
        sure, allowed, nameless = sheet.own_bounds()
        if view.agrees(sheet.owner, sure, allowed):
            view.limit(sheet.owner, allowed, nameless)
            for end in sure:
                view.prove(sheet.owner, end)
            believed.append(sheet)
        else:
            stale.append(sheet)
    return facts, believed, stale


def _combine(facts: Facts, sheets: list[Sheet], deeply: bool) -> None:
    views = [(sheet, facts.opposite if sheet.backward else facts) for sheet in sheets]
    for sheet, view in views if deeply else ():
        for start, end in sheet.stated():
            if start and end:
                view.prove(start, end)
    puzzles = [_Puzzle(sheet, view) for sheet, view in views if sheet.drawing.edges is None]
    progress = -1
    while progress != facts.progress:
        # The cheap rule runs dry before the dear ones get a turn.
        while progress != facts.progress:
            progress = facts.progress
            for puzzle in puzzles:
                puzzle.move_bounds()
        for puzzle in puzzles if deeply else ():
            if puzzle.has_open_question():
                puzzle.find_sources()


class _Puzzle:
    """One map. An *edge* here leads away from the root, whichever way the includes go."""

    def __init__(self, sheet: Sheet, facts: Facts) -> None:
        self.sheet, self.facts = sheet, facts
        self.sure, self.most = sheet.sure, sheet.most
        self.position = {file: n for n, file in enumerate(sheet.files) if file}
        self.nameless = [n for n, file in enumerate(sheet.files) if file is None]
        self._is_open = True
        self._applied = -1, -1

    def move_bounds(self) -> None:
        """The root's children are a prefix of the boxes, so each answer settles others."""
        sheet, facts, owner = self.sheet, self.facts, self.sheet.owner
        if not sheet.is_ordered or self._applied[0] == self._applied[1] >= 0:
            return
        for position in range(self.sure, self.most):
            if file := sheet.files[position]:
                if not facts.may(owner, file):
                    self.most = position
                    break
                if file in facts.proven[owner]:
                    self.sure = position + 1
        if self._applied != (self.sure, self.most):
            self._applied = self.sure, self.most
            run = sheet.files[: self.most]
            allowed = [owner, *sheet.collided, *filter(None, run)]
            facts.limit(owner, allowed, sheet.drawing.root is None or None in run)
            for file in filter(None, run[: self.sure]):
                facts.prove(owner, file)

    def has_open_question(self) -> bool:
        """Whether any edge between two of the map's boxes is undecided."""
        if self._is_open:
            self._is_open = (self.sure < self.most and self.sheet.is_ordered) or any(
                source != file and source not in self.facts.opposite.proven[file]
                for file in self.position
                for source in self._named_sources(file)
            )
        return self._is_open

    def _named_sources(self, file: str) -> Iterator[str]:
        allowed = self.facts.opposite.allowed.get(file)
        pool = self.position.keys() if allowed is None else allowed & self.position.keys()
        return (s for s in (self.sheet.owner, *pool) if s != file and self.facts.may(s, file))

    def _sources(self, position: int) -> list[int]:
        """The boxes that may lead to this one. A nameless box may be an undocumented file."""
        sheet, facts, file = self.sheet, self.facts, self.sheet.files[position]
        if file is None:
            named = [n for f, n in self.position.items() if facts.nameless_allowed.get(f, True)]
            sources = [_ROOT, *named, *self.nameless]
        else:
            sources = [self.position.get(source, _ROOT) for source in self._named_sources(file)]
            if facts.opposite.nameless_allowed.get(file, True):
                sources += self.nameless
        is_beyond_run = sheet.is_ordered and position >= self.most
        return [n for n in sources if n != position and not (n == _ROOT and is_beyond_run)]

    def _number(self, position: int) -> int:
        return 0 if position == _ROOT else self.sheet.boxes[position].number or 0

    def _file(self, position: int) -> str | None:
        return self.sheet.owner if position == _ROOT else self.sheet.files[position]

    def _is_above(self, source: int, position: int) -> bool:
        boxes = self.sheet.boxes
        return source == _ROOT or self.sheet.is_above(boxes[source], boxes[position])

    def _settle(self, source: int, position: int) -> None:
        start, end = self._file(source), self._file(position)
        if source == _ROOT and self.sheet.is_ordered:
            self.sure = max(self.sure, position + 1)
        if start and end:
            self.facts.prove(start, end)

    def find_sources(self) -> None:
        """Each box has a source above it, and one with a lower number. In a cycle they differ."""
        earlier = []
        for position in range(len(self.sheet.boxes)):
            sources = self._sources(position)
            above = [n for n in sources if not self.sheet.has_rows or self._is_above(n, position)]
            if not above:
                raise ContradictionError
            if len(above) == 1:
                self._settle(above[0], position)
            earlier.append([n for n in sources if self._number(n) < self._number(position)])
        if self.sheet.is_numbered:
            self._follow_writers(earlier)

    def _follow_writers(self, candidates: list[list[int]]) -> None:
        """A box is written by the lowest-numbered box that leads to it.

        So writers never fall along the file, and they rise wherever the numbers drop.
        """
        numbers = [self._number(position) for position in range(len(candidates))]
        drops = [n > 0 and numbers[n] < numbers[n - 1] for n in range(len(numbers))]
        ranked = [sorted(finders, key=self._number) for finders in candidates]
        lowest = 0
        for position, finders in enumerate(ranked):
            finders[:] = self._up_to_proven(position, finders)
            kept = [
                source for source in finders if self._number(source) >= lowest + drops[position]
            ]
            if not kept:
                raise ContradictionError
            for source in finders[: len(finders) - len(kept)]:
                self._unsettle(source, position)
            finders[:], lowest = kept, self._number(kept[0])
        highest = max(numbers, default=0)
        for position in reversed(range(len(ranked))):
            kept = [source for source in ranked[position] if self._number(source) <= highest]
            if not kept:
                raise ContradictionError
            if len(kept) == 1:
                self._settle(kept[0], position)
            highest = self._number(kept[-1]) - drops[position]

    def _up_to_proven(self, position: int, finders: list[int]) -> list[int]:
        """Those that can be the lowest: none comes after one that is proven to lead there."""
        file = self._file(position)
        for count, source in enumerate(finders, 1):
            is_sure = source == _ROOT and position < self.sure
            if is_sure or (file and self._file(source) in self.facts.opposite.proven[file]):
                return finders[:count]
        return finders

    def _unsettle(self, source: int, position: int) -> None:
        start, end = self._file(source), self._file(position)
        if source == _ROOT:
            self.most = min(self.most, position)
        if start and end:
            self.facts.bar(start, end)
