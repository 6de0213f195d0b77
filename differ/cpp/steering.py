"""Keeps, of a project's directives, only those on which some `#include` depends."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from functools import cache

from differ.cpp.directives import SETTINGS, Branch, Directive, branches_of
from differ.cpp.expressions import macro_name, names_in
from differ.cpp.headers import limits
from differ.cpp.macros import Macro, expanded_tokens
from differ.paths import is_external

_DirectivesOf = Callable[[str], Sequence[Directive]]


class Steering:
    """`conditions` has those of each file's includes."""

    def __init__(
        self,
        steps: Mapping[str, Sequence[object]],
        conditions: Mapping[str, Set[str]],
        directives_of: _DirectivesOf,
    ) -> None:
        self._directives_of = directives_of
        definers = definers_in(steps) if conditions else {}
        inputs = with_their_inputs(set().union(*conditions.values()), definers, directives_of)
        self._macros = macros = inputs & (
            definers.keys() | limits().macros.keys() if inputs else set()
        )
        tested = {path: set().union(*map(names_in, texts)) for path, texts in conditions.items()}
        self._paths = {path for path, names in tested.items() if not macros.isdisjoint(names)}
        self._paths.update(path for macro in macros for path in definers.get(macro, ()))

    def of(self, path: str) -> tuple[Directive, ...]:
        """Returns a file's directives, if it defines or tests a macro that matters."""
        return _pruned(self._directives_of(path), self._macros) if path in self._paths else ()


def definers_in(steps: Mapping[str, Sequence[object]]) -> dict[str, set[str]]:
    """Returns the files that set each macro."""
    definers: dict[str, set[str]] = {}
    for path, own in steps.items():
        for step in own:
            if isinstance(step, Directive) and step.name in SETTINGS:
                definers.setdefault(macro_name(step.text), set()).add(path)
    return definers


def with_their_inputs(
    tests: Iterable[str],
    definers: Mapping[str, Set[str]],
    directives_of: _DirectivesOf,
    depth: int = sys.maxsize,
) -> set[str]:
    """Returns the macros of some tests, and those that they rest on, to that depth."""

    @cache
    def settings_of(path: str) -> dict[str, list[tuple[str, Branch | None]]]:
        directives = directives_of(path)
        settings: dict[str, list[tuple[str, Branch | None]]] = {}
        for directive, branch in zip(directives, branches_of(directives), strict=True):
            if macro := directive.macro:
                settings.setdefault(macro, []).append((directive.text, branch))
        return settings

    @cache
    def called(name: str) -> Macro | None:
        texts = (
            text for path in sorted(definers.get(name, ())) for text, _ in settings_of(path)[name]
        )
        return next((macro for macro in map(Macro, texts) if macro.takes_arguments), None)

    @cache
    def names_of(text: str) -> frozenset[str]:
        """A call may paste a name, as `HAS(ZLIB)` does `HAS_ZLIB`."""
        names = names_in(text)
        if "(" in text and any(map(called, names)):
            names |= names_in(" ".join(expanded_tokens(text, called) or ()))
        return names

    macros = set().union(*map(names_of, tests))
    pending = set(macros)
    read: set[Branch] = set()
    while pending and (depth := depth - 1) >= 0:
        names: set[str] = set()
        for macro in pending:
            for text, branch in (s for p in definers.get(macro, ()) for s in settings_of(p)[macro]):
                names |= names_in(text) if Macro(text).takes_arguments else names_of(text)
                while branch and branch not in read:
                    read.add(branch)
                    names |= names_of(branch.test or "")
                    branch = branch.above
        pending = names - macros
        macros |= names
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
