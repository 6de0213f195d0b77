"""From the `#include` lines of a text to what a `File` holds of them."""

from collections.abc import Iterable

from msgspec.structs import replace

from differ.cpp.conditions import any_of
from differ.model.graph import Include
from differ.paths import folder, is_external


def one_for_each_target(lines: Iterable[Include]) -> dict[str, Include]:
    """Returns, for each target, the surest line under the condition that any line is active."""
    first: dict[str, Include] = {}
    repeated: dict[str, list[Include]] = {}
    for line in lines:
        if first.setdefault(line.target, line) is not line:
            repeated.setdefault(line.target, [first[line.target]]).append(line)
    for target, alike in repeated.items():
        surest = min(alike, key=lambda line: line.when is not None)
        first[target] = replace(surest, when=any_of(line.when for line in alike))
    return first


def unusual_delimiters(
    path: str, quoted: Iterable[Include], bracketed: Iterable[Include]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Returns `File.quoted` and `File.bracketed`, from a file's lines of each form."""
    here = folder(path)
    outside = {line.spelling or "" for line in quoted if is_external(line.target)}
    beside = {i.spelling or "" for i in bracketed if here and i.target == f"{here}{i.spelling}"}
    return tuple(sorted(outside)), tuple(sorted(beside))
