"""An outline as text. Nothing in it is markup, and no path is ever cut or broken."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from rich.cells import cell_len

from differ import notices
from differ.report.options import ReportOptions
from differ.report.outline import (
    Code,
    FormatTable,
    Item,
    Outline,
    Quiet,
    Renderer,
    Result,
    Section,
    Tally,
    via_outline,
    with_audiences,
)
from differ.wording import printable

if TYPE_CHECKING:
    from rich.text import Text
    from rich.tree import Tree

_TONES = {"danger": "bold red", "caution": "bold yellow", "good": "bold green", "plain": "bold"}
_SIGNS = {"+": "green", "-": "red", "!": "bold red", "~": "cyan", "?": "yellow"}
_SIGN_WIDTH = len("+ ")
_GUIDE_WIDTH = 4  # of each level of a rich tree
_HANGING_INDENT = 4
_TALLY_COLUMN = 44
_TALLY_WIDTH = 17
_LONG_LIST = 14  # commas; no folded row has that many
_LIST_WIDTH = 100
_UNLIMITED_WIDTH = 1 << 30


class _StyledText(NamedTuple):
    text: str
    style: str = ""  # in rich's words


class _Row(NamedTuple):
    """A line of the report before it is wrapped, with the rows that belong under it."""

    pieces: Sequence[_StyledText] = ()
    tally: Tally | None = None
    children: Sequence["_Row"] = ()
    indent: int = 0  # from the row above it in the tree, where no guides are drawn
    unbreakable: Sequence[str] = ()  # paths and code, which stay on one line even at a space


def render(outline: Outline, options: ReportOptions) -> str:
    """Returns wrapped trees for a terminal, and one indented line a row for a pipe or a file."""
    if options.width is None and not options.color:
        lines = _indented_lines(_rows(outline))
        return "".join("".join(piece.text for piece in line).rstrip() + "\n" for line in lines)
    from rich.console import Console

    console = Console(color_system="standard" if options.color else None, no_color=False)
    with console.capture() as capture:
        for line in rich_lines(outline, options.width):
            console.print(line, soft_wrap=True)
    return capture.get()


def rich_lines(outline: Outline, width: int | None) -> Iterator["Text"]:
    """Yields the styled lines for a terminal of that width, or else those for a pipe."""
    if width is None:
        return map(_rich_text, _indented_lines(_rows(outline)))
    terminal = _TerminalLayout(width)
    return (line for row in _rows(outline) for line in terminal.lines(row))


def _rows(outline: Outline) -> Iterator[_Row]:
    yield from _opening_rows(outline)
    sections = [section for section in outline.sections if section.items]
    for section, audience in with_audiences(sections):
        if audience:
            yield from (_Row(), _Row([_StyledText(f"== {audience} ==", "bold")]))
        if section.title:
            yield _Row()
            yield _heading_row(section)
        yield from (_item_row(item, indent=2) for item in section.items)
    if outline.footer and sections:
        yield _Row()
    yield from (_item_row(item, indent=0) for item in outline.footer)
    lines = "\n\n".join(outline.snippets).split("\n") if outline.snippets else []
    yield from (_item_row(Item([Code(line)]), indent=0) for line in lines)


def _opening_rows(outline: Outline) -> list[_Row]:
    subject = [_StyledText(outline.subject, "bold"), _StyledText("   ")] if outline.subject else []
    verdict = [*subject, _StyledText(outline.verdict, _TONES[outline.tone])]
    lead = [[_StyledText(line)] for line in outline.lead]
    warnings = [
        [_StyledText(f"warning [{warning.code}]: ", "yellow"), _StyledText(warning.message)]
        for warning in outline.warnings
    ]
    # A collapsed scope changes the meaning of all that follows.
    if warnings and notices.scope_shrank.matches(outline.warnings[0]):
        lead.insert(0, warnings.pop(0))
    # These lines are plain prose, so only the items below can tell what in them is a path.
    items = [item for section in outline.sections for item in section.items]
    unbreakable = [outline.subject, *_code_in(items)]
    return [_Row(pieces, unbreakable=unbreakable) for pieces in (verdict, *lead, *warnings)]


def _code_in(items: Iterable[Item]) -> Iterator[str]:
    for item in items:
        yield from (part for part in item.parts if isinstance(part, Code))
        yield from _code_in(item.children)


def _heading_row(section: Section) -> _Row:
    pieces = [_StyledText(section.title.upper(), _TONES[section.tone])]
    if section.detail:
        pieces.append(_StyledText(f" ({section.detail})", "dim"))
    return _Row(pieces, section.tally)


def _item_row(item: Item, indent: int) -> _Row:
    pieces = [_StyledText(part, "dim" if isinstance(part, Quiet) else "") for part in item.parts]
    if item.sign:
        style = _SIGNS[item.sign]
        pieces[:1] = [_StyledText(part, style.removeprefix("bold ")) for part in item.parts[:1]]
        pieces.insert(0, _StyledText(f"{item.sign} ", style))
    child_indent = 4 if item.sign or item.tally else 2
    children = [_item_row(child, child_indent) for child in item.children]
    code = [part for part in item.parts if isinstance(part, Code)]
    return _Row(pieces, item.tally, children, indent, unbreakable=code)


def _printable_pieces(row: _Row, room: int) -> list[_StyledText]:
    """Returns the row's text, and its tally after `room` cells."""
    pieces = [_StyledText(printable(piece.text), piece.style) for piece in row.pieces]
    if row.tally is None:
        return pieces
    # A rich table would cut a long path to keep its column. Here the path pushes the tally aside.
    gap = " " * (room - sum(cell_len(piece.text) for piece in pieces))
    added = f"+{row.tally.added:,}" if row.tally.added else ""
    removed = f"-{row.tally.removed:,}" if row.tally.removed else ""
    return [
        *pieces,
        _StyledText(f"{gap} {added:>7}", "green"),
        _StyledText(f" {removed:>7}", "red"),
    ]


