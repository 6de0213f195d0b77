"""A file as a walk runs it: its directives as a tree, and its declarations as bits."""

from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from operator import and_
from typing import NamedTuple

from msgspec import Struct

from differ.cpp.directives import (
    ERROR,
    IMPORT,
    INCLUDES,
    ONCE,
    SETTINGS,
    Branch,
    Directive,
    branches_of,
    self_defining,
)
from differ.cpp.expressions import macro_name, macro_wanted_undefined, parse, written
from differ.cpp.index import NameIndex
from differ.cpp.lexer import CODE, Piece
from differ.cpp.macros import Macro
from differ.cpp.names import NEED, Declaration, declared_by
from differ.cpp.needs import need_of_include
from differ.cpp.search import header_name

_LONGEST_MESSAGE = 200  # characters of an `#error`


class Line(Struct, eq=False):
    """An `#include` or an `import`."""

    text: str  # what follows the directive: `<a.h>`, `"a.h"`, a macro or a module
    kind: str = "include"  # the directive's name
    piece: Piece | None = None  # if it is in the user's code
    is_probe: bool = False  # it is only the question of a `__has_include`
    name: str | None = None  # the header in its brackets or quotes, unless a macro gives it

    def __post_init__(self) -> None:
        self.name = header_name(self.text)

    @property
    def is_next(self) -> bool:
        return self.kind == "include_next"

    @property
    def is_nested(self) -> bool:
        """Whether it stands inside braces, as a table of an X macro does."""
        return self.kind == "include_inside"


class Setting(NamedTuple):
    """A directive that sets or saves a macro."""

    kind: str  # the directive's name
    name: str
    definition: Macro | None  # of a `#define`
    number: int | None  # of the macro's bit, if the index has it

    @property
    def bit(self) -> int:
        return 0 if self.number is None else 1 << self.number


class Stop(Struct, eq=False):
    """An `#error`."""

    line: int
    message: str


class Needs(Struct, eq=False):
    """What a stretch of a library's header takes from other files."""

    texts: list[str]


class Alternative(Struct, eq=False, dict=True):
    condition: str | None  # None for an `#else`
    actions: list["Action"]
    piece: Piece | None = None  # its directive, if that is in the user's code

    @cached_property
    def declared(self) -> int:
        """The names that it declares itself, whichever way the choices inside it go."""
        names = 0
        for action in self.actions:
            if isinstance(action, int):
                names |= action
            elif isinstance(action, Setting) and action.kind != "push":
                names = names | action.bit if action.definition else names & ~action.bit
            elif isinstance(action, Choice) and action.alternatives[-1].condition is None:
                names |= declared_by_all(action.alternatives)
        return names


def declared_by_all(alternatives: Iterable[Alternative]) -> int:
    return reduce(and_, (each.declared for each in alternatives))


class Choice(NamedTuple):
    alternatives: list[Alternative]


# An integer has the bits of some declarations.
Action = int | Piece | Line | Setting | Choice | Stop | Needs


class Program(Struct, eq=False):
    """The actions that reading one file performs.

    `node` is a path in the release, or in the file system if the file is the user's.
    """

    node: str
    is_users: bool
    actions: list[Action]
    guard: str | None = None
    is_read_once: bool = False
    is_leaf: bool = False  # it has no `#include`


def program_of(node: str, steps: Sequence[Directive], index: NameIndex, is_users: bool) -> Program:
    """Returns the program of a release's steps, or of the pieces of a user's file."""
    branches = branches_of(steps)
    bodies: dict[Branch | None, list[Action]] = {None: []}
    choices: dict[int, Choice] = {}  # by the position of the `#if`
    declared: list[Declaration] = []
    body = bodies[None]
    for step, branch in zip(steps, branches, strict=True):
        if step.name != CODE and (declaration := declared_by(step)):
            declared.append(declaration)
            continue
        if declared:
            body.append(index.bits(declared))
            declared = []
        if step.name == NEED:
            if not (body and isinstance(needs := body[-1], Needs)):
                body.append(needs := Needs([]))
            needs.texts.append(step.text)
            continue
        if branch and branch not in bodies:
            if branch.earlier is None:
                choices[branch.first] = Choice([])
                body.append(choices[branch.first])
            bodies[branch] = []
            piece = step if isinstance(step, Piece) else None
            choices[branch.first].alternatives.append(
                Alternative(branch.test, bodies[branch], piece)
            )
        body = bodies[branch]
        body += _actions(step, index)
    body += [index.bits(declared)] if declared else []
    for branch, macro in self_defining(steps, branches).items() if len(body) == 1 else ():
        is_alone = branch.outer is None and steps[branch.end].name == "endif"
        if is_alone and macro == macro_wanted_undefined(branch.test or ""):
            return Program(node, is_users, bodies[branch], macro, True)
    names = {step.name for step in steps}
    return Program(node, is_users, body, None, ONCE in names, names.isdisjoint(INCLUDES))


def _actions(step: Directive, index: NameIndex) -> list[Action]:
    piece = step if isinstance(step, Piece) else None
    if step.name in SETTINGS:
        name = macro_name(step.text)
        definition = Macro(step.text, piece) if step.name == "define" else None
        return [Setting(step.name, name, definition, index.macro_number(name))]
    if step.name in INCLUDES or step.name == IMPORT:
        need = need_of_include(piece) if piece else None
        return [*([Needs([need.step.text])] if need else []), Line(step.text, step.name, piece)]
    if step.name == ERROR:
        line, _, message = (str(piece.line), "", step.text) if piece else step.text.partition(" ")
        return [Stop(int(line) if line.isdecimal() else 1, message[:_LONGEST_MESSAGE] or '""')]
    return [piece] if piece and step.name == CODE else []


def condition_for(names: int, actions: list[Action]) -> str | None:
    """Returns the condition under which the actions declare one of those names, if any does."""
    for choice in (action for action in actions if isinstance(action, Choice)):
        earlier: list[str] = []
        for each in choice.alternatives:
            inner = None if each.declared & names else condition_for(names, each.actions)
            if inner or each.declared & names:
                tests = [test for test in (*earlier, each.condition, inner) if test]
                return written(parse(" && ".join(f"({test})" for test in tests)))
            earlier.append(f"!({each.condition})")
    return None
