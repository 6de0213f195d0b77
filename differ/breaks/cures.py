"""Finds the header to include for a name that is lost."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property

from differ.breaks.compiler import Compiler
from differ.breaks.program import Program, condition_of
from differ.breaks.release import Release
from differ.breaks.walk import Finder, PlatformHeader, Walk
from differ.model.names import Declaration, Kind
from differ.model.nodes import bare, external, is_external
from differ.model.paths import extension
from differ.model.standard import HEADERS

_FRAGMENTS = frozenset("inc inl def tcc ipp tpp txx icc".split())  # a header includes these
_WEAK = (Kind.FORWARD, Kind.SPECIALISATION, Kind.USING)


class Cures:
    """`is_advisable` says whether users may be told to include a path."""

    def __init__(
        self,
        release: Release,
        compiler: Compiler,
        find: Finder,
        is_advisable: Callable[[str], bool],
    ) -> None:
        self._release = release
        self._compiler = compiler
        self._find = find
        self._is_advisable = is_advisable
        self.names_from = cache(self._names_from)
        self._best = cache(self._search)

    def header_for(self, lost: Sequence[Declaration]) -> str | None:
        """Returns the node of a header that gives what these gave, as a walk of it alone shows."""
        return self._best(tuple(self.successors(lost)))

    def successors(self, lost: Sequence[Declaration]) -> list[Declaration]:
        """Returns the new release's and the platform's declarations that take their place."""
        homes = self._compiler.dialect.homes
        found = [d for d in lost if d in homes or d in self._release.declaring.get(d.name, ())]
        if all(each.kind in _WEAK for each in found) and lost[0].kind is not Kind.SPECIALISATION:
            namesakes = [d for each in lost for d in self._release.declaring.get(each.name, ())]
            found = namesakes or found
        return [each for each in found if each.kind not in _WEAK] or found

    def condition_for(self, lost: Sequence[Declaration]) -> str | None:
        """Returns the `#if` under which a public header has one of them."""
        for each in self.successors(lost):
            for path in filter(
                self._is_for_users, self._release.declaring.get(each.name, {}).get(each, ())
            ):
                header = self._release.header(path)
                if isinstance(header, Program):
                    return condition_of(self._release.index.bits([each]), header.actions)
        return None

    def _search(self, wanted: tuple[Declaration, ...]) -> str | None:
        bits = self._release.index.bits(wanted)
        for group in self._candidates(wanted):
            giving = [(h, names) for h in group if (names := self.names_from(h)) & bits]
            if giving:
                return min(giving, key=lambda p: (-(p[1] & bits).bit_count(), p[1].bit_count()))[0]
        return None

    def _candidates(self, wanted: Sequence[Declaration]) -> Iterator[list[str]]:
        """Yields headers, the best first: a name's own, and then those that lead to it."""
        dialect = self._compiler.dialect
        homes = [dialect.homes[each] for each in wanted if each in dialect.homes]
        twins = (f"c{home[:-2]}" for home in homes if dialect.is_cpp and home in HEADERS)
        yield [external(twin) for twin in twins if twin in HEADERS]
        yield [external(home) for home in homes]
        declaring = self._release.declaring
        paths = {path for d in wanted for path in declaring.get(d.name, {}).get(d, ())}
        seen = set(paths)
        while paths:
            yield sorted(filter(self._is_for_users, paths))
            paths = {source for path in paths for source in self._includers.get(path, ())} - seen
            seen |= paths

    def _is_for_users(self, path: str) -> bool:
        is_internal = extension(path) in _FRAGMENTS or path.startswith("bits/")
        return not is_internal and self._is_advisable(path)

    def _names_from(self, header: str) -> int:
        """Returns what is surely or maybe in sight after that header alone."""
        path = self._release.spelled(bare(header)) if is_external(header) else header
        target = (
            self._release.header(path)
            if path
            else self._release.outside(bare(header), self._compiler.dialect)
        )
        if isinstance(target, Program):
            return Walk(self._compiler, self._find).run(target).maybe
        return target.names if isinstance(target, PlatformHeader) else 0

    @cached_property
    def _includers(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path, file in self._release.graph.files.items():
            for line in file.lines:
                found.setdefault(line.target, []).append(path)
        return found
