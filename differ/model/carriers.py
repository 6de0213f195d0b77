"""The parts of Doxygen's output that hold includes, and what each of them can see.

The core asks for a carrier's `traits`, and never which carrier it is.
"""

from enum import StrEnum
from typing import NamedTuple, Self

from differ.paths import extension

_VERBATIM = frozenset({"h", "hh", "hpp", "hxx", "h++"})  # VERBATIM_HEADERS lists these


class CarrierTraits(NamedTuple):
    """What a carrier shows of a file's includes, where that is less than all of them."""

    is_drawn: bool = False  # a picture, with a box for each file that the root reaches
    labels_externals: bool = False  # it names them, although its coverage is not complete
    shows_source_text: bool = False  # every line, even one that Doxygen skips, with unsure links
    unlinks_undocumented: bool = False  # an undocumented project file looks like an external
    names_only_documented: bool = False  # an include of any other file leaves no trace
    hides_self_include: bool = False
    is_unstated: bool = False  # only the includes themselves suggest what it could see
    is_plain: bool = False  # the files themselves, which no Doxyfile has chosen


class Carrier(StrEnum):
    """What includes were read from: sources, or a part of Doxygen's output. The best is first."""

    words: str
    traits: CarrierTraits

    def __new__(cls, value: str, words: str = "", traits: CarrierTraits = CarrierTraits()) -> Self:  # noqa: B008
        carrier = str.__new__(cls, value)
        carrier._value_ = value
        carrier.words = words
        carrier.traits = traits
        return carrier

    SOURCES = "sources", "plain sources", CarrierTraits(is_plain=True)
    XML = "xml", "XML"
    PAGES = "pages", "file pages", CarrierTraits(unlinks_undocumented=True)
    DOT = "dot", ".dot graphs", CarrierTraits(is_drawn=True, labels_externals=True)
    SVG = "svg", "SVG graphs", CarrierTraits(is_drawn=True, labels_externals=True)
    EDGE_MAPS = (
        "edge-maps",
        "maps with edges",
        CarrierTraits(is_drawn=True),
    )  # Doxygen 1.9.7 and later
    MAPS = "maps", "maps", CarrierTraits(is_drawn=True, hides_self_include=True)
    TAGFILE = "tagfile", "tag file", CarrierTraits(names_only_documented=True)
    LISTINGS = (
        "listings",
        "source listings",
        CarrierTraits(labels_externals=True, shows_source_text=True, unlinks_undocumented=True),
    )
    UNSTATED = "unstated", "graph JSON", CarrierTraits(is_unstated=True)

    def links_like(self, other: "Carrier") -> bool:
        """Tells whether a file that one of the two can link is one that the other can, too."""
        return self is other or (self.traits.is_drawn and other.traits.is_drawn)


DRAWN = frozenset(carrier for carrier in Carrier if carrier.traits.is_drawn)


class Listed(StrEnum):
    """The files that an output would list if they existed."""

    DRAWN = "drawn"  # those with a box in some graph
    DOCUMENTED = "documented"  # those with a page
    HEADERS = "headers"  # those, and every header, since each has a listing
    ALL = "all"  # every input file

    @property
    def words(self) -> str:
        return {
            Listed.DRAWN: "only files in a graph",
            Listed.DOCUMENTED: "only documented files",
            Listed.HEADERS: "documented files and headers",
            Listed.ALL: "every file",
        }[self]

    def surely_has(self, path: str) -> bool:
        """Tells whether a file would be listed, however it is documented or included."""
        return self is Listed.ALL or (self is Listed.HEADERS and extension(path) in _VERBATIM)


class PlacedBox(NamedTuple):
    """A box of a map, where its own coordinates put it."""

    name: str | None  # of its file, unless it is nameless
    left: int
    top: int
    right: int
    bottom: int
