"""An outline for the terminal. Nothing in it is markup, and no word is ever cut."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from differ.report.options import ReportOptions
from differ.report.outline.model import Item, Outline, Quiet, Section, Tally
from differ.wording import printable

if TYPE_CHECKING:
    from rich.text import Text

_TONES = {"danger": "bold red", "caution": "bold yellow", "good": "bold green", "plain": "bold"}
_SIGNS = {"+": "green", "-": "red", "!": "bold red", "~": "cyan", "?": "yellow"}
_WORD = re.compile(r"\s*\S+")
_HANGING_INDENT = 4
_TALLY_COLUMN = 44

Span = tuple[str, str]  # text, and its rich style


class _Line(NamedTuple):
    indent: int
    spans: list[Span]


def render(outline: Outline, options: ReportOptions) -> str:
    if options.width is None and not options.color:
        lines = (
            " " * indent + "".join(text for text, _ in spans)
            for indent, spans in _lines(outline, None)
        )
        return "".join(line.rstrip() + "\n" for line in lines)
    from rich.console import Console

    console = Console(color_system="standard" if options.color else None, no_color=False)
    with console.capture() as capture:
        for text in rich_lines(outline, options.width):
            console.print(text, soft_wrap=True)
    return capture.get()


def rich_lines(outline: Outline, width: int | None) -> Iterator["Text"]:
    from rich.text import Text

    for line in _lines(outline, width):
        text = Text.assemble(" " * line.indent, *line.spans)
        text.rstrip()
        yield from (
            [text] if width is None or text.cell_len <= width else _wrap(text, line.indent, width)
        )


def _lines(outline: Outline, width: int | None) -> Iterator[_Line]:
    for indent, spans in _layout(outline, min(_TALLY_COLUMN, (width or 80) - 17)):
        yield _Line(indent, [(printable(text), style) for text, style in spans])


def _layout(outline: Outline, column: int) -> Iterator[_Line]:
    subject = [(outline.subject, "bold"), ("   ", "")] if outline.subject else []
    yield _Line(0, [*subject, (outline.verdict, _TONES[outline.tone])])
    warnings = [
        _Line(0, [(f"warning [{code}]: ", "yellow"), (message, "")])
        for code, message in ((w.code, w.message) for w in outline.warnings)
    ]
    # A collapsed scope changes the meaning of all that follows.
    urgent = sum(warning.code == "scope-shrank" for warning in outline.warnings[:1])
    yield from warnings[:urgent]
    yield from (_Line(0, [(line, "")]) for line in outline.lead)
    yield from warnings[urgent:]
    for section in outline.sections:
        if section.items:
            yield from _heading(section, column) if section.title else ()
            for item in section.items:
                yield from _item(item, 2, column)
    if outline.footer and any(section.items for section in outline.sections):
        yield _Line(0, [])
    for item in outline.footer:
        yield from _item(item, 0, column)


def _heading(section: Section, column: int) -> Iterator[_Line]:
    detail = [(f" ({section.detail})", "dim")] if section.detail else []
    yield _Line(0, [])
    yield _tallied(
        _Line(0, [(section.title.upper(), _TONES[section.tone]), *detail]), section.tally, column
    )


def _item(item: Item, indent: int, column: int) -> Iterator[_Line]:
    style = _SIGNS.get(item.sign, "")
    spans = [(f"{item.sign} ", style)] if item.sign else []
    spans += [(part, "dim" if isinstance(part, Quiet) else "") for part in item.parts]
    if item.sign and item.parts:
        spans[1] = (item.parts[0], style.removeprefix("bold "))
    yield _tallied(_Line(indent, spans), item.tally, column)
    for child in item.children:
        yield from _item(child, indent + (4 if item.sign or item.tally else 2), column)


def _tallied(line: _Line, tally: Tally | None, column: int) -> _Line:
    if tally is None:
        return line
    gap = " " * (column - line.indent - sum(len(text) for text, _ in line.spans))
    added, removed = (f"{sign}{n:,}" if n else "" for sign, n in zip("+-", tally, strict=True))
    return _Line(
        line.indent, [*line.spans, (f"{gap} {added:>7}", "green"), (f" {removed:>7}", "red")]
    )


def _wrap(text: "Text", indent: int, width: int) -> Iterator["Text"]:
    from rich.cells import cell_len

    hanging, breaks, used = indent + _HANGING_INDENT, [], 0
    for word in _WORD.finditer(text.plain):
        used += cell_len(word[0])
        # A sign stays with the path that follows it.
        if used > width and word.start() > indent + 2:
            breaks.append(word.end() - len(word[0].lstrip()))
            used = hanging + cell_len(word[0].lstrip())
    for number, piece in enumerate(text.divide(breaks)):
        piece.rstrip()
        piece.pad_left(hanging if number else 0)
        yield piece
