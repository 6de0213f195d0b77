"""Follows one unit's includes as a preprocessor would, and notes what is in sight where.

A condition that cannot be evaluated is open. What stands under it is then *maybe* in sight.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from differ.cpp.directives import IMPORT
from differ.cpp.evaluation import HAS_INCLUDE, remembered_truth, sure_macro
from differ.cpp.index import NameIndex
from differ.cpp.lexer import Piece
from differ.cpp.library import Dialect, dialect_for
from differ.cpp.macros import FREE, UNDEFINED, Candidates, Macro, expanded_tokens
from differ.cpp.platform import Platform
from differ.cpp.program import Action, Choice, Line, Needs, Program, Setting, Stop, declared_by_all
from differ.cpp.search import header_name
from differ.paths import Edge, bare, external

_YES, _NO = (Macro(f"{HAS_INCLUDE} 1"),), (Macro(f"{HAS_INCLUDE} 0"),)
_OF_FEATURES = ("_SOURCE", "_SOURCE_EXTENDED", "_ANSI__", "_REENTRANT")
_MOST_VISITS = 64  # of a file with includes and no guard, which keeps a walk from being exponential


class PlatformHeader(NamedTuple):
    node: str
    names: int
    macros: Mapping[str, Macro] = {}  # where they may not be the table's


class Unread(NamedTuple):
    """A header whose content differ does not have."""

    node: str
    is_platform: bool = False
    is_gone: bool = False  # it is a header of the other release alone
    is_internal: bool = False  # a part of the library, which includes nothing from outside it

    @property
    def is_foreign(self) -> bool:
        """Whether a folder of the user's could have it."""
        return not (self.is_platform or self.is_gone or self.is_internal)


Target = Program | PlatformHeader | Unread
# By the includer, its line, the name in it, and what the platform's headers declare.
Finder = Callable[[Program, Line, str, Dialect], Target]


class BorrowedHeader(NamedTuple):
    """A header in the user's folders that the library includes."""

    path: str
    line: str  # as the library writes it, in angle brackets


class Mark(NamedTuple):
    """The state of a walk at a piece of the user's code."""

    sure: int
    maybe: int
    is_sure: bool  # that the piece is compiled
    is_nested: bool  # its file is included inside braces
    is_borrowed: bool  # its file is there because the library includes it
    order: int
    edges: int  # how many of the walk's edges, and of its unread headers, come before
    unread: int
    file: str


class Inclusion(NamedTuple):
    """Where a line of the user's code led."""

    target: Target
    is_sure: bool
    file: str


class Decision(NamedTuple):
    """How an `#if` or an `#elif` of the user's code came out."""

    truth: bool | None
    choice: Choice
    mark: Mark


class Frame(NamedTuple):
    actions: Iterator[Action]
    program: Program
    is_sure: bool
    is_nested: bool
    entry: BorrowedHeader | None = None


class _Saved(NamedTuple):
    """A macro as `#pragma push_macro` found it, with its bit where that was in sight."""

    candidates: Candidates | None  # None if no file had set it
    definition: Macro | None
    sure: int
    maybe: int


