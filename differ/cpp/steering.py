"""Keeps, of a project's directives, only those on which some `#include` depends."""

from collections.abc import Callable, Mapping, Sequence, Set
from functools import cache

from differ.cpp.directives import Branch, Directive, branches_of
from differ.cpp.expressions import names_in
from differ.cpp.headers import limits
from differ.paths import is_external

_DirectivesOf = Callable[[str], Sequence[Directive]]


def steering_directives(
    steps: Mapping[str, Sequence[object]],
    conditions: Mapping[str, Set[str]],
    directives_of: _DirectivesOf,
) -> dict[str, tuple[Directive, ...]]:
    """Returns the directives of each file that defines, or tests, a macro that matters.

    `conditions` has those of each file's includes.
    """
    tested = {path: set().union(*map(names_in, texts)) for path, texts in conditions.items()}
    wanted = set().union(*tested.values())
    if not wanted:
        return {}
    definers: dict[str, set[str]] = {}
    for path, own in steps.items():
        for step in own:
            if isinstance(step, Directive) and (macro := step.macro):
                definers.setdefault(macro, set()).add(path)
    macros = _with_their_inputs(wanted, definers, directives_of)
    paths = {path for path, names in tested.items() if not macros.isdisjoint(names)}
    paths.update(path for macro in macros for path in definers.get(macro, ()))
    return {path: _pruned(directives_of(path), macros) for path in paths}


def _with_their_inputs(
    wanted: Set[str], definers: Mapping[str, Set[str]], directives_of: _DirectivesOf
) -> set[str]:
    """Returns the wanted macros, and those that they rest on, whose definitions are known."""

    @cache
    def settings_of(path: str) -> dict[str, list[tuple[str, Branch | None]]]:
        directives = directives_of(path)
        settings: dict[str, list[tuple[str, Branch | None]]] = {}
        for directive, branch in zip(directives, branches_of(directives), strict=True):
            if macro := directive.macro:
                settings.setdefault(macro, []).append((directive.text, branch))
        return settings

    known = definers.keys() | limits().macros.keys()
    macros = set(wanted & known)
    pending = list(macros)
    read: set[Branch] = set()
    while pending:
        macro = pending.pop()
        for text, branch in (s for p in definers.get(macro, ()) for s in settings_of(p)[macro]):
            names = set(names_in(text))
            while branch and branch not in read:
                read.add(branch)
                names |= names_in(branch.test or "")
                branch = branch.above
            pending += (names & known) - macros
            macros |= names & known
    return macros


def _pruned(directives: Sequence[Directive], macros: Set[str]) -> tuple[Directive, ...]:
    branches = branches_of(directives)
    has_limits = not macros.isdisjoint(limits().macros)

    @cache
    def is_guard(branch: Branch) -> bool:
        return branch.test == "1" and not branch.earlier and directives[branch.end].name == "endif"

    def matters(directive: Directive, branch: Branch | None) -> bool:
        if directive.name != "include":
            return directive.macro in macros
        is_conditional = branch is not None and not all(map(is_guard, branch.outwards()))
        has_macros = has_limits and directive.text in limits().directives
        return is_conditional or has_macros or not is_external(directive.text)

    kept: set[int] = set()  # positions
    ends = {branch.first: branch.end for branch in branches if branch}
    for position, (directive, branch) in enumerate(zip(directives, branches, strict=True)):
        if matters(directive, branch):
            kept.add(position)
            while branch and branch.start not in kept:
                kept |= set() if is_guard(branch) else {branch.start, ends[branch.first]}
                branch = branch.above
    return tuple(directives[position] for position in sorted(kept))
