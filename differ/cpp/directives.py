"""A directive, and how the directives of a file nest."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from differ.cpp.expressions import macro_name

BRANCHES = ("if", "elif", "else", "endif")
SETTINGS = ("define", "undef", "push", "pop")  # the last two are #pragma push_macro and pop_macro
INCLUDES = ("include", "include_next", "include_inside")  # the last stands inside braces
IMPORT = "import"  # of a named module; that of a header unit is an "include"
MODULE = "module"  # the declaration of one that can be imported
ONCE = "once"
ERROR = "error"
FOLLOWED = frozenset([*BRANCHES, *SETTINGS, *INCLUDES, IMPORT, ONCE])  # they bear on what is read
_UNDEFINED = re.compile(r"!\s*defined\s*+\(?\s*+(\w+)")


class Directive(NamedTuple):
    """A directive's name, and what follows it. `#ifdef` and its like are an `if` or an `elif`."""

    name: str
    text: str

    @property
    def macro(self) -> str | None:
        """The macro that it sets or saves."""
        return macro_name(self.text) if self.name in SETTINGS else None


class UnbalancedError(Exception):
    """An `#if` has no `#endif`, or a branch has no `#if`."""


class Branch:
    """What stands under one `#if`, `#elif` or `#else`."""

    __slots__ = ("earlier", "end", "first", "outer", "start", "test")

    def __init__(
        self, test: str | None, start: int, outer: "Branch | None", earlier: "Branch | None"
    ) -> None:
        self.test = test  # None for an #else
        self.start = start  # the position of its directive
        self.end = start  # that of the #elif, #else or #endif after it
        self.outer = outer
        self.earlier = earlier  # the branch before it, whose test has failed
        self.first: int = earlier.first if earlier else start  # the position of the #if

    @property
    def above(self) -> "Branch | None":
        """The branch whose test is the last to be made before this one's."""
        return self.earlier or self.outer

    def outwards(self) -> Iterator["Branch"]:
        """Yields this branch and those around it."""
        branch: Branch | None = self
        while branch:
            yield branch
            branch = branch.outer


def branches_of(directives: Sequence[Directive]) -> list[Branch | None]:
    """Returns the innermost branch that holds the text after each directive."""
    branches: list[Branch | None] = []
    branch = None
    for position, (name, text) in enumerate(directives):
        if name == "if":
            branch = Branch(text, position, branch, None)
        elif name in BRANCHES:
            if branch is None:
                raise UnbalancedError
            branch.end = position
            test = text if name == "elif" else None
            branch = (
                branch.outer if name == "endif" else Branch(test, position, branch.outer, branch)
            )
        branches.append(branch)
    if branch:
        raise UnbalancedError
    return branches


def are_balanced(directives: Sequence[Directive]) -> bool:
    try:
        branches_of(directives)
    except UnbalancedError:
        return False
    return True


def self_defining(
    directives: Sequence[Directive], branches: Sequence[Branch | None]
) -> dict[Branch, str]:
    """Returns each `#if` that defines a macro which it wants undefined, with that macro.

    It is an include guard, or it gives the macro a default.
    """
    found: dict[Branch, str] = {}
    for (name, text), branch in zip(directives, branches, strict=True):
        if name in ("define", "undef") and branch and not branch.earlier:
            macro, test = macro_name(text), branch.test or ""
            if name == "undef" and found.get(branch) == macro:
                del found[branch]
            elif name == "define" and macro in test and macro in _UNDEFINED.findall(test):
                found.setdefault(branch, macro)
    return found
