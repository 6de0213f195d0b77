"""One place in the user's code, and what is in sight there with each release."""

from functools import cached_property, partial

from differ.analysis.releases import Releases
from differ.breaks.project import OwnCode
from differ.cpp.names import Declaration
from differ.cpp.scan.facts import Use
from differ.cpp.sight import Sight
from differ.cpp.walk import Mark, Walks


class Viewpoint:
    """`before` and `after` are the place's marks in the two walks."""

    def __init__(
        self, releases: Releases, own: OwnCode, walks: Walks, before: Mark, after: Mark
    ) -> None:
        self.releases = releases
        self.index = releases.new.index
        self.own = own
        self.walks = walks
        self.before = before
        self.after = after

    @cached_property
    def old(self) -> Sight:
        return self.sight(self.before.maybe)

    @cached_property
    def new(self) -> Sight:
        return self.sight(self.after.maybe)

    @cached_property
    def surely_new(self) -> Sight:
        return self.sight(self.after.sure)

    def sight(self, bits: int) -> Sight:
        order = self.after.order
        own = partial(self.own.declarations, order=order)
        return Sight(self.index, bits, own, self.own.usings(order))

    def is_still_offered(self, declaration: Declaration) -> bool:
        """Tells a declaration that must now be included from one that has changed."""
        return self.releases.new.offers(declaration, self.walks.new.dialect)

    def namesakes(self, use: Use, bits: int | None = None) -> list[Declaration]:
        """Returns all that has a use's short name with the new release, in any namespace."""
        short, after = use.parts[-1], self.after
        own = self.own.declarations(short, after.order)
        return self.index.ending_in(short, after.maybe if bits is None else bits) + own

    @cached_property
    def named_types(self) -> set[str]:
        """The words of its file, and the types for which those are aliases."""
        file = next(each for each in self.own.files if each.path == self.after.file)
        return set().union(*map(self.index.leading_from, file.words))
