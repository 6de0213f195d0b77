"""An outline in Markdown, for pull requests and release notes."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from differ.report.options import ReportOptions
from differ.report.outline import Code, Item, Outline, Tally, with_audiences, with_commands
from differ.wording import count, printable

COMMENT_LIMIT = 65_000  # GitHub refuses a comment of more than 65,536 characters
_SPECIAL = re.compile(r"[\\`*\[\]<|&~#@$]|(?<![-=])>|(?<!\w)_|_(?!\w)|(?<=_)_|(?<=\w):(?=\w+:|//)")
# A backslash does not stop these from notifying someone or linking to an issue. A code span does.
_REFERENCE = re.compile(
    r"""
      @\S | <[!\#]                    # people, teams and channels
    | [\#!&%$]\d | (?<![a-z])G[HL]-\d  # issues, merge requests, epics, milestones and snippets
    | (?<!\w)[~%][\w"] | \[\w+:\S+\]  # GitLab's references by name
    | :// | (?<![a-z])www\.           # an issue's address refers to it too
    """,
    re.VERBOSE | re.IGNORECASE,
)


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
        said = _inline(with_commands(warning.message))
        yield from ("", f"> **Warning** ({_code(warning.code)}): {said}")
    for line in outline.lead:
        yield from ("", _prose(line))
    for section, audience in with_audiences(outline.sections):
        if audience:
            yield from ("", f"## {_prose(audience)}")
        yield from ("", f"### {_prose(section.title)}{_tally(section.tally)}", "")
        if section.detail:
            yield from (f"_{_prose(section.detail)}_", "")
        for item in section.items:
            yield from _item(item, 0)
    for item in outline.footer:
        yield from ("", _parts(item))
    if snippet := "\n\n".join(outline.snippets):
        lines = list(map(printable, snippet.split("\n")))
        fence = "`" * max(3, *(len(ticks) + 1 for ticks in ["", *re.findall("`+", snippet)]))
        yield from ("", f"{fence}toml", *lines, fence)


def _item(item: Item, depth: int) -> Iterator[str]:
    sign = f"{_code(item.sign)} " if item.sign else ""
    yield f"{'  ' * depth}- {sign}{_parts(item)}{_tally(item.tally)}"
    for child in item.children:
        yield from _item(child, depth + 1)


def _parts(item: Item) -> str:
    return _inline(item.parts)


def _tally(tally: Tally | None) -> str:
    return "" if tally is None else f": +{tally.added:,} -{tally.removed:,}"


def _code(text: str) -> str:
    """Returns a code span, fenced by more backticks than the text holds."""
    text = printable(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if len(fence) > 1 else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def _prose(text: str) -> str:
    return _inline([text])


def _inline(parts: Iterable[str]) -> str:
    """Returns the parts as Markdown that shows them as they are, and mentions nobody."""
    pieces = (
        piece
        for run in _runs(parts)
        for piece in ([run] if isinstance(run, Code) else _with_code_marked(printable(run)))
    )
    return "".join(
        _code(run) if isinstance(run, Code) else _SPECIAL.sub(r"\\\g<0>", run)
        for run in _runs(pieces)
    )


def _runs(parts: Iterable[str]) -> Iterator[str]:
    """Joins neighbours of one kind, since two code spans that touch would not close."""
    for is_code, run in groupby(filter(None, parts), lambda part: isinstance(part, Code)):
        text = "".join(run)
        yield Code(text) if is_code else text


def _with_code_marked(text: str) -> Iterator[str]:
    """Yields the text in pieces, with each reference and each external as code."""
    for word in re.split(r"(\s+)", text):
        if _REFERENCE.search(word):
            reference = word.lstrip("(\"'").rstrip(")\"'.,;:!?")
            before, _, after = word.partition(reference)
            yield from (before, Code(reference), after)
        else:
            # Some renderers take even an escaped external for a tag.
            pieces = re.split(r"(<[^<>]+>)", word)
            yield from (Code(piece) if n % 2 else piece for n, piece in enumerate(pieces))
