"""A report as sections of items, before it has a format."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, TypeVar

from msgspec import Struct

from differ.model.graph import Graph, Notice
from differ.report.options import ReportOptions

Thing = TypeVar("Thing")
Tone = Literal["danger", "caution", "good", "plain"]
Sign = Literal["", "+", "-", "!", "~", "?"]


class Code(str):
    """Text to be shown exactly, such as a line to type."""


class Node(Code):
    """A path, or an external."""


class Quiet(str):
    """A remark."""


class Tally(NamedTuple):
    added: int
    removed: int


class Item(Struct):
    parts: list[str]
    sign: Sign = ""
    children: list["Item"] = []
    tally: Tally | None = None


class Section(Struct):
    title: str
    items: list[Item]
    detail: str = ""
    tone: Tone = "plain"
    tally: Tally | None = None
    label: str = ""  # for a link to it, if the title does not tell it from the others


class Outline(Struct):
    subject: str
    verdict: str
    tone: Tone = "plain"
    lead: list[str] = []
    warnings: Sequence[Notice] = ()
    sections: list[Section] = []  # those without items are not shown
    footer: list[Item] = []
    snippet: str = ""  # lines to paste, which come last and are never wrapped


def first(
    things: Sequence[Thing], limit: int, options: ReportOptions, show: Callable[[Thing], Item]
) -> list[Item]:
    """Returns items for the first few, and one that counts those left to `--all`."""
    if options.everything or len(things) <= limit + 1:
        return list(map(show, things))
    return [
        *map(show, things[:limit]),
        Item([Quiet(f"... and {len(things) - limit:,} more (--all)")]),
    ]


def listing(nodes: Sequence[str], limit: int, options: ReportOptions) -> list[str]:
    """Returns nodes between commas, and how many more there are."""
    shown = nodes if options.everything or len(nodes) <= limit + 1 else nodes[:limit]
    more = [f" and {len(nodes) - len(shown):,} more"] if len(shown) < len(nodes) else []
    return [*joined(shown, ", "), *more]


def chain(nodes: Sequence[str]) -> list[str]:
    return joined(nodes, " -> ")


def joined(nodes: Sequence[str], separator: str) -> list[str]:
    return [part for node in nodes for part in (separator, Node(node))][1:]


def subject_of(old: Graph, new: Graph) -> str:
    return f"{new.provenance.project or ''} {old.name or 'old'} -> {new.name or 'new'}".strip()
