"""Makes a report into a message that a chat service takes, and that calls nobody."""

import re
from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

# `@here`, `<@123>` and `<!channel>`, but not the `@` of `1.1@2024-05-01`.
_MENTION = re.compile(r"(?<!\w)@(?=[\w&!])|@(?=everyone|here)|(?<=<)!(?=\w)")
_ZERO_WIDTH_SPACE = "\u200b"
_TITLE_MARKUP = " " * 16  # room for what a service puts around the title, such as <b> and <br />


class MessageLimits(NamedTuple):
    title: int  # characters
    lines: int
    fits: Callable[[str], bool]  # the title and the body together, since many services join them


def fitted(title: str, text: str, report_id: str, limits: MessageLimits) -> tuple[str, str]:
    """Returns a title and a body. The body has as many lines as fit, and says what it left out."""
    title, text = (_MENTION.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", part) for part in (title, text))
    lines = text.splitlines()

    def body(shown: int) -> str:
        more = [f"... and {len(lines) - shown:,} more lines"] if shown < len(lines) else []
        return "\n".join([*lines[:shown], *more, f"Report {report_id}"])

    def fits(title: str, shown: int) -> bool:
        is_short = body(shown).count("\n") < limits.lines
        return is_short and limits.fits(f"{title}{_TITLE_MARKUP}\n{body(shown)}")

    def cut(length: int) -> str:
        return title if length >= len(title) else title[: max(length - 3, 0)] + "..."

    title = cut(_most(min(len(title), limits.title), lambda length: fits(cut(length), 0)))
    if fits(title, len(lines)):
        return title, body(len(lines))
    return title, body(_most(len(lines) - 1, lambda shown: fits(title, shown)))


def _most(upper: int, holds: Callable[[int], bool]) -> int:
    """Returns the greatest number up to `upper` for which it holds, or else 0."""
    return bisect_left(range(1, upper + 1), True, key=lambda number: not holds(number))