def _indented_lines(rows: Iterable[_Row], margin: int = 0) -> Iterator[list[_StyledText]]:
    for row in rows:
        indent = margin + row.indent
        first, *others = _cut_at_commas(_printable_pieces(row, _TALLY_COLUMN - indent))
        yield [_StyledText(" " * indent), *first]
        yield from ([_StyledText(" " * (indent + _HANGING_INDENT)), *line] for line in others)
        yield from _indented_lines(row.children, indent)


def _cut_at_commas(pieces: list[_StyledText]) -> list[list[_StyledText]]:
    """Wraps a long list of names. Any other row stays one line, so that grep finds it whole."""
    if sum(piece.text == ", " for piece in pieces) < _LONG_LIST:
        return [pieces]
    lines: list[list[_StyledText]] = [[]]
    used = 0
    for piece in pieces:
        if used + len(piece.text) > _LIST_WIDTH and lines[-1] and lines[-1][-1].text == ", ":
            lines.append([])
            used = 0
        lines[-1].append(piece)
        used += len(piece.text)
    return lines


def _rich_text(pieces: Iterable[_StyledText]) -> "Text":
    from rich.text import Text

    text = Text.assemble(*pieces)
    text.rstrip()
    return text


class _TerminalLayout:
    """Wraps rows to a width, and has rich draw each with its children as a tree."""

    def __init__(self, width: int) -> None:
        from rich.console import Console

        self._width = width
        self._tally_column = min(_TALLY_COLUMN, width - _TALLY_WIDTH)
        # rich cuts what does not fit, so it gets wrapped lines and all the room that they need.
        self._console = Console(width=_UNLIMITED_WIDTH)

    def lines(self, row: _Row) -> Iterator["Text"]:
        """Yields the lines of a row and of all the rows under it."""
        margin = _StyledText(" " * row.indent)
        for line in self._console.render_lines(self._tree(row, row.indent), pad=False):
            pieces = (_StyledText(segment.text, str(segment.style or "")) for segment in line)
            yield _rich_text([margin, *pieces])

    def _tree(self, row: _Row, indent: int) -> "Tree":
        from rich.tree import Tree

        text = _rich_text(_printable_pieces(row, self._tally_column - indent))
        tree = Tree(_wrap(text, self._width - indent, row.unbreakable), guide_style="dim")
        tree.children = [self._tree(child, indent + _GUIDE_WIDTH) for child in row.children]
        return tree


def _wrap(text: "Text", width: int, unbreakable: Iterable[str]) -> "Text":
    """Returns the text with line breaks between words, and a hanging indent.

    rich's own wrapping folds or crops a path that is longer than the line, and breaks one at a
    space. Here such a path runs over, so that it can still be copied and searched for.
    """
    from rich.text import Text

    if text.cell_len <= width:
        return text
    spaced = {printable(code).strip() for code in unbreakable if " " in code.strip()}
    phrases = sorted((code for code in spaced if code in text.plain), key=len, reverse=True)
    unit = "|".join([*map(re.escape, phrases), r"\S"])
    breaks = []
    used = end = 0
    for word in re.finditer(f"(?:{unit})+", text.plain):
        used += cell_len(text.plain[end : word.end()])
        if used > width and end > _SIGN_WIDTH:  # a sign stays with the path that follows it
            breaks.append(word.start())
            used = _HANGING_INDENT + cell_len(word[0])
        end = word.end()
    lines = text.divide(breaks)
    for line in lines:
        line.rstrip()
    return Text("\n" + " " * _HANGING_INDENT).join(lines)


def text_and_json(
    outline: Callable[[Result, ReportOptions], Outline], render_json: Renderer[Result]
) -> FormatTable[Result]:
    """Returns the formats of a short result."""
    return {"text": via_outline(outline, render), "json": render_json}
