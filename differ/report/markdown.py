"""An outline in Markdown, for pull requests and release notes."""

import re
from collections.abc import Iterator

from differ.report.options import ReportOptions
from differ.report.outline.model import Code, Item, Outline, Tally
from differ.wording import count, printable

COMMENT_LIMIT = 65_000  # GitHub refuses a comment of more than 65,536 characters
_SPECIAL = re.compile(r"[\\`*\[\]<|&~#@$]|(?<![-=])>|(?<!\w)_|_(?!\w)|(?<=_)_|(?<=\w):(?=\w+:|//)")


def render(outline: Outline, options: ReportOptions) -> str:
    """Returns the outline, cut to fit a comment unless everything is asked for."""
    lines = list(_lines(outline))
    size = 0
    for number, line in enumerate(() if options.everything else lines):
        size += len(line.encode()) + 1
        if size > COMMENT_LIMIT:
            left_out = count(len(lines) - number, "more line")
            lines = [*lines[:number], "", f"_{left_out} left out; `--all` prints everything._"]
            break
    return "\n".join(lines) + "\n"


def _lines(outline: Outline) -> Iterator[str]:
    yield f"## {_prose(': '.join(filter(None, (outline.subject, outline.verdict))))}"
    for warning in outline.warnings:
        yield from ("", f"> **Warning** ({_code(warning.code)}): {_prose(warning.message)}")
    for line in outline.lead:
        yield from ("", _prose(line))
    for section in outline.sections:
        if section.items:
            yield from ("", f"### {_prose(section.title)}{_tally(section.tally)}", "")
            if section.detail:
                yield from (f"_{_prose(section.detail)}_", "")
            for item in section.items:
                yield from _item(item, 0)
    for item in outline.footer:
        yield from ("", _parts(item))


def _item(item: Item, depth: int) -> Iterator[str]:
    sign = f"{_code(item.sign)} " if item.sign else ""
    yield f"{'  ' * depth}- {sign}{_parts(item)}{_tally(item.tally)}"
    for child in item.children:
        yield from _item(child, depth + 1)


def _parts(item: Item) -> str:
    return "".join(_code(part) if isinstance(part, Code) else _prose(part) for part in item.parts)


def _tally(tally: Tally | None) -> str:
    return "" if tally is None else f": +{tally.added:,} -{tally.removed:,}"


def _code(text: str) -> str:
    """Returns a code span, fenced by more backticks than the text holds."""
    text = printable(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if len(fence) > 1 else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def _prose(text: str) -> str:
    """Returns the text with Markdown's special characters escaped."""
    # An external goes in a code span, since some renderers take even an escaped one for a tag.
    pieces = re.split(r"(<[^<>\s]+>)", printable(text))
    return "".join(_code(p) if n % 2 else _SPECIAL.sub(r"\\\g<0>", p) for n, p in enumerate(pieces))
