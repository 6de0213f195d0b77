"""Tells `<time.h>` from a project's `net/time.h`, to which Doxygen links it by its name alone."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache

from msgspec.structs import replace

from differ.cpp.headers import is_platform, is_standard
from differ.doxygen.catalog import Catalog, RecordedInclude
from differ.model.graph import Coverage, File, Include, by_target
from differ.model.layout import is_for_includes
from differ.paths import basename, ends_with, external, folder, is_external

_FEWEST_OF_A_PLATFORM = 5
_Lists = Mapping[str, tuple[RecordedInclude, ...]]  # by key


class SearchPath:
    """The folders that a project's own lines show to be searched. `lines` have their includers."""

    def __init__(self, lines: Iterable[tuple[str, Include]]) -> None:
        self._roots: set[str] = set()
        homes: dict[str, set[str]] = {}  # of each of the platform's names
        spelled: set[str] = set()  # the folders that lines name
        for path, line in lines:
            spelling, target = line.spelling or "", line.target
            root = None if is_external(target) else _root(spelling, target)
            spelled.add(basename(folder(spelling)[:-1]))
            if is_platform(external(spelling)):
                homes.setdefault(spelling, set()).update([] if root is None else [root])
            elif root is not None and target not in (path, folder(path) + spelling):
                self._roots.add(root)
        # A project that has most of the platform's headers which it names is that platform.
        roots = Counter(root for some in homes.values() for root in some)
        for root, names in roots.items():
            if names >= _FEWEST_OF_A_PLATFORM and names * 2 > len(homes):
                # A folder such as tr1/ is spelled. One that never is can only be searched.
                self._roots |= {root, *(r for r in roots if basename(r[:-1]) not in spelled)}

    def misses(self, includer: str, spelling: str, target: str) -> bool:
        """Tells whether a line in angle brackets names an outside header, and not its namesake."""
        root = _root(spelling, target) or ""
        is_searched = root in self._roots or (is_for_includes(root) and target != includer)
        return may_be_a_namesake(includer, spelling, target) and not is_searched


def as_compiled(catalog: Catalog, lists: _Lists) -> _Lists:
    """Marks each line that Doxygen took for the project's, and a compiler does not, as foreign."""

    @cache
    def search_path() -> SearchPath:
        # The end of a path shows no folder to be searched.
        placed = (entry for entry in catalog.entries if not entry.ending)
        return SearchPath(
            (entry.path, catalog.include(entry.path, line))
            for entry in placed
            for line in lists.get(entry.key, ())
        )

    @cache
    def is_suspect(spelling: str) -> bool:
        return bool(catalog.resolver.namesakes(spelling)) and is_platform(external(spelling))

    def is_missed(path: str, line: RecordedInclude) -> bool:
        return (
            line.is_bracketed
            and is_suspect(line.spelling)
            and search_path().misses(path, line.spelling, catalog.include(path, line).target)
        )

    marked = dict(lists)
    for entry in catalog.entries:
        lines = lists.get(entry.key, ())
        if missed := {line for line in lines if is_missed(entry.path, line)}:
            marked[entry.key] = tuple(
                line._replace(is_foreign=True) if line in missed else line for line in lines
            )
    return marked


def may_be_a_namesake(includer: str, spelling: str, target: str) -> bool:
    """Tells whether a line fits a file, and has the name of the platform's or of its includer."""
    if is_external(target) or _root(spelling, target) is None:
        return False
    return target == includer or is_platform(external(spelling))


def without_unsure_links(file: File) -> File:
    """Makes an edge to a `net/time.h` only possible, where nothing shows how it is spelled."""

    def is_unsure(line: Include) -> bool:
        name = basename(line.target)
        is_of_c = line.spelling is None and name.endswith(".h") and is_standard(external(name))
        return is_of_c and not is_for_includes(folder(line.target))

    if file.coverage is Coverage.COMPLETE or not (unsure := list(filter(is_unsure, file.includes))):
        return file
    # A listing would have given the edge its spelling, if the file had such a line.
    possible = by_target([*file.possible, *([] if file.has_listing else unsure)])
    includes = tuple(line for line in file.includes if line not in unsure)
    return replace(file, coverage=Coverage.PARTIAL, includes=includes, possible=possible)


def _root(spelling: str, target: str) -> str | None:
    return target.removesuffix(spelling) if ends_with(target, spelling) else None
