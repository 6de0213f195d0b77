"""What a file's directives say of its includes: each line, and the condition that it is under."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from enum import Enum, auto
from functools import cache, partial
from typing import Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from differ.cpp.conditions import NEVER, TooManyTestsError, condition_of, given_undefined
from differ.cpp.directives import (
    BRANCHES,
    IMPORT,
    INCLUDES,
    MODULE,
    SETTINGS,
    Directive,
    UnbalancedError,
    branches_of,
)
from differ.cpp.evaluation import sure_macro
from differ.cpp.guards import guards_of
from differ.cpp.macros import Macro, expanded_tokens
from differ.cpp.search import header_name
from differ.cpp.sizes import Size, size_of

_STEERING = frozenset([*BRANCHES, *SETTINGS])


class Form(Enum):
    QUOTED = auto()
    BRACKETED = auto()
    NEXT = auto()  # #include_next, which looks for a namesake of the includer
    MODULE = auto()
    COMPUTED = auto()  # a macro names the header


class IncludeLine(Struct, frozen=True, gc=False):
    """An `#include` or an `import`, before it is resolved."""

    spelling: str
    form: Form
    position: int  # among its file's directives
    number: int  # of its line
    when: str | None
    macro: str | None = None  # that gave the spelling

    def naming(self: "_Line", header: str) -> "_Line":
        """Returns a computed line with the header, in brackets or quotes, that its macro gives."""
        form = Form.QUOTED if header[0] == '"' else Form.BRACKETED
        return replace(self, spelling=header[1:-1], form=form, macro=self.spelling)


_Line = TypeVar("_Line", bound=IncludeLine)


class Listing(Struct, Generic[_Line], frozen=True, gc=False):
    steps: tuple[Directive | _Line, ...] = ()  # in order; no include that is never active
    guards: tuple[str, ...] = ()
    module: str | None = None  # the one that it declares
    sketch: str = ""
    is_unbalanced: bool = False  # then nothing else is known
    size: Size = Size()

    @property
    def lines(self) -> list[_Line]:
        return [step for step in self.steps if not isinstance(step, Directive)]

    def directives(self, targets: Iterable[str]) -> list[Directive]:
        """Returns its steps, with the node that each line leads to in the place of that line."""
        nodes = iter(targets)
        return [
            s if isinstance(s, Directive) else Directive("include", next(nodes)) for s in self.steps
        ]

    def without_own_guard(self, when: str) -> str | None:
        """Drops a test of its guard from an includer's condition, since that only saves time."""
        guard = next((macro for macro in self.guards if f"!defined({macro})" in when), None)
        return when if guard is None else given_undefined(when, guard)


def listing_of(
    directives: Sequence[Directive],
    line_of: Callable[[int], int],
    make_line: Callable[[str, Form, int, int, str | None], _Line],
    counts: Sequence[int],
) -> Listing[_Line] | None:
    """Returns what the directives say, or None if their `#if` blocks are past the limit.

    `line_of` gives the line of the directive at a position. `counts` has the lines of code above
    the first, and then after each.
    """
    try:
        branches = branches_of(directives)
    except UnbalancedError:
        return Listing(is_unbalanced=True)
    if any(branch and branch.earlier and branch.earlier.test is None for branch in branches):
        return Listing(is_unbalanced=True)  # something follows an #else
    guards = guards_of(directives, branches, line_of)
    unguarded = {
        branch: None if branch.test == f"!defined({m})" else given_undefined(branch.test, m)
        for branch, m in guards.items()
    }
    condition = cache(partial(condition_of, known=unguarded))
    module = next((text for name, text in directives if name == MODULE), None)
    steps: list[Directive | _Line] = []
    try:
        for position, (directive, branch) in enumerate(zip(directives, branches, strict=True)):
            name = directive.name
            if name == "if" and branch in unguarded:
                steps.append(Directive(name, unguarded[branch] or "1"))
            elif name in _STEERING:
                steps.append(directive)
            elif (name in INCLUDES or name == IMPORT) and (when := condition(branch)) != NEVER:
                spelling, form = _spelled(directive, module or "")
                steps.append(make_line(spelling, form, position, line_of(position), when))
    except TooManyTestsError:
        return None
    size = size_of(directives, counts, branches, guards)
    return Listing(tuple(steps), tuple(guards.values()), module, size=size)


def _spelled(directive: Directive, module: str) -> tuple[str, Form]:
    name, text = directive
    if name == IMPORT:
        return module.partition(":")[0] + text if text[0] == ":" else text, Form.MODULE
    if header := header_name(text):
        form = Form.QUOTED if header[0] == '"' else Form.BRACKETED
        return header[1:-1].strip(), Form.NEXT if name == "include_next" else form
    return text, Form.COMPUTED


def modules_of(listings: Mapping[str, Listing[_Line]]) -> dict[str, str]:
    """Returns the file of each module and partition that only one file declares."""
    units: dict[str, list[str]] = {}
    for path, listing in listings.items():
        if listing.module:
            units.setdefault(listing.module, []).append(path)
    return {name: paths[0] for name, paths in units.items() if len(paths) == 1}


def with_macros_expanded(
    listings: Mapping[str, Listing[_Line]],
) -> tuple[dict[str, Listing[_Line]], dict[str, tuple[str, ...]]]:
    """Gives each `#include MACRO` its header. Returns too each file's macros that are unknown."""

    @cache
    def settings() -> dict[str, set[Macro | None]]:
        found: dict[str, set[Macro | None]] = {}
        for listing in listings.values():
            directives = [step for step in listing.steps if isinstance(step, Directive)]
            for directive, branch in zip(directives, branches_of(directives), strict=True):
                is_sure = not branch or all(b.test == "1" for b in branch.outwards())
                if name := directive.macro:
                    is_defined = is_sure and directive.name == "define"
                    found.setdefault(name, set()).add(Macro(directive.text) if is_defined else None)
        return found

    def lookup(name: str) -> Macro | None:
        """A macro is known if the project has one definition, which nothing can override."""
        macros = tuple(settings().get(name, ()))
        if macros and not sure_macro(macros):
            raise LookupError
        return sure_macro(macros)

    def expanded(line: _Line) -> _Line | None:
        with suppress(LookupError):
            if header := header_name("".join(expanded_tokens(line.spelling, lookup) or ())):
                return line.naming(header)
        return None

    changed, unknown = {}, {}
    for path, listing in listings.items():
        if found := {line: expanded(line) for line in listing.lines if line.form is Form.COMPUTED}:
            steps = (s if isinstance(s, Directive) else found.get(s, s) for s in listing.steps)
            changed[path] = replace(listing, steps=tuple(filter(None, steps)))
            unknown[path] = tuple(sorted({one.spelling for one in found if not found[one]}))
    return {**listings, **changed}, unknown
