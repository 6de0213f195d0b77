"""A project's files as `defaults.py` reads them: only the directives that bear on an `#include`.

Each such `#define`, each outcome of an `#if` and each block has a bit, and a block's are in a run.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple, Protocol

from msgspec import Struct

from differ.cpp.directives import INCLUDES, ONCE, Branch, Directive, branches_of
from differ.cpp.expressions import is_name, macro_wanted_undefined
from differ.cpp.macros import FREE, UNDEFINED, Candidates, Macro
from differ.cpp.search import header_name
from differ.cpp.steering import definers_in, with_their_inputs

# Past these, a macro is no configuration but a program, as in Boost.Preprocessor, and stays open.
_MOST_DEFINERS = 64
_DEEPEST = 8


class Surroundings(Protocol):
    """What lies around the files. A header is given in its brackets or quotes."""

    def find(self, includer: str, header: str, is_next: bool) -> Sequence[str]:
        """Returns the node that a line names, or each that it may."""

    def before(self, includer: str, name: str) -> Candidates:
        """Returns what a macro is until a file sets it, or what a `__has_include(…)` is."""

    def setters(self, macro: str) -> Mapping[str, Candidates]:
        """Returns the included headers from outside that may set a macro, each with its value."""


class FileText(NamedTuple):
    """A file's directives, whose branches are balanced, and the macros of its guards."""

    directives: Sequence[Directive]
    guards: Collection[str]


class Block(Struct, eq=False):
    """A file, or what its guard encloses."""

    path: str
    number: int  # of its first bit, which says that it was read to its end
    is_read_once: bool
    actions: list["Action"]
    size: int = 1


class SettingStep(NamedTuple):
    macro: str
    number: int


class IncludeStep(NamedTuple):
    position: int  # among its file's directives
    text: str
    nodes: Sequence[str] | None  # that it may name, unless a macro gives the header
    is_next: bool


class BranchStep(NamedTuple):
    """A branch. Its three bits say that it was met, may have been taken, and surely was."""

    condition: str | None
    number: int
    actions: list["Action"]


Action = Block | SettingStep | IncludeStep | list[BranchStep]


class _Body(NamedTuple):
    actions: list[Action]
    block: Block


