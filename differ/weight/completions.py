"""Finds the headers that complete another's code, although no includer names anything of theirs."""

from collections.abc import Iterator, Mapping

from differ.cpp.names import Kind, short_name
from differ.cpp.scan.keywords import BUILT_IN_TYPES, CPP_TYPES
from differ.cpp.types import GENERIC
from differ.paths import is_header
from differ.weight.closures import Closures
from differ.weight.contents import Content
from differ.weight.effects import Effect


def completions(
    closures: Closures, contents: Mapping[str, Content]
) -> Iterator[tuple[str, Effect]]:
    """Yields each with an overload that a template may call, or the body of another's function."""
    headers = {path: own for path, own in contents.items() if is_header(path)}
    callers: dict[str, list[str]] = {}
    for path, content in headers.items():
        for name in content.late_calls - content.inner:
            callers.setdefault(name, []).append(path)
    only_declared = {
        each
        for content in headers.values()
        for each in content.declarations
        if each.kind is Kind.FUNCTION and short_name(each.name) not in content.defined
    }
    for path, content in headers.items():
        bit = closures.bit[path]
        own = {short_name(each.name) for each in content.declarations if each.kind is Kind.TYPE}
        for each in (each for each in content.declarations if each.kind is Kind.FUNCTION):
            name = short_name(each.name)
            if name in content.defined and each in only_declared:
                yield path, Effect.DEFINITION
            elif own.isdisjoint(taken := {p.name for p in each.parameters}) and _has_a_class(taken):
                others = (closures.company[p] & ~closures.maybe[p] for p in callers.get(name, ()))
                if any(bit & later for later in others):
                    yield path, Effect.OPERATOR


def _has_a_class(types: set[str]) -> bool:
    """Only the class of an argument leads a template to a function that is declared after it."""
    return bool(types - BUILT_IN_TYPES - CPP_TYPES - {GENERIC, ""})
