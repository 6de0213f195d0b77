"""What comes of including each header alone, without a walk through all that it reaches.

Most headers read alike whatever came before them. Such a header is the sum of its own lines and of
the headers that it includes, so each file is read once, and not once for each header above it.
Where the order may matter, there is no sum, and the header is walked.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple

from differ.cpp.index import NameIndex, mask_of, numbers_in
from differ.cpp.library import Dialect
from differ.cpp.macros import Candidates
from differ.cpp.platform import Platform
from differ.cpp.program import Line, Program, Setting
from differ.cpp.walk import Finder, Frame, PlatformHeader, Target, Unread, Walk


class Read(NamedTuple):
    """That a walk read a file."""

    node: str
    is_users: bool = False


class Numbering:
    """Gives a bit to each file, target and edge that walks meet."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._items: list[Hashable] = []

    def bits(self, items: Iterable[Hashable]) -> int:
        distinct = set(items)
        for item in distinct.difference(self._numbers):
            self._numbers[item] = len(self._items)
            self._items.append(item)
        return mask_of(set(map(self._numbers.__getitem__, distinct)))

    def items(self, bits: int) -> Iterator[Hashable]:
        return map(self._items.__getitem__, numbers_in(bits))

    def is_among(self, item: Hashable, bits: int) -> bool:
        return item in self._numbers and bool(bits & 1 << self._numbers[item])


class Summary(NamedTuple):
    """The end of a walk from one header."""

    sure: int
    maybe: int
    met: int  # each `Read`, each edge and the node of each target, by their `Numbering`
    unread: frozenset[Unread]
    targets: Mapping[str, Target]  # by node, and perhaps more than it met


class _Sum(NamedTuple):
    summary: Summary
    is_sound: bool
    brought: int  # the names that came by the platform's headers
    clashes: int  # the programs with which one of its files may read otherwise
    shunned: int  # and the platform's macros with which one may


class Summaries:
    """Those of one release on one platform. `is_sound` judges a header's own lines."""

    def __init__(
        self,
        platform: Platform,
        index: NameIndex,
        find: Finder,
        dialect: Dialect | None = None,
        is_sound: Callable[[Walk], bool] = bool,
        numbering: Numbering | None = None,
    ) -> None:
        self.numbering = numbering or Numbering()
        self._arguments = platform, index, find, dialect
        self._is_sound = is_sound
        self._sums: dict[Program, _Sum | None] = {}
        self._targets: dict[str, Target] = {}
        self._setters: dict[str, dict[int, Candidates]] = {}  # of a macro, by the program's bit
        self._readers: dict[str, int] = {}

    def of(self, header: Program) -> Summary:
        found = self._sum(header)
        return found.summary if found else self.of_walk(self.walk(header))

    def if_sound(self, header: Program) -> Summary | None:
        """Returns a summary if it takes no walk to see that all of a header's files are sound."""
        found = self._sum(header)
        return found.summary if found and found.is_sound else None

    def walk(self, header: Program) -> Walk:
        return Walk(*self._arguments).run(header)

    def of_walk(self, walk: Walk) -> Summary:
        read = (Read(each.node, each.is_users) for each in walk.programs)
        met = self.numbering.bits([*read, *walk.edges, *walk.targets])
        unread = frozenset(header for header, _ in walk.unread)
        return Summary(walk.sure, walk.maybe, met, unread, walk.targets)

    def _sum(self, header: Program) -> _Sum | None:
        pending, begun = [header], set()
        while pending:
            if pending[-1] in self._sums:
                pending.pop()
                continue
            program = pending[-1]
            own = _OwnLines(*self._arguments, sums=self._sums, setters=self._setters)
            own.run(program)
            begun.add(program)
            if own.has_order or not begun.isdisjoint(own.missing):  # the latter is a cycle
                self._sums[program] = None
            elif own.missing:
                pending += own.missing
            else:
                self._sums[program] = self._added(program, own)
        return self._sums[header]

    def _added(self, program: Program, own: "_OwnLines") -> _Sum | None:
        _, _, met, unread, targets = self.of_walk(own)
        self._targets |= targets
        is_sound, clashes, shunned, brought = self._is_sound(own), own.clashes, own.shunned, 0
        for target in targets.values():
            brought |= target.names if isinstance(target, PlatformHeader) else 0
        for macro in own.macros:
            clashes |= self._readers.get(macro, 0)
        for part in own.parts:
            met |= part.summary.met
            unread |= part.summary.unread
            is_sound &= part.is_sound
            brought |= part.brought
            clashes |= part.clashes
            shunned |= part.shunned
        if clashes & met or shunned & brought:
            return None
        if program.is_read_once:  # any other is read as a part of its includer's own lines
            bit = self.numbering.bits([Read(program.node, program.is_users)])
            for macro, value in own.macros.items():
                self._setters.setdefault(macro, {})[bit] = value
            for macro in own.read:
                self._readers[macro] = self._readers.get(macro, 0) | bit
        summary = Summary(own.sure, own.maybe, met, unread, self._targets)
        return _Sum(summary, is_sound, brought, clashes, shunned)


class _OwnLines(Walk):
    """Reads a header, and takes each guarded one that it includes as a whole.

    It notes what could have come out otherwise, had other headers been included first.
    """

    def __init__(
        self,
        platform: Platform,
        index: NameIndex,
        find: Finder,
        dialect: Dialect | None,
        *,
        sums: Mapping[Program, _Sum | None],
        setters: Mapping[str, Mapping[int, Candidates]],
    ) -> None:
        super().__init__(platform, index, find, dialect)
        self._sums = sums
        self._setters = setters
        self._met = 0
        self.parts: list[_Sum] = []
        self.missing: list[Program] = []
        self.read: set[str] = set()  # macros
        self.clashes = self.shunned = 0
        self.has_order = False

    def _enter(self, frame: Frame) -> None:
        if not (self._stack and frame.program.is_read_once):
            super()._enter(frame)
        elif frame.program not in self._sums:
            self.missing.append(frame.program)
        elif (part := self._sums[frame.program]) and frame.is_sure and not frame.is_nested:
            self.parts.append(part)
            self.sure |= part.summary.sure
            self.maybe |= part.summary.maybe
            self._met |= part.summary.met
        else:
            # A header that is missing may define the macro that would have made this one sure.
            self.has_order |= not self.missing

    def _include(self, line: Line, frame: Frame) -> None:
        super()._include(line, frame)
        self.has_order |= bool(self._of_headers)

    def _set(self, setting: Setting, is_sure: bool) -> None:
        dialect = self.dialect
        super()._set(setting, is_sure)
        self.has_order |= self.dialect is not dialect
        if not setting.definition:  # a sum cannot take back what another part has given
            self.read.add(setting.name)
            self.clashes |= sum(self._setters.get(setting.name, ()))
            self.shunned |= setting.bit

    def _candidates(self, name: str) -> Candidates:
        setters = self._setters.get(name, {})
        source = 0 if name in self.macros else next((b for b in setters if b & self._met), 0)
        self.read.add(name)
        self.clashes |= sum(setters) - source
        if value := setters.get(source):
            return value
        number = self._index.macro_number(name)
        if number is not None and not self.sure & 1 << number:
            self.shunned |= 1 << number
        return super()._candidates(name)
