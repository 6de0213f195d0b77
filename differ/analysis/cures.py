"""Finds the header to include for a name that is lost."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import product
from typing import NamedTuple

from differ.analysis.faults import Fault, Faults
from differ.cpp.headers import HEADERS
from differ.cpp.library import Dialect
from differ.cpp.names import Declaration, Kind
from differ.cpp.platform import Platform
from differ.cpp.program import Program, condition_for
from differ.cpp.summaries import Summaries
from differ.cpp.walk import Finder, PlatformHeader
from differ.model.release import Release
from differ.paths import bare, external, is_external, is_fragment

_WEAK = (Kind.FORWARD, Kind.FRIEND, Kind.SPECIALISATION, Kind.USING)


class _Alone(NamedTuple):
    """What comes of including one header and nothing else."""

    names: int  # that are surely or maybe in sight
    faults: Sequence[Fault] = ()
    met: int = 0
    foreign: int = 0  # how many headers of third parties it needs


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
        faults: Faults,
    ) -> None:
        self._release = release
        self._dialect = dialect
        self._summaries = Summaries(platform, release.index, find, dialect, faults.is_sound)
        self._is_advisable = is_advisable
        self._faults = faults
        self._alone = cache(self._include_alone)
        self._ranked = cache(self._rank)
        self._successors = cache(self.successors)

    def header_for(
        self,
        lost: Sequence[Declaration],
        formerly: Iterable[str] = (),
        is_enough: Callable[[int], bool] = bool,
        in_sight: int = 0,
    ) -> str | None:
        """Returns the node of the best header that compiles, and gives what these gave.

        `formerly` are the headers that gave them with the old release. `is_enough` judges the use
        again, with a header's names too. Where no header compiles alone, one may after `in_sight`.
        """
        wanted = tuple(self._successors(tuple(lost)))
        names = tuple(dict.fromkeys(each.name for each in wanted))
        groups = partial(self._candidates, wanted, sorted(filter(is_external, formerly)))
        tries = product((0, in_sight), (names, names[:1])) if names else ()
        for before, needed in dict.fromkeys(tries):
            for header in (
                h for group in groups() for h in self._ranked(wanted, needed, tuple(group))
            ):
                if self._compiles(header, before) and is_enough(self._alone(header).names):
                    return header
        return None

    def _compiles(self, header: str, before: int) -> bool:
        is_cpp = self._dialect.is_cpp
        return all(
            fault.lacking
            and self._faults.is_served(fault.lacking, fault.mark.maybe | before, is_cpp)
            for fault in self._alone(header).faults
        )

    def umbrella_of(self, path: str) -> str | None:
        """Returns the nearest header for users through which that one compiles."""
        numbering = self._summaries.numbering
        for group in self._around({path}):
            whole = [
                (sum(isinstance(each, str) for each in numbering.items(alone.met)), header)
                for header, alone in zip(group, map(self._alone, group), strict=True)
                if header != path and numbering.is_among(path, alone.met) and not alone.faults
            ]
            if whole:
                return min(whole)[1]
        return None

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

    def _rank(
        self, wanted: tuple[Declaration, ...], names: tuple[str, ...], group: tuple[str, ...]
    ) -> list[str]:
        """Returns the headers of a group that have all those names, the best first."""
        index = self._release.index
        needs = [index.bits(each for each in wanted if each.name == name) for name in names]
        bits = index.bits(wanted)

        def rank(header: str) -> tuple[int, int, int]:
            alone = self._alone(header)
            return alone.foreign, -(alone.names & bits).bit_count(), alone.names.bit_count()

        return sorted((h for h in group if all(self._alone(h).names & n for n in needs)), key=rank)

    def _candidates(
        self, wanted: Sequence[Declaration], formerly: Sequence[str]
    ) -> Iterator[list[str]]:
        """Yields headers, the best first: a name's own, and then those that lead to it."""
        dialect = self._dialect
        homes = [dialect.homes[each] for each in wanted if each in dialect.homes]
        # What C++ has from C, as `std::size_t`, is looked for under the name of C's header.
        named = partial(self._release.index.named, bits=self._release.index.everything)
        of_c = (
            d for e in wanted if e.kind is Kind.ALIAS for d in named(e.name.removeprefix("std::"))
        )
        looked_for = dict.fromkeys([*homes, *filter(None, map(dialect.homes.get, of_c))])
        twins = (f"c{home[:-2]}" for home in looked_for if dialect.is_cpp and home.endswith(".h"))
        yield [external(twin) for twin in twins if twin in HEADERS]
        yield [external(home) for home in homes]
        yield from self._around({path for d in wanted for path in self._release.files_with(d)})
        yield list(formerly)
        # A name's home may be of a later standard, as <stdatomic.h> is for <atomic>'s macros.
        yield sorted(external(each) for each in HEADERS if homes and dialect.has_header(each))

    def _around(self, paths: set[str]) -> Iterator[list[str]]:
        """Yields those headers, then their includers, and so on."""
        includers = self._release.includers
        seen = set(paths)
        while paths:
            yield sorted(filter(self._is_for_users, paths))
            paths = {source for path in paths for source in includers.get(path, ())} - seen
            seen |= paths

    def _is_for_users(self, path: str) -> bool:
        is_internal = is_fragment(path) or path.startswith("bits/")
        return not is_internal and self._is_advisable(path)

    def _include_alone(self, header: str) -> _Alone:
        release = self._release
        path = release.spelled(bare(header)) if is_external(header) else header
        target = release.header(path) if path else release.outside(bare(header), self._dialect)
        if not isinstance(target, Program):
            return _Alone(target.names if isinstance(target, PlatformHeader) else 0)
        if summary := self._summaries.if_sound(target):
            return _Alone(summary.maybe, (), summary.met, sum(h.is_foreign for h in summary.unread))
        walk = self._summaries.walk(target)
        faults = (
            f for f in self._faults.of(walk) if f.is_sure(walk) or (f.message and f.mark.is_sure)
        )
        met = self._summaries.numbering.bits(walk.targets)
        foreign = {header for header, _ in walk.unread if header.is_foreign}
        return _Alone(walk.maybe, list(faults), met, len(foreign))
