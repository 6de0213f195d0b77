"""What a release changes for those who include its public headers."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from differ.analysis.boundaries import Crossing, Crossings
from differ.analysis.chains import Search
from differ.analysis.dangling import Dangling
from differ.analysis.diff import Diff
from differ.analysis.externals import fragment_notices
from differ.analysis.interface import Interface, empty_notices
from differ.analysis.losses import Losses
from differ.analysis.novelty import Novelty
from differ.analysis.platforms import Platforms
from differ.analysis.reach_gap import Cause, merged, narrowed
from differ.analysis.shifts import Shifts
from differ.analysis.spelling import Conventions
from differ.compare.comparison import Comparison
from differ.model.answers import Doubt
from differ.model.graph import UNUSABLE, unshadowed
from differ.model.layout import is_for_developers
from differ.notices import Notice
from differ.paths import Edge, is_header

if TYPE_CHECKING:
    from differ.analysis.standalone import Failure


class LostName(NamedTuple):
    name: str
    add: str | None  # the header that gives it, if one does
    is_declared: bool  # a forward declaration of it is left


class HeaderLoss(NamedTuple):
    file: str
    names: list[LostName]
    unread: list[str]  # the headers that might still give some of them


class LostNames(NamedTuple):
    headers: list[HeaderLoss]
    harmless: list[Edge]  # removed includes by which no public header loses a name
    platform: str  # whose standard headers were assumed
    failures: Sequence["Failure"] = ()  # of the headers that the old release has too
    standards: Sequence[tuple[str, str]] = ()  # each header that now needs a later one, with that
    parts: Collection[str] = ()  # the headers that only another one may include
    declared: Collection[str] = ()  # every name that the new release has, under any condition

    @property
    def are_harmful(self) -> bool:
        return bool(self.headers or self.failures or self.standards)


class Notes(Interface):
    """The interface as a diff shows it."""

    def __init__(
        self,
        diff: Diff,
        public: Sequence[str] = (),
        platforms: Platforms | None = None,
        conventions: Conventions = Conventions(),  # noqa: B008
    ) -> None:
        super().__init__(diff.comparison, public, conventions)
        self.diff = diff
        self.platforms = platforms or diff.platforms
        self.names: LostNames | None = None  # if the diff was made with names
        self._losses: dict[Comparison, Losses] = {}

    def losses_in(self, comparison: Comparison) -> Losses:
        """Returns all that public headers lose in one configuration."""
        if comparison not in self._losses:
            self._losses[comparison] = self.losses(self._counts, comparison)
        return self._losses[comparison]

    def _counts(self, node: str) -> bool:
        """Of a compiler's headers, only those that users include are of interest."""
        if not self.is_standard or node in self.public:
            return True
        name = unshadowed(node)
        # <cstdlib> goes past the <stdlib.h> of C++, to that of C.
        return name != node and name in self.public and self._includers.get(node) != [name]

    @cached_property
    def _includers(self) -> dict[str, list[str]]:
        return self.diff.old.includers()

    @cached_property
    def losing(self) -> Shifts:
        return Shifts(self.platforms, "old", self.losses_in)

    @cached_property
    def gaining(self) -> Shifts:
        return self._gaining(self._counts)

    @cached_property
    def gaining_third_party(self) -> Shifts:
        return self._gaining(self.externals.is_third_party)

    def _gaining(self, counted: Callable[[str], bool]) -> Shifts:
        return Shifts(self.platforms, "new", partial(self.gains, counted))

    def is_public(self, node: str) -> bool:
        if not self.public and is_for_developers(node) and self._has_library:
            return False
        return (
            super().is_public(node) and self.diff.shows(node, node) and node not in self._unusable
        )

    @cached_property
    def _has_library(self) -> bool:
        """Whether some header is no test's or the like. Else that folder is the library."""
        return any(is_header(path) and not is_for_developers(path) for path in self.diff.new.files)

    def advised(self, node: str) -> str | None:
        return None if self.names and node in self.names.parts else super().advised(node)

    @cached_property
    def _unusable(self) -> set[str]:
        """A header that no code could include has no users to lose anything."""
        return set(self.diff.old.provenance.settings.get(UNUSABLE, "").split())

    @property
    def warnings(self) -> list[Notice]:
        unread = fragment_notices(self.diff.new, self.externals) if self.undecided else ()
        return [*self.diff.warnings, *empty_notices(self), *unread]

    @cached_property
    def dangling(self) -> list[Dangling]:
        """The lines, of any configuration, that name a file which is no longer there."""
        return [line for line in self.dangling_lines if self.diff.shows(*line[:2])]

    @cached_property
    def shows_every_line(self) -> bool:
        """Whether both sides show all that public headers include, in every configuration."""
        lines, witnesses = self.comparison.all_lines, self.platforms.witnesses
        if self.undecided or witnesses.has_given_up or witnesses.redefined:
            return False
        if self.comparison.before.may_hide_files or self.comparison.after.may_hide_files:
            return False
        for side in (lines.before, lines.after):
            files = side.graph.files
            for node in Search(side.proven.edges, self.headers(side.graph)):
                file = files.get(node)
                if self.externals.is_unread(node) or (
                    file and (file.computed or not file.has_listing)
                ):
                    return False
        return True

    @property
    def lost(self) -> list[Cause]:
        """What public headers no longer provide, by the removed edge."""
        return self.losing.proven

    @cached_property
    def undecided(self) -> list[tuple[str, str]]:
        """A public header and something that it provided, which the new side may or may not."""
        return self.losing.undecided

    @property
    def doubts(self) -> list[Doubt]:
        """The reasons why the pairs of `undecided` are."""
        return self.losing.doubts()

    @cached_property
    def may_break(self) -> list[Cause]:
        """The losses that users can mend with an `#include`, the widest first."""
        return self._mendable(self.lost)

    @cached_property
    def may_break_conditionally(self) -> list[Cause]:
        """The mendable losses outside Doxygen's configuration, where none is declared."""
        return self._mendable(self.losing.conditional)

    @property
    def harmless(self) -> list[Edge]:
        """The removed includes that lose no name, and no header in another configuration."""
        harmful = {cause.edge for cause in self.may_break_conditionally}
        return [edge for edge in self.names.harmless if edge not in harmful] if self.names else []

    def _mendable(self, causes: list[Cause]) -> list[Cause]:
        unplaced = self.comparison.after.unplaced
        return narrowed(causes, lambda node: self.is_mendable(node) and node not in unplaced)

    def old_chain(self, cause: Cause, file: str, target: str) -> list[str]:
        """Returns how the file reached the target, through the edge that was removed."""
        return self.losing.chain(cause, file, target)

    @cached_property
    def exposed(self) -> list[Cause]:
        """What public headers newly provide, by the added edge."""
        return self.gaining.proven

    @cached_property
    def newly_exposed(self) -> list[Cause]:
        """The part of `exposed` that is not the new path of a moved file."""
        moved = set(self.comparison.moved_to.values())
        return narrowed(self.exposed, lambda node: node not in moved)

    @cached_property
    def new_third_party(self) -> list[Cause]:
        """The part of `exposed` that is a third party's, in any configuration."""
        gains = self.gaining_third_party
        return narrowed(merged([*gains.proven, *gains.conditional]), self.externals.is_third_party)

    @property
    def leaks(self) -> list[Edge]:
        """The edges from a public header to a project file that is not public."""
        return [crossing.edge for crossing in self._sure_leaks if crossing.is_proven]

    @property
    def new_leaks(self) -> list[Edge]:
        """The leaks that the old side rules out, be it the edge that is new or a file's place."""
        return [c.edge for c in self._sure_leaks if c.novelty is Novelty.NEW]

    @property
    def rules_out_new_leaks(self) -> bool:
        possible = self.comparison.after.possible
        is_open = any(map(self.is_public, filter(possible.is_unbounded, possible.wildcards)))
        return not (is_open or self.is_empty) and all(
            leak.novelty is Novelty.KNOWN for leak in self._leaks
        )

    @property
    def _sure_leaks(self) -> list[Crossing]:
        return [leak for leak in self._leaks if not self.hinges_on_folder(leak.edge.target)]

    @cached_property
    def _leaks(self) -> list[Crossing]:
        return Crossings(self.comparison.all_lines, self.privacy).edges()
