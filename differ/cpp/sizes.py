"""How many lines of code a file has, and under which `#if` each stands.

A line of code is what a preprocessor passes on: no blank line, comment or directive.
"""

from collections import ChainMap
from collections.abc import Collection, Iterable, Mapping, MutableMapping, Sequence

from msgspec import Struct

from differ.cpp.directives import BRANCHES, Branch, Directive, branches_of
from differ.cpp.evaluation import remembered_truth
from differ.cpp.expressions import macro_name, names_in
from differ.cpp.macros import UNDEFINED, Candidates, Macro
from differ.cpp.platform import Platform

LINES = "lines"  # a step whose text is a number of them
_MACRO_STEPS = ("define", "undef")


class Size(Struct, frozen=True, omit_defaults=True, gc=False):
    """`lines` stand under no `#if`. `steps` have the others, and the macros that decide on them."""

    lines: int = 0
    steps: tuple[Directive, ...] = ()


def size_of(
    directives: Sequence[Directive],
    counts: Sequence[int],
    branches: Sequence[Branch | None],
    guards: Collection[Branch],
) -> Size:
    """`counts` has the lines above the first directive, and then those after each."""
    lines = counts[0]
    steps: list[Directive] = []
    guard_ends = {guard.end for guard in guards if directives[guard.end].name == "endif"}
    depth = 0
    for position, (directive, branch) in enumerate(zip(directives, branches, strict=True)):
        name = directive.name
        if name in _MACRO_STEPS:
            steps.append(directive)
        elif name == "if" and branch in guards:
            if branch and branch.end not in guard_ends:
                steps.append(Directive(name, "1"))
                depth += 1
        elif name in BRANCHES and position not in guard_ends:
            steps.append(directive)
            depth += (name == "if") - (name == "endif")
        if not depth:
            lines += counts[position + 1]
        elif counts[position + 1]:
            steps.append(Directive(LINES, str(counts[position + 1])))
    return Size(lines, tuple(steps))


def deciding_macros(sizes: Iterable[Size]) -> set[str]:
    """Returns the macros that some `#if` tests, and those that their values name."""
    macros: set[str] = set()
    values: dict[str, list[str]] = {}
    for name, text in {step for size in sizes for step in size.steps}:
        if name == "define":
            values.setdefault(macro_name(text), []).append(text)
        elif name in BRANCHES:
            macros |= names_in(text)
    pending = list(macros)
    while pending:
        for text in values.pop(pending.pop(), ()):
            pending += (more := names_in(text) - macros)
            macros |= more
    return macros


def pruned(size: Size, macros: Collection[str]) -> Size:
    """Leaves out the other macros, and each `#if` that then holds nothing."""
    kept: list[Directive] = []
    for step in size.steps:
        if step.name == "endif":
            while kept[-1].name in ("elif", "else"):
                kept.pop()
            if kept[-1].name == "if":
                kept.pop()
                continue
        if step.name not in _MACRO_STEPS or macro_name(step.text) in macros:
            kept.append(step)
    return Size(size.lines, tuple(kept))


def active_sizes(
    headers: Mapping[str, Size], units: Mapping[str, Size], platform: Platform
) -> dict[str, int]:
    """Counts each file's active lines, once for all that include it.

    A file sees the macros of the headers before it. Of an open `#if`, the first branch counts.
    """
    macros: dict[str, Candidates] = {}
    counts = {path: _active(size, macros, platform) for path, size in headers.items()}
    return counts | {p: _active(size, ChainMap({}, macros), platform) for p, size in units.items()}


def _active(size: Size, macros: MutableMapping[str, Candidates], platform: Platform) -> int:
    def lookup(name: str) -> Candidates:
        return macros.get(name) or platform.after_any_headers(name)

    lines = size.lines
    is_active: dict[Branch | None, bool] = {None: True}
    is_left: dict[Branch, bool] = {}  # whether a later branch may still be taken
    for (name, text), branch in zip(size.steps, branches_of(size.steps), strict=True):
        if branch and branch not in is_active:
            is_tried = is_left[branch.earlier] if branch.earlier else is_active[branch.outer]
            holds = is_tried and remembered_truth(branch.test or "1", lookup) is not False
            is_active[branch], is_left[branch] = holds, is_tried and not holds
        elif name == LINES and is_active[branch] and text.isdecimal():
            lines += int(text)
        elif name in _MACRO_STEPS and is_active[branch]:
            macros[macro_name(text)] = (Macro(text),) if name == "define" else UNDEFINED
    return lines
