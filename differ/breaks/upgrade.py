"""Two releases of a library, ready to be walked with any flags."""

import os
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from differ.analysis.cures import Cures
from differ.analysis.faults import Faults
from differ.analysis.interface import Interface
from differ.analysis.releases import releases_of
from differ.breaks.borrowed import Borrowed
from differ.breaks.search import Copies, Disk, HeaderSearch
from differ.breaks.sources import Sources
from differ.cpp.headers import is_platform
from differ.cpp.index import NameIndex
from differ.cpp.library import Dialect, library
from differ.cpp.names import Kind, declarations_in
from differ.cpp.options import Options
from differ.cpp.platform import Platform, platform_for
from differ.cpp.program import Line, Program
from differ.cpp.search import Resolver, plain
from differ.cpp.walk import Walk, Walks
from differ.model.graph import Graph
from differ.paths import bare, differing_folders, external, folder, is_external

_EVERYWHERE = (
    Kind.NAMESPACE,
    Kind.FORWARD,
    Kind.USING,
    Kind.MACRO,
    Kind.FRIEND,
)  # so they mark no heir


class Toolchain(NamedTuple):
    """Both releases, under one set of options."""

    platform: Platform
    name_index: NameIndex
    old: HeaderSearch
    new: HeaderSearch
    old_platform: Platform  # another, where the upgrade is the compiler's

    def walk(self, search: HeaderSearch, *programs: Program) -> Walk:
        platform = self.old_platform if search is self.old else self.platform
        return Walk(platform, self.name_index, search).run(*programs)

    def walks(self, unit: Program, forced: Sequence[str] = ()) -> Walks:
        start = [Program(unit.node, True, [Line(f'"{h}"') for h in forced])] if forced else []
        return Walks(self.walk(self.old, *start, unit), self.walk(self.new, *start, unit))


class Upgrade:
    """Both releases and the user's files, which all units of a prediction share.

    `nearby` are the user's files, among which a header is looked for if no folder has it.
    `system` is the library of the compiler to assume.
    """

    def __init__(
        self, interface: Interface, nearby: Sequence[str] = (), system: Graph | None = None
    ) -> None:
        self.interface = interface
        self.old, self.new = self.releases = releases_of(interface, system)
        self.index = self.new.index
        self._system = self.new.system
        self.faults = Faults(self.index)
        self.sources = Sources(self.index)
        self.copies = Copies([self.old, self.new])
        self.borrowed = Borrowed(self.index, self.sources, interface.externals)
        self._resolver = Resolver(map(plain, nearby), os.path.isfile)
        self._searches = cache(self._searches_with)
        self._platform = cache(platform_for)
        self.cures = cache(self._cures)

    def toolchain(self, options: Options, is_cpp: bool, declared: Platform | None) -> Toolchain:
        folders = Options(options.folders, options.quoted_folders, options.system_folders)
        others = replace(options, folders=(), quoted_folders=(), system_folders=(), forced=())
        releases = self._system or self.old, self._system or self.new
        if is_cpp and len({each.compiler_options.standard for each in releases}) > 1:
            others = replace(others, standard=None)  # the upgrade is that of the standard
        old, new = (
            self._platform(each.with_own_compiler(others), is_cpp, declared) for each in releases
        )
        return Toolchain(new, self.index, *self._searches(folders), old)

    @property
    def assumed(self) -> str:
        """Whose standard headers the verdicts rest on."""
        of_cpp, of_c = library().source.split(" and ")
        if self._system:
            made = self._system.graph.provenance
            of_cpp = f"{made.compiler}'s {made.project}"
        return f"{'the two releases' if self.new.is_cpp_library else of_cpp} and {of_c}"

    def _searches_with(self, folders: Options) -> tuple[HeaderSearch, HeaderSearch]:
        shared = Disk(folders, self.sources, self._resolver), self.copies
        old = HeaderSearch(self.old, self.new, *shared)
        return old, HeaderSearch(self.new, self.old, *shared, self.heir)

    def _cures(self, toolchain: Toolchain, dialect: Dialect) -> Cures:
        is_advisable = self.interface.is_advisable
        return Cures(
            self.new, toolchain.platform, dialect, toolchain.new, is_advisable, self.faults
        )

    def line_for(self, node: str, walk: Walk) -> str | None:
        """Returns how to include a header, in the way that the unit writes its neighbours."""
        if is_external(node) or not self.interface.is_advisable(node):
            return node if is_external(node) else None
        known = self.interface.advised(node)
        written = (
            (inclusion.target.node, plain(line.name[1:-1]))
            for line, inclusion in walk.lines.items()
            if line.name and ".." not in line.name
            if inclusion.target.node in self.old.graph.files
        )
        for path, name in written:
            # Users may write a folder that the library's own lines leave out.
            if known and (own := self.old.spelling(path)) and name.endswith(f"/{own}"):
                return external(name.removesuffix(own) + bare(known))
            root, lead = differing_folders(path, name)
            # A bare name says nothing of other folders, which may be installed flat beside it.
            is_near = folder(node) == folder(path) or (not lead and "/" in name and not known)
            if is_near and node.startswith(root) and not is_platform(external(name)):
                return external(lead + node.removeprefix(root))
        return known

    def heir(self, path: str) -> str | None:
        """Returns the header that takes the place of one that is gone, if one does."""
        moved = next((m.new for m in self.interface.comparison.moves if m.old == path), None)
        if moved or path not in self.old.names:
            return moved
        own = {d.name for d in declarations_in(self.old.names[path]) if d.kind not in _EVERYWHERE}
        homes = [
            {p for d, paths in found.items() if d.kind not in _EVERYWHERE for p in paths}
            for found in (self.new.declaring.get(name, {}) for name in own)
        ]
        shared = set.intersection(*homes) if homes else set()
        return min(shared) if len(shared) == 1 else None
