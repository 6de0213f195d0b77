"""Whether each public header still compiles when it is included alone."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from differ.analysis.cures import Cures
from differ.analysis.faults import Fault, Faults
from differ.analysis.interface import Interface
from differ.analysis.releases import Releases
from differ.cpp.directives import ERROR, Directive
from differ.cpp.names import Kind
from differ.cpp.options import Options
from differ.cpp.platform import Platform, platform_for
from differ.cpp.program import Program
from differ.cpp.summaries import Summaries
from differ.cpp.walk import Walk
from differ.model.release import Release
from differ.paths import is_external

_EARLIER = {True: ("gnu++11", "gnu++14"), False: ()}  # by whether it is C++
_USUAL_AND_LATER = {True: ("gnu++17", "gnu++20", "gnu++23"), False: ("gnu17", "gnu23")}
_EVERY_FEATURE = (Directive("define", "_GNU_SOURCE 1"),)  # comes with the last standard of C


class Flaw(NamedTuple):
    """A line of a header that lacks a name, or that is an `#error`."""

    file: str
    line: int
    symbol: str
    error: str
    is_sure: bool
    add: str | None = None  # the node of a header that has the name


class Failure(NamedTuple):
    """A public header that fails alone, and did not before."""

    header: str
    flaws: list[Flaw]
    is_new: bool  # the old release lacks it
    standard: str | None  # a later one, in which it compiles
    umbrella: str | None  # a header through which it compiles

    @property
    def is_meant_as_a_part(self) -> bool:
        """Whether it says itself that it is to be reached only through another."""
        return self.umbrella is not None and any(flaw.error for flaw in self.flaws)


class Standalone:
    """Includes headers alone, on a declared platform or else on the usual one.

    Its cures are for users, unless they are for the `maintainer`, who may include any header.
    """

    def __init__(
        self,
        interface: Interface,
        releases: Releases,
        faults: Faults,
        declared: Platform | None,
        maintainer: bool = False,
    ) -> None:
        self._may_cure = (lambda _: True) if maintainer else interface.is_advisable
        self._interface = interface
        self._old, self._new = releases
        self._touched = sorted(
            filter(interface.is_advisable, releases.touched() & self._new.names.keys())
        )
        self._faults = faults
        self._declared = declared
        is_set = bool(declared and "__cplusplus" in declared.macros)
        self._is_cpp = is_set or not self._new.is_c
        self._standards: Sequence[str | None] = [None] if is_set else _USUAL_AND_LATER[self._is_cpp]
        self._earlier = () if is_set else _EARLIER[self._is_cpp]
        self._platform = cache(self._platform_for)
        self._summaries = cache(self._summaries_for)
        self._cures = cache(self._cures_for)
        self._walked = cache(self._walk)

    def failures(self) -> Iterator[Failure]:
        for path in self._touched:
            if failure := self._failure(path):
                yield failure

    def raised_standards(self) -> Iterator[tuple[str, str]]:
        """Yields each header that no longer compiles as C++11 or 14, with the first that does."""
        for path in filter(self._old.names.__contains__, self._touched if self._earlier else ()):
            fails = partial(self._fails, self._new, path)
            ladder = [*self._earlier, self._standards[0]]
            first = next((n for n, each in enumerate(ladder) if not fails(each)), 0)
            if first and not self._fails(self._old, path, ladder[first - 1]):
                yield path, ladder[first] or ""

    def parts(self) -> Iterator[str]:
        """Yields the headers that stop with an `#error`, unless another one includes them."""
        usual = self._standards[0]
        for path, names in self._new.names.items():
            has_error = self._interface.is_advisable(path) and any(
                s.name == ERROR for s in names.steps
            )
            flaws = self._walked(self._new, path, usual)[1] if has_error else []
            cures = self._cures(usual, self._interface.is_advisable)
            if any(flaw.error for flaw in flaws) and cures.umbrella_of(path):
                yield path

    def _failure(self, path: str) -> Failure | None:
        is_new = path not in self._old.names
        for position, standard in enumerate(self._standards):
            faults, flaws = self._walked(self._new, path, standard)
            if not flaws:
                return None
            if is_new or not self._fails(self._old, path, standard):
                later = self._standards[position + 1 :]
                needed = next((s for s in later if not self._walked(self._new, path, s)[1]), None)
                if is_new and needed:
                    return None
                had = () if is_new else self._walked(self._old, path, standard)[1]
                known = {(f.symbol, f.error) for f in had}
                cured = [
                    self._with_cure(fault, flaw, standard)
                    for fault, flaw in zip(faults, flaws, strict=True)
                    if (flaw.symbol, flaw.error) not in known
                ]
                for_users = self._cures(standard, self._interface.is_advisable)
                umbrella = for_users.umbrella_of(path) if cured else None
                return Failure(path, cured, is_new, needed, umbrella) if cured else None
        return None

    def _fails(self, release: Release, path: str, standard: str | None) -> bool:
        return any(fault.mark.is_sure for fault in self._walked(release, path, standard)[0])

    def _walk(
        self, release: Release, path: str, standard: str | None
    ) -> tuple[list[Fault], list[Flaw]]:
        header = release.header(path)
        assert isinstance(header, Program)
        summaries = self._summaries(release, standard)
        if summaries.if_sound(header):
            return [], []
        walk = summaries.walk(header)
        faults = self._faults.of(walk)
        return faults, [
            Flaw(f.program.node, f.line, f.symbol, f.message, self._is_sure(f, walk))
            for f in faults
        ]

    def _is_sure(self, fault: Fault, walk: Walk) -> bool:
        """Only an unread file of the project could have one of the project's own declarations."""
        unread = fault.unread(walk)
        wanted = fault.lacking.wanted if fault.lacking else []
        homes = walk.dialect.homes
        if wanted and all(each.kind is not Kind.MACRO and each not in homes for each in wanted):
            unread = [
                n for n in unread if not is_external(n) or self._interface.externals.is_unread(n)
            ]
        return fault.mark.is_sure and not unread

    def _with_cure(self, fault: Fault, flaw: Flaw, standard: str | None) -> Flaw:
        if (lacking := fault.lacking) is None:
            return flaw
        serves = partial(self._faults.is_served, lacking, is_cpp=self._is_cpp)
        header = self._cures(standard, self._may_cure).header_for(
            lacking.wanted, (), lambda names: serves(fault.mark.maybe | names)
        )
        return flaw if header == flaw.file else flaw._replace(add=header)  # as in a cycle

    def _platform_for(self, release: Release, standard: str | None) -> Platform:
        options = Options(standard=standard, macros=_EVERY_FEATURE * (standard == "gnu23"))
        return platform_for(release.with_own_compiler(options), self._is_cpp, self._declared)

    def _summaries_for(self, release: Release, standard: str | None) -> Summaries:
        platform = self._platform(release, standard)
        return Summaries(platform, release.index, release.find, is_sound=self._faults.is_sound)

    def _cures_for(self, standard: str | None, is_advisable: Callable[[str], bool]) -> Cures:
        platform = self._platform(self._new, standard)
        return Cures(
            self._new, platform, platform.dialect, self._new.find, is_advisable, self._faults
        )
