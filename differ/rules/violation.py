"""What rules find. None of it knows how it is worded."""

from enum import StrEnum
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, Self

from msgspec import Struct

from differ.model.answers import Doubt
from differ.paths import Edge

if TYPE_CHECKING:
    from differ.analysis.novelty import Novelty, OpenFile

Severity = Literal["error", "warning"]


class Status(StrEnum):
    NEW = "new"
    EXPIRED = "expired"  # its waiver has run out, so it fails even if the baseline has it
    UNDECIDED = "undecided"  # it would be new if an edge that the input leaves open were settled
    KNOWN = "known"  # the baseline has it too
    WAIVED = "waived"

    @classmethod
    def of(cls, novelty: "Novelty") -> Self:
        return cls[novelty.name]

    @property
    def is_active(self) -> bool:
        return self not in (Status.KNOWN, Status.WAIVED)


class Breach(Struct, frozen=True):
    """How a rule is broken: by an include that it does not allow, unless a subclass says more."""


class UnseenIncludes(Breach, frozen=True):
    """One side does not name all that a file includes, and the rest could break the rule."""

    other_files: tuple[str, ...] = ()  # those that are open for the same reason


class Violation(Struct, frozen=True):
    """One edge that breaks a rule, or one file, with no target."""

    source: str
    target: str
    status: Status
    breach: Breach = Breach()
    chain: tuple[str, ...] = ()
    aliases: tuple[tuple[str, str], ...] = ()  # other pairs, any of which names all of it
    doubt: Doubt | None = None  # why it is undecided, if one reason can be given
    joining: tuple[Edge, ...] = ()  # the edges behind a chain that is of components
    unwaived: Status | None = None  # what it would be without its waiver

    @property
    def edges(self) -> tuple[Edge, ...]:
        """The edges that it needs."""
        chain = self.chain or (self.source, self.target)
        return self.joining or tuple(map(Edge._make, pairwise(chain)))

    @classmethod
    def unseen(cls, file: "OpenFile") -> Self:
        return cls(file.path, "", Status.UNDECIDED, UnseenIncludes(), doubt=file.doubt)
