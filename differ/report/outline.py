"""A report as sections of items, before it has a format."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, Self, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from differ.notices import Notice
from differ.paths import basename
from differ.report.options import ReportOptions

# What one fold holds. Losses can grow with the square of the files, and a page must still open.
_MOST_FOLDED_ITEMS = 1_000
_MOST_FOLDED_NAMES = 200
_COMMAND = re.compile(r"`((?:differ |git |--)[^`]*)`")
Thing = TypeVar("Thing")
Tone = Literal["danger", "caution", "good", "plain"]
Sign = Literal["", "+", "-", "!", "~", "?"]
Result = TypeVar("Result")
Renderer = Callable[[Result, ReportOptions], str]
FormatTable = Mapping[str, Renderer[Result]]  # by the name that `--format` takes


class Code(str):
    """Text to be shown exactly, such as a line to type."""


class Node(Code):
    """A path, or an external."""


class Basename(Node):
    """A file that is shown without its folder."""

    path: str

    def __new__(cls, path: str) -> Self:
        name = super().__new__(cls, basename(path))
        name.path = path
        return name


class Component(Code):
    """The name of a component."""


class Quiet(str):
    """A remark."""


class Fold(str):
    """Words that stand for parts which are left out. A page opens them in place."""

    parts: Sequence[str]  # as many as a page holds
    nodes: Sequence[str]  # all that it stands for, if it ends a list

    def __new__(cls, words: str, parts: Sequence[str], nodes: Sequence[str] = ()) -> Self:
        fold = super().__new__(cls, words)
        fold.parts, fold.nodes = parts, nodes
        return fold


class Tally(NamedTuple):
    added: int
    removed: int


class Item(Struct):
    parts: list[str]
    sign: Sign = ""
    children: list["Item"] = []
    tally: Tally | None = None
    is_folded: bool = False  # a page shows its children when it is opened


class Section(Struct):
    title: str
    items: list[Item]
    detail: str = ""
    tone: Tone = "plain"
    tally: Tally | None = None
    label: str = ""  # for a link to it, if the title does not tell it from the others
    remedy: str = ""  # what to do, for which a folded report in text has no room
    audience: str = ""  # a heading above all the sections that have it


class Outline(Struct):
    subject: str
    verdict: str
    tone: Tone = "plain"
    lead: list[str] = []
    warnings: Sequence[Notice] = ()
    sections: list[Section] = []  # those without items are not shown
    footer: list[Item] = []
    snippets: Sequence[str] = ()  # lines to paste, which come last and are never wrapped


def first(
    things: Sequence[Thing], limit: int, options: ReportOptions, show: Callable[[Thing], Item]
) -> list[Item]:
    """Returns items for the first few, and one for the rest: a page's fold, or else a count."""
    if options.everything or len(things) <= limit + 1:
        return list(map(show, things))
    more = f"... and {len(things) - limit:,} more"
    if options.is_page:
        end = limit + _MOST_FOLDED_ITEMS
        beyond = [Item([_beyond_a_page(len(things) - end)])] if len(things) > end else []
        rest = Item([more], children=[*map(show, things[limit:end]), *beyond], is_folded=True)
    else:
        rest = Item([Quiet(f"{more} (--all)")])
    return [*map(show, things[:limit]), rest]


def first_few(nodes: Sequence[str], limit: int) -> list[str]:
    """Returns the first few nodes between commas, and how many more there are."""
    if len(nodes) <= limit + 1:
        return joined(nodes, ", ")
    end = limit + _MOST_FOLDED_NAMES
    beyond = [" ", _beyond_a_page(len(nodes) - end)] if len(nodes) > end else []
    folded = [", ", *joined(nodes[limit:end], ", "), *beyond]
    rest = Fold(f" and {len(nodes) - limit:,} more", folded, nodes[limit:])
    return [*joined(nodes[:limit], ", "), rest]


def _beyond_a_page(number: int) -> Quiet:
    return Quiet(f"and {number:,} more, which only a report made with --all has")


def chain(nodes: Sequence[str]) -> list[str]:
    return joined(nodes, " -> ")


def joined(nodes: Sequence[str], separator: str) -> list[str]:
    marked = (node if isinstance(node, Node) else Node(node) for node in nodes)
    return [part for node in marked for part in (separator, node)][1:]


def with_audiences(sections: Sequence[Section]) -> Iterator[tuple[Section, str]]:
    """Yields each section that has items, with its audience if it is the first for that."""
    last = ""
    for section in sections:
        if section.items:
            yield section, section.audience if section.audience != last else ""
            last = section.audience


def with_commands(message: str) -> list[str]:
    """Marks as code the commands that a message has in backticks. Any other is a user's text."""
    pieces = _COMMAND.split(message)
    return [Code(piece) if n % 2 else piece for n, piece in enumerate(pieces)]


def as_asked(outline: Outline, options: ReportOptions) -> Outline:
    """Returns the outline with every fold lifted, if everything is asked for."""
    if not options.everything:
        return outline
    sections = [replace(each, items=_unfolded(each.items)) for each in outline.sections]
    for section in sections:
        if section.items and section.remedy and not options.is_page:
            section.items.append(Item([Quiet(f"What to do: {section.remedy}")]))
    return replace(outline, sections=sections, footer=_unfolded(outline.footer))


def _unfolded(items: Sequence[Item]) -> list[Item]:
    return [replace(i, parts=[*_lifted(i.parts)], children=_unfolded(i.children)) for i in items]


def _lifted(parts: Sequence[str]) -> Iterator[str]:
    for part in parts:
        if not isinstance(part, Fold):
            yield part
        elif part.nodes:
            yield from (", ", *joined(part.nodes, ", "))
        else:
            yield from _lifted(part.parts)


def via_outline(
    outline: Callable[[Result, ReportOptions], Outline], render: Renderer[Outline]
) -> Renderer[Result]:
    """Returns a renderer that makes the result's outline, and then renders that."""
    return lambda result, options: render(as_asked(outline(result, options), options), options)
