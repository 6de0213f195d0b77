"""Changes in how many headers a file includes whose boxes have no name."""

from collections.abc import Iterator
from typing import NamedTuple

from differ.compare.comparison import Comparison
from differ.model.graph import File


class NamelessChange(NamedTuple):
    file: str
    change: int  # how many more it has; negative for fewer
    is_exact: bool  # otherwise it is at least that many


def nameless_changes(comparison: Comparison) -> Iterator[NamelessChange]:
    if comparison.collapse:
        return  # every file that left the docs has become nameless
    old, new = comparison.before.graph.files, comparison.after.graph.files
    for path in sorted(path for path, file in new.items() if file.nameless_includes):
        earlier = next(
            filter(None, map(old.get, comparison.names_on(comparison.before, path))), None
        )
        if earlier and (change := _change(earlier, new[path])):
            yield change


def _change(old: File, new: File) -> NamelessChange | None:
    if old.nameless_includes is None or new.nameless_includes is None:
        return None
    (old_least, old_most), (least, most) = old.nameless_includes, new.nameless_includes
    change = max(least - old_most, 0) or min(most - old_least, 0)
    is_exact = old_least == old_most and least == most
    return NamelessChange(new.path, change, is_exact) if change else None
