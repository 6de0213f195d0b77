"""Finds the header to include for a name that is lost."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from differ.cpp.headers import HEADERS
from differ.cpp.library import Dialect
from differ.cpp.names import Declaration, Kind
from differ.cpp.platform import Platform
from differ.cpp.program import Program, condition_for
from differ.cpp.walk import Finder, PlatformHeader, Walk
from differ.model.release import Release
from differ.paths import bare, external, is_external, is_fragment

_WEAK = (Kind.FORWARD, Kind.SPECIALISATION, Kind.USING)


class Cures:
    """Finds the headers that give lost names with the new release, under one set of options.

    `is_advisable` says whether users may be told to include a path.
    """

    def __init__(
        self,
        release: Release,
        platform: Platform,
        dialect: Dialect,
        find: Finder,
        is_advisable: Callable[[str], bool],
    ) -> None:
        self._release = release
        self._platform = platform
        self._dialect = dialect
        self._find = find
        self._is_advisable = is_advisable
        self.names_from = cache(self._names_from)
        self._best = cache(self._search)

    def header_for(self, lost: Sequence[Declaration], formerly: Iterable[str] = ()) -> str | None:
        """Returns the node of a header that gives what these gave, as a walk of it alone shows.

        `formerly` are the headers that gave them with the old release.
        """
        platforms = sorted(filter(is_external, formerly))
        return self._best(tuple(self.successors(lost)), tuple(platforms))

    def successors(self, lost: Sequence[Declaration]) -> list[Declaration]:
        """Returns the new release's and the platform's declarations that take their place."""
        homes, declaring = self._dialect.homes, self._release.declaring
        found = []
        for name in dict.fromkeys(each.name for each in lost):
            own = [each for each in lost if each.name == name]
            kept = [each for each in own if each in homes or each in declaring.get(name, ())]
            if all(each.kind is Kind.FORWARD for each in kept):
                kept = list(declaring.get(name, ())) or kept
            found += [each for each in kept if each.kind not in _WEAK] or kept
        return found if found and found[0].name == lost[0].name else []

    def condition_for(self, lost: Sequence[Declaration]) -> str | None:
        """Returns the `#if` under which a public header has one of them."""
        for each in self.successors(lost):
            for path in filter(self._is_for_users, self._release.files_with(each)):
                header = self._release.header(path)
                if isinstance(header, Program):
                    return condition_for(self._release.index.bits([each]), header.actions)
        return None

    def _search(self, wanted: tuple[Declaration, ...], formerly: tuple[str, ...]) -> str | None:
        """Returns the best header that has all the names, or else one that has the first."""
        index = self._release.index
        names = dict.fromkeys(each.name for each in wanted)
        needs = [index.bits(each for each in wanted if each.name == name) for name in names]
        bits = index.bits(wanted)

        def rank(header: str) -> tuple[int, int]:
            given = self.names_from(header)
            return -(given & bits).bit_count(), given.bit_count()

        for needed in (needs, needs[:1]) if needs else ():
            for group in self._candidates(wanted, formerly):
                if giving := [h for h in group if all(self.names_from(h) & n for n in needed)]:
                    return min(giving, key=rank)
        return None

    def _candidates(
        self, wanted: Sequence[Declaration], formerly: Sequence[str]
    ) -> Iterator[list[str]]:
        """Yields headers, the best first: a name's own, and then those that lead to it."""
        dialect = self._dialect
        homes = [dialect.homes[each] for each in wanted if each in dialect.homes]
        twins = (f"c{home[:-2]}" for home in homes if dialect.is_cpp and home in HEADERS)
        yield [external(twin) for twin in twins if twin in HEADERS]
        yield [external(home) for home in homes]
        includers = self._release.includers
        paths = {path for each in wanted for path in self._release.files_with(each)}
        seen = set(paths)
        while paths:
            yield sorted(filter(self._is_for_users, paths))
            paths = {source for path in paths for source in includers.get(path, ())} - seen
            seen |= paths
        yield list(formerly)

    def _is_for_users(self, path: str) -> bool:
        is_internal = is_fragment(path) or path.startswith("bits/")
        return not is_internal and self._is_advisable(path)

    def _names_from(self, header: str) -> int:
        """Returns what is surely or maybe in sight after that header alone."""
        path = self._release.spelled(bare(header)) if is_external(header) else header
        target = (
            self._release.header(path)
            if path
            else self._release.outside(bare(header), self._dialect)
        )
        if isinstance(target, Program):
            return (
                Walk(self._platform, self._release.index, self._find, self._dialect)
                .run(target)
                .maybe
            )
        return target.names if isinstance(target, PlatformHeader) else 0