class Blocks:
    """The blocks of some files, in their order, and of the outside headers that those name."""

    def __init__(self, texts: Mapping[str, FileText], around: Surroundings) -> None:
        self._texts = texts
        self.around = around
        self._next = 0
        self._branches = cache(lambda path: branches_of(self._texts[path].directives))
        self.definers = definers_in({path: text.directives for path, text in texts.items()})
        self._too_common = {m for m, paths in self.definers.items() if len(paths) > _MOST_DEFINERS}
        plain = {m: paths for m, paths in self.definers.items() if m not in self._too_common}
        tests = {test for path in texts for test in self._tests_in(path)}
        inputs = with_their_inputs(tests, plain, lambda path: texts[path].directives, _DEEPEST)
        self.followed = inputs - self._too_common
        self.within: dict[str, list[Block]] = {}  # each node's; an inner one is before its file
        self.includers: dict[str, set[str]] = {}
        self.of: dict[str, Block] = {}  # by node
        self.tests: dict[str, dict[int, BranchStep]] = {}  # by path and position
        self.values: dict[str, list[tuple[int, Candidates]]] = {}  # of each macro, with their bits
        self.loose: dict[tuple[str, Candidates], SettingStep] = {}  # those outside any guard
        for path in texts:
            self._add_file(path)
        self._add_outsiders()

    def replace(self, texts: Mapping[str, FileText], changed: Sequence[str]) -> bool:
        """Takes files whose plain includes have changed. Returns False if one sets a macro."""
        if any(d.macro in self.followed for path in changed for d in texts[path].directives):
            return False
        self._texts = texts
        self._branches.cache_clear()
        for path in changed:
            self._add_file(path)
        self._add_outsiders()
        return True

    def _add_outsiders(self) -> None:
        for node in sorted(self.includers.keys() - self.of.keys()):
            self.of[node] = self._block(node, is_read_once=True)
            self.within[node] = [self.of[node]]

    def _tests_in(self, path: str) -> Iterator[str]:
        for branch in self._needed(path, ()):
            if branch.test and not self._is_guard(path, branch) and not self._is_idle(path, branch):
                yield branch.test
        for name, text in self._texts[path].directives:
            if name in INCLUDES and text[:1] not in '<"' and self._may_name_a_header(text):
                yield text

    def _may_name_a_header(self, text: str) -> bool:
        return not is_name(text) or 0 < len(self.definers.get(text, ())) <= _MOST_DEFINERS

    def _needed(self, path: str, macros: Collection[str]) -> set[Branch]:
        """Returns the branches on which an include, or one of those macros, depends."""
        needed: set[Branch] = set()
        directives = self._texts[path].directives
        for directive, branch in zip(directives, self._branches(path), strict=True):
            is_a_line = directive.name in INCLUDES and self._may_name_a_header(directive.text)
            if is_a_line or (macros and directive.macro in macros):
                while branch and branch not in needed:
                    needed.add(branch)
                    branch = branch.above
        return needed

    def _is_guard(self, path: str, branch: Branch) -> bool:
        directives, guards = self._texts[path]
        if branch.outer or branch.earlier or directives[branch.end].name != "endif":
            return False
        macro = macro_wanted_undefined(branch.test or "") or ""
        return macro in guards and len(self.definers[macro]) == 1

    def _is_idle(self, path: str, branch: Branch) -> bool:
        """Tells whether a branch only tests the guard of the one header that it includes."""
        directives = self._texts[path].directives
        name, text = directives[branch.start + 1]
        is_alone = not branch.earlier and directives[branch.end].name == "endif"
        if not (is_alone and name == "include" and branch.end == branch.start + 2):
            return False
        header = header_name(text)
        node, *others = self.around.find(path, header, False) if header else ("",)
        macro = macro_wanted_undefined(branch.test or "")
        return not others and node in self._texts and macro in self._texts[node].guards

    def _add_file(self, path: str) -> None:
        directives = self._texts[path].directives
        needed = self._needed(path, self.followed)
        file = self._block(path, Directive(ONCE, "") in directives)
        self.tests[path] = {}
        bodies: dict[Branch | None, _Body] = {None: _Body(file.actions, file)}
        for position, branch in enumerate(self._branches(path)):
            if branch is None or branch in needed:
                if branch and branch not in bodies:
                    bodies[branch] = self._opened(branch, bodies[branch.outer])
                self._add_directive(directives[position], position, bodies[branch])
        inner = [action for action in file.actions if isinstance(action, Block)]
        self.of[path] = inner[0] if inner and len(file.actions) == 1 else file
        self.within[path] = list(dict.fromkeys([*inner, self.of[path]]))

    def _opened(self, branch: Branch, outer: _Body) -> _Body:
        actions, block = outer
        if self._is_guard(block.path, branch):
            guarded = self._block(block.path, is_read_once=True)
            actions.append(guarded)
            return _Body(guarded.actions, guarded)
        if self._is_idle(block.path, branch):
            return outer
        test = self.tests[block.path][branch.start] = BranchStep(
            branch.test, self._take(block, 3), []
        )
        if branch.earlier and isinstance(actions[-1], list):
            actions[-1].append(test)
        else:
            actions.append([test])
        return _Body(test.actions, block)

    def _add_directive(self, directive: Directive, position: int, body: _Body) -> None:
        name, text = directive
        if name in INCLUDES:
            header, is_next = header_name(text), name == "include_next"
            nodes = self.around.find(body.block.path, header, is_next) if header else None
            body.actions.append(IncludeStep(position, text, nodes, is_next))
            for node in nodes or ():
                self.includers.setdefault(node, set()).add(body.block.path)
        elif name != "push" and (macro := directive.macro) and macro in self.followed:
            value = {"undef": UNDEFINED, "pop": FREE}.get(name) or (Macro(text),)
            body.actions.append(self._setting(body.block, macro, value))

    def _block(self, path: str, is_read_once: bool) -> Block:
        self._next += 1
        return Block(path, self._next - 1, is_read_once, [])

    def _take(self, block: Block, bits: int) -> int:
        self._next += bits
        block.size = self._next - block.number
        return self._next - bits

    def _setting(self, block: Block, macro: str, value: Candidates) -> SettingStep:
        if not block.is_read_once and (macro, value) in self.loose:
            return self.loose[macro, value]
        setting = SettingStep(macro, self._take(block, 1))
        self.values.setdefault(macro, []).append((setting.number, value))
        if not block.is_read_once:
            self.loose[macro, value] = setting
        return setting