class Walk:
    """One run of the preprocessor over a unit, with one release.

    `sure` has the bits of the declarations that are in sight however the open conditions turn
    out, and `maybe` has those that are in sight in at least one case.
    """

    def __init__(
        self, platform: Platform, index: NameIndex, find: Finder, dialect: Dialect | None = None
    ) -> None:
        self._platform = platform
        self._index = index
        self._find = find
        self.macros: dict[str, Candidates] = {}  # those that files have set
        self._of_headers: dict[str, Macro] = {}
        self._saved: dict[str, list[_Saved]] = {}
        self._has_read_features = dialect is not None
        self._is_done: dict[Program, bool] = {}  # whether a file was surely read, or only maybe
        self._visits: Counter[Program] = Counter()
        self._stack: list[Frame] = []
        self.sure = self.maybe = 0
        self.definitions = dict(platform.given)  # the last of each macro, even if undefined
        self.marks: dict[Piece, Mark] = {}
        self.tests: dict[Piece, Decision] = {}
        self.checks: list[tuple[Stop | Needs, Program, Mark]] = []
        self.entered_by: dict[Program, tuple[Program, Line]] = {}  # at its first reading
        self.lines: dict[Line, Inclusion] = {}
        self.edges: list[Edge] = []  # from the release's files
        self.unread: list[tuple[Unread, Program]] = []  # with the includer
        self.targets: dict[str, Target] = {}
        self.first_read: dict[str, int] = {}  # how many of the marks come before each
        # The files of the user's that come by the library.
        self.borrowed: dict[Program, BorrowedHeader] = {}
        self.dialect = dialect or platform.dialect

    @property
    def programs(self) -> list[Program]:
        return list(self._visits)

    @property
    def end(self) -> Mark:
        return self._here(Frame(iter(()), Program("", True, []), is_sure=True, is_nested=False))

    @property
    def foreign_headers(self) -> set[str]:
        return {header.node for header, _ in self.unread if header.is_foreign}

    def run(self, *programs: Program) -> "Walk":
        for program in programs:
            self._enter(Frame(iter(program.actions), program, is_sure=True, is_nested=False))
            while self._stack:
                self._go_on(self._stack[-1])
        return self

    def _go_on(self, frame: Frame) -> None:
        """Runs the innermost actions until they end, or lead into others."""
        depth = len(self._stack)
        for action in frame.actions:
            if isinstance(action, Setting):
                self._set(action, frame.is_sure)
            elif isinstance(action, int):
                self._see(action, frame.is_sure)
            elif isinstance(action, Piece):
                self._mark(action, frame)
            elif isinstance(action, (Needs, Stop)):
                self.checks.append((action, frame.program, self._here(frame)))
            else:
                if isinstance(action, Line):
                    self._include(action, frame)
                else:
                    self._choose(action, frame)
                if len(self._stack) > depth:
                    return
        self._stack.pop()

    def _see(self, names: int, is_sure: bool) -> None:
        self.maybe |= names
        if is_sure:
            self.sure |= names

    def _set(self, setting: Setting, is_sure: bool) -> None:
        name, bit = setting.name, setting.bit
        if setting.definition and is_sure:  # by far the most, which `_become` would do slowly
            self._see(bit, is_sure)
            self.macros[name] = (setting.definition,)
            self.definitions[name] = setting.definition
        elif setting.definition:
            new = _Saved((setting.definition,), setting.definition, bit, bit)
            self._become(setting, new, is_sure)
        elif setting.kind == "undef":
            self._become(setting, _Saved(UNDEFINED, None, 0, 0), is_sure)
        elif setting.kind == "push":
            now = (
                self.macros.get(name),
                self.definitions.get(name),
                self.sure & bit,
                self.maybe & bit,
            )
            self._saved.setdefault(name, []).append(_Saved(*now))
        elif self._saved.get(name):
            self._become(setting, self._saved[name].pop(), is_sure)
        if not self._has_read_features and name.endswith(_OF_FEATURES):
            self.dialect = dialect_for(self._candidates)

    def _become(self, setting: Setting, new: _Saved, is_sure: bool) -> None:
        name, bit = setting.name, setting.bit
        before = () if is_sure else self._candidates(name)
        if bit:
            self.sure = self.sure & ~bit | new.sure & (bit if is_sure else self.sure)
            self.maybe = self.maybe & ~(bit * is_sure) | new.maybe
        self.macros[name] = new.candidates or ()
        if before:
            either = dict.fromkeys(before + self._candidates(name))
            self.macros[name] = tuple(filter(None, either) if self.sure & bit else either)
        if new.definition and (is_sure or name not in self.definitions):
            self.definitions[name] = new.definition

    def _mark(self, piece: Piece, frame: Frame) -> None:
        earlier = self.marks.get(piece)
        if earlier is None or frame.is_sure > earlier.is_sure:
            mark = self._here(frame)
            self.marks[piece] = mark._replace(order=earlier.order) if earlier else mark

    def _here(self, frame: Frame) -> Mark:
        state = self.sure, self.maybe, frame.is_sure, frame.is_nested, frame.entry is not None
        return Mark(*state, len(self.marks), len(self.edges), len(self.unread), frame.program.node)

    def _include(self, line: Line, frame: Frame) -> None:
        includer = frame.program
        name = line.name or (None if line.kind == IMPORT else self._computed(line.text))
        if name:
            target = self._find(includer, line, name, self.dialect)
        else:
            target = Unread(external(line.text) if line.kind == IMPORT else line.text)
        self.targets[target.node] = target
        self.first_read.setdefault(target.node, len(self.marks))
        if not includer.is_users:
            self.edges.append(Edge(includer.node, target.node))
        elif frame.entry is None and (line not in self.lines or frame.is_sure):
            self.lines[line] = Inclusion(target, frame.is_sure, includer.node)
        if isinstance(target, Program):
            if not (target.is_read_once and self._is_done.get(target)):  # most have been read
                self._enter(self._frame_for(target, line, name or "", frame))
        elif isinstance(target, PlatformHeader):
            self._see(target.names, frame.is_sure)
            self._of_headers.update(target.macros)
            self._has_read_features = self._has_read_features or self.dialect.reads_features(
                bare(target.node)
            )
        elif not line.is_nested:
            self.unread.append((target, includer))
        if line.is_nested and not includer.is_users:
            # What a table of an X macro declares shows only where its includer expands it.
            self.unread.append((Unread(target.node, is_internal=True), includer))

    def _frame_for(self, target: Program, line: Line, name: str, frame: Frame) -> Frame:
        if target not in self._visits:
            self.entered_by[target] = frame.program, line
        entry = frame.entry if target.is_users else None
        if target.is_users and not frame.program.is_users:
            entry = BorrowedHeader(target.node, external(name[1:-1]))
        is_nested = frame.is_nested or line.is_nested
        return Frame(iter(target.actions), target, frame.is_sure, is_nested, entry)

    def _enter(self, frame: Frame) -> None:
        _, program, is_sure, is_nested, entry = frame
        was_sure = self._is_done.get(program)
        if was_sure is None:
            if program.guard and None not in self._candidates(program.guard):
                return
        elif program.is_read_once and (was_sure or not is_sure):
            return
        if self._visits[program] < _MOST_VISITS or program.is_leaf:
            self._visits[program] += 1
            self._is_done[program] = is_sure
            self._stack.append(frame)
            if entry:
                self.borrowed.setdefault(program, entry)
        elif not is_nested:
            self.unread.append((Unread(program.node), program))

    def _choose(self, choice: Choice, frame: Frame) -> None:
        taken = []
        is_sure = frame.is_sure
        for branch in choice.alternatives:
            condition = branch.condition
            truth = True if condition is None else remembered_truth(condition, self._candidates)
            if branch.piece and condition and branch.piece not in self.tests:
                self.tests[branch.piece] = Decision(truth, choice, self._here(frame))
            if truth is not False:
                is_sure &= truth is True
                taken.append(branch)
            if truth:
                if len(taken) > 1:
                    self._see(declared_by_all(taken), frame.is_sure)
                break
        _, program, _, is_nested, entry = frame
        for each in reversed(taken):
            self._stack.append(Frame(iter(each.actions), program, is_sure, is_nested, entry))

    def _computed(self, text: str) -> str | None:
        """Returns the header that a macro stands for, in its brackets or quotes."""
        tokens = expanded_tokens(text, lambda name: sure_macro(self._candidates(name)))
        return header_name("".join(tokens or ()))

    def _candidates(self, name: str) -> Candidates:
        if known := self.macros.get(name):
            return known
        candidates = self._platform.candidates(name)
        definition = self._of_headers.get(name) or self.dialect.macros.get(name)
        if definition is None:
            return self._answer(name) if name[-1:] == ")" else candidates
        number = self._index.macro_number(name) if None in candidates else None
        if number is None or not self.maybe & 1 << number:
            return candidates
        return (definition,) if self.sure & 1 << number else (definition, *candidates)

    def _answer(self, call: str) -> Candidates:
        """Answers `__has_include` and its like. A header that differ lacks may yet exist."""
        told = self._platform.macros.get(call)
        operator, _, operand = call[:-1].partition("(")
        if operator.startswith(HAS_INCLUDE) and (
            name := header_name(operand) or self._computed(operand)
        ):
            program = self._stack[-1].program
            kind = "include_next" if operator.endswith("_next") else "include"
            target = self._find(program, _probe(program, name, kind), name, self.dialect)
            if not isinstance(target, Unread) or target.is_gone:
                return _NO if isinstance(target, Unread) else _YES
        return (told,) if told else FREE


class Walks(NamedTuple):
    old: Walk
    new: Walk


@lru_cache(4096)
def _probe(program: Program, name: str, kind: str) -> Line:
    """Returns one line for each question, since a search remembers its answers by line."""
    return Line(name, kind, is_probe=True)
