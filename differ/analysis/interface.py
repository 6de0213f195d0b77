"""Which headers users include, how they spell them, and which of them are gone."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from differ import notices
from differ.analysis.boundaries import Boundary
from differ.analysis.dangling import Dangling, dangling_includes
from differ.analysis.externals import Externals, Origin
from differ.analysis.losses import Losses
from differ.analysis.reach_gap import StandIns
from differ.analysis.spelling import Conventions, Spellings
from differ.compare.comparison import Comparison
from differ.cpp.headers import HEADERS, is_platform
from differ.model.globs import Globs
from differ.model.graph import Graph
from differ.model.layout import internal_mark, is_vendored, outside_folder
from differ.notices import Notice
from differ.paths import bare, external, is_external, is_fragment, is_header


class Gone(NamedTuple):
    """A public path that can no longer be included."""

    file: str
    moved_to: str | None


class Interface:
    """The public headers of both sides. Each part is computed when it is first asked for."""

    def __init__(
        self,
        comparison: Comparison,
        public: Sequence[str] = (),
        conventions: Conventions = Conventions(),  # noqa: B008
    ) -> None:
        self.comparison = comparison
        old, new = comparison.read.old, comparison.read.new
        self.public = Globs(public)
        # A project's globs say nothing of a compiler's headers.
        self.is_standard = bool(new.provenance.compiler) and not any(
            map(self.public.__contains__, new.files)
        )
        if self.is_standard:
            self.public = Globs([f"/{name}" for name in sorted(HEADERS)])
        self._old_spellings = Spellings(old, self._is_header_for_users, conventions.spelling, [new])
        self._spellings = Spellings(new, self._is_header_for_users, conventions.spelling, [old])
        self.own = Globs(conventions.own)
        self.externals = Externals([old, new], conventions.own, self._own_spellings)

    def is_public(self, node: str) -> bool:
        """Tells whether users include a node. Without globs, every header is public."""
        return self._is_header_for_users(node)

    def is_advisable(self, node: str) -> bool:
        """Tells whether a header is public, and not named as if users should keep away from it."""
        if not self.is_public(node) or (not self.public and outside_folder(node)):
            return False
        mark = (internal_mark(node) or "").strip("*/")
        return not mark or any(mark in glob for glob in self.public.patterns if glob[0] != "!")

    def is_private(self, node: str) -> bool:
        """Tells whether a file is neither public, nor an internal header that is said to ship.

        A fragment ships with the header that includes it.
        """
        if is_external(node) or is_fragment(node):
            return False
        if node in self.public or self.is_ignored_part(node):
            return False
        return not (internal_mark(node) and self._spellings.rules.of(node))

    def is_ignored_part(self, node: str) -> bool:
        """Tells whether a file is ignored and may ship, as a test's or an example's does not."""
        return node in self.comparison.ignored and (is_vendored(node) or not outside_folder(node))

    @property
    def privacy(self) -> list[Boundary]:
        """What keeps public headers from private files, if any are."""
        return [Boundary(self.is_public, self.is_private, is_fragment)] if self.public else []

    def hinges_on_folder(self, node: str) -> bool:
        """Tells whether only the end of a file's path is known, and the rest may make it public."""
        graphs = self.comparison.read.old, self.comparison.read.new
        files = [graph.files[node] for graph in graphs if node in graph.files]
        is_ending = bool(files) and all(file.ending for file in files)
        return is_ending and self.public.hinges_on_folder(node)

    @cached_property
    def is_empty(self) -> bool:
        """Whether there are globs for the public headers, and neither side has such a header."""
        graphs = self.comparison.read.old, self.comparison.read.new
        return bool(self.public) and not any(
            self._is_header_for_users(path) for graph in graphs for path in graph.files
        )

    def headers(self, graph: Graph) -> list[str]:
        return sorted(filter(self.is_public, graph.files))

    def spelling(self, node: str) -> str | None:
        """Returns a node as users write it, in angle brackets, if that is known."""
        if is_external(node):
            return node
        spellings = (
            self._spellings if node in self.comparison.read.new.files else self._old_spellings
        )
        spelling = spellings.of(node)
        return spelling and external(spelling)

    def advised(self, node: str) -> str | None:
        """Returns the spelling of a header that users can be told to include."""
        if not is_external(node):
            is_there = node in self.comparison.read.new.files
            return self.spelling(node) if is_there and self.is_advisable(node) else None
        name = bare(node)
        is_hidden = (
            internal_mark(name) or is_fragment(name) or name.startswith(("bits/", "__", "/"))
        )
        return None if is_hidden or self.externals.origin(node) is Origin.OWN else node

    def include_line(self, node: str) -> str:
        """Returns the line that includes a node, with its path if its spelling is unknown."""
        return f"#include {self.spelling(node) or external(node)}"

    @cached_property
    def gone(self) -> list[Gone]:
        """Those of `unlisted` that have not perhaps only left the docs."""
        doubtful = {line.file for line in self.dangling_lines if not line.is_proven}
        return [gone for gone in self.unlisted if gone.file not in doubtful]

    @cached_property
    def unlisted(self) -> list[Gone]:
        """The public headers whose spelling no longer leads to a header."""
        paths = sorted(filter(self.is_public, self.comparison.after.lacked))
        if not paths:
            return []
        remaining = filter(self._is_header_for_users, self.comparison.read.new.files)
        kept = set(filter(None, map(self.spelling, remaining)))
        # A header of the top folder can only have been spelled by its name.
        spelled = {p: self.spelling(p) or (None if "/" in p else external(p)) for p in paths}
        lost = (p for p in paths if spelled[p] not in kept and not self._is_generated(p))
        return [Gone(path, self.comparison.moved_to.get(path)) for path in lost]

    def is_dangling(self, line: Dangling) -> bool:
        """Tells whether a line counts, which it does not if its header is now a generated one."""
        nodes = line.source, line.file
        is_own = line.target in self.own or self._is_generated(line.file)
        return not is_own and not any(n in self.comparison.ignored for n in nodes)

    def losses(self, counted: Callable[[str], bool], view: Comparison | None = None) -> Losses:
        """Returns what public headers no longer provide, of the `counted` nodes."""
        view = view or self.comparison
        return Losses(view, view.before, self.is_public, self._seen(counted), self._unread)

    def gains(self, counted: Callable[[str], bool], view: Comparison | None = None) -> Losses:
        """Returns what they newly provide, which is what going back would lose."""
        view = view or self.comparison
        return Losses(view, view.after, self.is_public, self._seen(counted), self._newly_read)

    @cached_property
    def _unread(self) -> list[str]:
        """The new side's externals that are files of the project, and may make up for a loss."""
        deleted = {line.target for line in self.dangling_lines if line.is_proven}
        nodes = _externals_of(self.comparison.read.new) - deleted
        return sorted(filter(self.externals.is_unread, nodes))

    @cached_property
    def _newly_read(self) -> list[str]:
        """The old side's externals that are files of the new side, and may have had a gain."""
        old, new = self.comparison.read.old, self.comparison.read.new
        arrived = StandIns(new.files.keys() - old.files.keys())
        return sorted(n for n in _externals_of(old) if arrived.of(n) and not is_platform(n))

    @cached_property
    def dangling_lines(self) -> list[Dangling]:
        """The lines, of any configuration, that name a file which is no longer there."""
        return list(filter(self.is_dangling, dangling_includes(self.comparison.all_lines)))

    def without_known(self, paths: Sequence[str]) -> list[str]:
        """Leaves out the new files that the old side includes as externals, and so has too."""
        stand_ins = StandIns(paths)
        known = {path for node in self._newly_read for path in stand_ins.of(node)} if paths else ()
        return [path for path in paths if path not in known]

    def is_mendable(self, node: str) -> bool:
        """Tells whether users may make up for the loss of a node by including it.

        A file that left is under `gone` if it was public, and one that moved comes by its new path.
        """
        return node not in self.comparison.after.lacked and node not in self.comparison.moved_to

    def _seen(self, counted: Callable[[str], bool]) -> Callable[[str], bool]:
        return lambda node: counted(node) and node not in self.comparison.ignored

    def _is_generated(self, path: str) -> bool:
        """Tells whether a file that left the docs is said to be there still, as an external."""
        spelling = self.spelling(path) if self.own else None
        return spelling is not None and spelling in self.own

    def _is_header_for_users(self, node: str) -> bool:
        """Tells whether a node is public, even if a subclass hides it from a report."""
        if is_external(node) or node in self.comparison.ignored:
            return False
        if not is_header(node) or is_fragment(node):
            return False
        return not self.public or node in self.public

    def _own_spellings(self) -> Iterator[str]:
        for path in filter(self._is_header_for_users, self.comparison.read.new.files):
            if not outside_folder(path) and (spelling := self._spellings.of(path)):
                yield spelling


def _externals_of(graph: Graph) -> set[str]:
    return {i.target for file in graph.files.values() for i in file.lines if is_external(i.target)}


def empty_notices(interface: Interface) -> Iterator[Notice]:
    if interface.is_empty:
        example = min(filter(is_header, interface.comparison.read.new.files), default=None)
        yield notices.empty_public(interface.public.patterns, example)
