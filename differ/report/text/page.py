"""Lines of styled text. Nothing on a page is markup, and no word is ever cut."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from differ.graph.model import Notice
from differ.report.options import ReportOptions
from differ.wording import printable

if TYPE_CHECKING:
    from rich.text import Text

Item = TypeVar("Item")
Part = str | tuple[str, str]  # text, or text and its rich style

ADDED, REMOVED, MOVED, DANGER, CAUTION, QUIET = "green", "red", "cyan", "bold red", "yellow", "dim"
_WORD = re.compile(r"\s*\S+")
_HANGING_INDENT = 4


class _Line(NamedTuple):
    indent: int
    parts: list[tuple[str, str]]


class Page:
    def __init__(self, options: ReportOptions) -> None:
        self.options = options
        self._lines: list[_Line] = []

    def line(self, *parts: Part, indent: int = 0) -> None:
        styled = [(part, "") if isinstance(part, str) else part for part in parts]
        self._lines.append(_Line(indent, [(printable(text), style) for text, style in styled]))

    def gap(self) -> None:
        """A blank line, unless the page is empty or ends with one."""
        if self._lines and self._lines[-1].parts:
            self.line()

    def heading(self, title: str, detail: str = "", style: str = "bold") -> None:
        self.gap()
        self.line((title, style), (f" ({detail})" if detail else "", QUIET))

    def warnings(self, notices: Iterable[Notice]) -> None:
        for notice in notices:
            self.line((f"warning [{notice.code}]: ", f"bold {CAUTION}"), notice.message)

    def limit(self, most: int) -> int | None:
        return None if self.options.everything else most

    def first(self, items: Sequence[Item], most: int, indent: int = 2) -> Iterator[Item]:
        """The items to show; after them, a line that counts those left to `--all`."""
        if self.options.everything or len(items) <= most + 1:
            yield from items
        else:
            yield from items[:most]
            self.line((f"... and {len(items) - most:,} more (--all)", QUIET), indent=indent)

    def texts(self) -> Iterator["Text"]:
        """The page as rich text, a line each, wrapped between words."""
        from rich.text import Text

        for line in self._lines:
            text = Text.assemble(" " * line.indent, *line.parts)
            text.rstrip()
            yield from self._wrap(text, line.indent)

    def _wrap(self, text: "Text", indent: int) -> Iterator["Text"]:
        from rich.cells import cell_len

        width = self.options.width
        if width is None or text.cell_len <= width:
            yield text
            return
        hanging, breaks, used = indent + _HANGING_INDENT, [], 0
        for word in _WORD.finditer(text.plain):
            used += cell_len(word[0])
            # A sign or a bullet stays with the path that follows it.
            if used > width and word.start() > indent + 2:
                breaks.append(word.end() - len(word[0].lstrip()))
                used = hanging + cell_len(word[0].lstrip())
        for number, piece in enumerate(text.divide(breaks)):
            piece.rstrip()
            piece.pad_left(hanging if number else 0)
            yield piece

    def render(self) -> str:
        if self.options.width is None and not self.options.color:
            lines = (" " * line.indent + "".join(t for t, _ in line.parts) for line in self._lines)
            return "".join(line.rstrip() + "\n" for line in lines)
        from rich.console import Console

        console = Console(color_system="standard" if self.options.color else None, no_color=False)
        with console.capture() as capture:
            for text in self.texts():
                console.print(text, soft_wrap=True)
        return capture.get()
