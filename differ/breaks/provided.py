"""Works out, for a maintainer, the names that each public header stops providing."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from differ.analysis.interface import Interface
from differ.analysis.notes import HeaderLoss, LostName, LostNames
from differ.analysis.standalone import Standalone
from differ.breaks.upgrade import Toolchain, Upgrade
from differ.cpp.names import Declaration, Kind, short_name
from differ.cpp.options import Options
from differ.cpp.platform import Platform
from differ.cpp.program import Program
from differ.cpp.summaries import Numbering, Read, Summaries, Summary
from differ.cpp.walk import PlatformHeader, Target
from differ.paths import Edge

_NOT_FOR_USERS = re.compile(r"^_|(?:^|::)(?:_[_A-Z]|(?:details?|internal|impl)::)")
_NO_NAMES = (Kind.FRIEND, Kind.NAMESPACE, Kind.USING, Kind.SPECIALISATION)


def lost_names(
    interface: Interface,
    platforms: Sequence[Platform] = (),
    progress: Callable[[str, int, int], None] | None = None,
) -> LostNames:
    """Includes each public header alone, with each release, on each platform or the usual one."""
    upgrade = Upgrade(interface)
    kept = upgrade.old.names.keys() & upgrade.new.names
    paths = sorted(
        filter(
            interface.is_advisable,
            kept if interface.is_standard else kept & upgrade.releases.touched(),
        )
    )
    names: dict[str, set[LostName]] = {}
    unread: dict[str, set[str]] = {}
    is_harmless: dict[Edge, bool] = {}
    chosen: Sequence[Platform | None] = platforms or [None]
    for platform in chosen:
        is_cpp = not upgrade.new.is_c or bool(platform and "__cplusplus" in platform.macros)
        headers = _Headers(upgrade, upgrade.toolchain(Options(), is_cpp, platform))
        for done, path in enumerate(paths):
            if progress:
                progress("Comparing names", done, len(paths))
            old, new = headers.summaries(path)
            lost = headers.lost(old, new)
            names.setdefault(path, set()).update(map(headers.described, lost.items()))
            unread.setdefault(path, set()).update(h.node for h in new.unread if h.is_foreign)
            for edge, verdict in headers.removed_edges(old, new, lost):
                is_harmless[edge] = verdict and is_harmless.get(edge, True)
    losses = [
        HeaderLoss(path, sorted(own, key=lambda each: each.name), sorted(unread[path]))
        for path, own in names.items()
        if own
    ]
    found = LostNames(
        losses,
        sorted(filter(is_harmless.get, is_harmless)),
        upgrade.assumed,
        declared=upgrade.new.declaring.keys(),
    )
    if interface.is_standard or not (upgrade.old.has_needs and upgrade.new.has_needs):
        return found
    return _with_failures(
        found, [Standalone(interface, upgrade.releases, upgrade.faults, p) for p in chosen]
    )


def _with_failures(found: LostNames, judges: Sequence[Standalone]) -> LostNames:
    """Adds the headers that no longer compile alone, or only with a later standard."""
    failures = {f.header: f for each in judges for f in each.failures() if not f.is_new}
    standards = dict(pair for each in judges for pair in each.raised_standards())
    standards |= {path: each.standard for path, each in failures.items() if each.standard}
    sure = [
        each._replace(flaws=flaws)
        for _, each in sorted(failures.items())
        if not each.standard
        and (flaws := [f for f in each.flaws if f.is_sure or each.is_meant_as_a_part])
    ]
    parts = {path for each in judges for path in each.parts()}
    return found._replace(failures=sure, standards=sorted(standards.items()), parts=parts)


class _Headers:
    def __init__(self, upgrade: Upgrade, toolchain: Toolchain) -> None:
        self._upgrade = upgrade
        self._index = upgrade.index
        self._numbering = numbering = Numbering()
        self._old = Summaries(
            toolchain.old_platform, upgrade.index, toolchain.old, numbering=numbering
        )
        self._new = Summaries(toolchain.platform, upgrade.index, toolchain.new, numbering=numbering)
        self._old_summary = cache(self._old.of)
        # Doxygen's index lacks forward declarations and the like, which only a listing shows.
        files = upgrade.old.names.items()
        self._from_index = numbering.bits(Read(path) for path, own in files if own.from_index)
        self._cure = cache(upgrade.cures(toolchain, toolchain.platform.dialect).header_for)

    def summaries(self, path: str) -> tuple[Summary, Summary]:
        old, new = self._upgrade.old.header(path), self._upgrade.new.header(path)
        assert isinstance(old, Program) and isinstance(new, Program)
        return self._old.of(old), self._new.of(new)

    def lost(self, old: Summary, new: Summary) -> dict[tuple[str, bool], list[Declaration]]:
        """Returns the lost declarations by name, and by whether a forward declaration is left."""
        after = new.maybe
        found: dict[tuple[str, bool], list[Declaration]] = {}
        for each in self._index.declarations(old.sure & ~after):
            if each.kind in _NO_NAMES or _NOT_FOR_USERS.search(each.name) or self._is_guard(each):
                continue
            left = self._index.named(each.name, after)
            left += self._index.named(short_name(each.name), after & self._index.macros)
            kinds = {other.kind for other in left if other.kind is not Kind.SPECIALISATION}
            if each.kind is Kind.FUNCTION:
                kinds -= {Kind.TYPE, Kind.FORWARD}  # in C, a struct may have its name
            if not kinds or (each.kind is Kind.TYPE and kinds == {Kind.FORWARD}):
                found.setdefault((each.name, bool(kinds)), []).append(each)
        return found

    def _is_guard(self, declaration: Declaration) -> bool:
        old = self._upgrade.old
        headers = map(old.header, old.files_with(declaration))
        return any(isinstance(h, Program) and h.guard == declaration.name for h in headers)

    def described(self, lost: tuple[tuple[str, bool], list[Declaration]]) -> LostName:
        (name, is_declared), declarations = lost
        header = self._cure(tuple(declarations))
        return LostName(
            name,
            header and (self._upgrade.interface.spelling(header) or header),
            is_declared,
        )

    def removed_edges(
        self, old: Summary, new: Summary, lost: dict[tuple[str, bool], list[Declaration]]
    ) -> Iterator[tuple[Edge, bool]]:
        """Yields each include that went from a file still read, and whether that is harmless."""
        # An overload or a specialisation that is lost leaves its name, and still does harm.
        harmful = (
            each
            for each in self._index.declarations(old.sure & ~new.maybe)
            if each.kind in (Kind.FUNCTION, Kind.SPECIALISATION, Kind.USING)
            and not _NOT_FOR_USERS.search(each.name)
        )
        bits = self._index.bits([*harmful, *(each for own in lost.values() for each in own)])
        for edge in self._numbering.items(old.met & ~new.met):
            if isinstance(edge, Edge) and self._numbering.is_among(Read(edge.source), new.met):
                yield edge, self._is_harmless(old.targets[edge.target], bits, new)

    def _is_harmless(self, target: Target, lost: int, after: Summary) -> bool:
        is_met = partial(self._numbering.is_among, bits=after.met)
        if isinstance(target, PlatformHeader):
            return not target.names & lost
        if not isinstance(target, Program):
            return is_met(target.node)
        brought = self._old_summary(target)
        is_known = all(is_met(header.node) for header in brought.unread)
        return is_known and not brought.met & self._from_index and not brought.maybe & lost
