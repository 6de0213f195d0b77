"""What the prediction finds."""

from enum import StrEnum
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from differ.model.graph import Graph
from differ.notices import Notice
from differ.paths import Edge

Certainty = Literal["breaks", "may"]


class Lack(StrEnum):
    """What no longer arrives, or else what is wrong."""

    NAME = "name"
    DEFINITION = "definition"  # only a forward declaration is left
    OVERLOAD = "overload"
    SPECIALISATION = "specialisation"
    USING = "using"  # the name is there, but not the using-directive that made it visible
    PATH = "path"  # the header that the line includes
    MEMBER = "member"
    SIGNATURE = "signature"  # no overload takes that many arguments
    CONST = "const"  # a pointer now leads to const, or must
    TEST = "test"  # a macro that an #if tests
    CLASH = "clash"  # a name of the user's is the library's too now
    ERROR = "error"  # an #error is reached


class Fate(StrEnum):
    """What has become of it."""

    DROPPED = "dropped"  # an include that brought it is gone
    MOVED = "moved"  # it is in another header now
    REMOVED = "removed"  # the release does not have it
    CONDITIONAL = "conditional"  # it stands under a condition that does not hold
    INTERNAL = "internal"  # the release has it, but no header that users can be told to include
    CHANGED = "changed"
    GAINED = "gained"  # the old release did not bring it


class Uncertainty(StrEnum):
    """Why a finding only may break."""

    UNREAD = "unread"  # a header that differ could not read might supply it
    CONDITION = "condition"  # it depends on an #if that differ cannot evaluate
    NO_LISTING = "no-listing"  # the docs may not show all that a header declares
    GENERAL = "general-template"  # it may do in place of the specialisation
    DEPENDENT = "uninstantiated"  # the use is in a template, which only an instance checks
    UNLISTED = "unlisted"  # the header may only have left the docs
    TYPES = "types"  # it depends on types that differ does not work out
    BASE = "base"  # a base class that differ lacks may have the member
    BRANCH = "branch"  # the code may compile whichever way the #if goes


class CodeLine(NamedTuple):
    file: str
    line: int


class Break(Struct):
    """One symbol in one file of the user's code, at its first use."""

    file: str
    line: int
    symbol: str
    certainty: Certainty
    add: str | None
    units: list[str]
    causes: list[Edge]
    lack: Lack
    fate: Fate
    source: str = ""  # the text of the line
    was_in: list[str] = []  # the headers that declared it
    condition: str | None = None  # under which the new release has it
    uncertainty: Uncertainty | None = None
    unread: list[str] = []  # the headers that might supply it
    may_units: list[str] = []  # in which it only may break, if it surely does in others
    configurations: list[str] = []
    lines: list[int] = []  # of every use in the file
    now_in: list[str] = []  # the headers that bring what clashes
    header: CodeLine | None = None  # the library's own line that fails, if this is its `#include`
    error: str | None = None  # the text of an `#error`
    included_at: CodeLine | None = (
        None  # the user's line that leads here, if this is another package
    )
    is_of_c: bool = False  # the header came inside `extern "C"`, so the cure must too
    held_by: str | None = None  # a name with no cure, whose loss an edit of this line would hide

    @property
    def key(self) -> tuple[str, str]:
        return self.file, f"{self.symbol} {self.error or ''}"

    @property
    def site(self) -> CodeLine:
        """Where the user's own code can be mended."""
        return self.included_at or CodeLine(self.file, self.line)

    @property
    def replaces(self) -> bool:
        """Whether its cure takes the place of the line."""
        return self.lack in (Lack.PATH, Lack.ERROR)


class Breaks(Struct):
    """The result of `differ breaks`."""

    old: Graph
    new: Graph
    findings: list[Break]
    warnings: list[Notice]
    units: int  # that were judged
    users: int  # of those, the ones that include the library
    platform: str  # whose standard headers were assumed
    standards: list[str]
    spellings: dict[str, str]  # of the library's headers that the findings name
    folder: Path  # from which the paths of the user's code are given

    @property
    def breaks(self) -> bool:
        return any(finding.certainty == "breaks" for finding in self.findings)
