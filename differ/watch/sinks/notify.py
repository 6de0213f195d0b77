"""A chat, a mailbox or a webhook, through Apprise."""

import logging
import os
import re
from bisect import bisect_left
from collections.abc import Callable
from contextvars import ContextVar
from typing import NamedTuple

from differ.config.daemon import NotifySink
from differ.errors import ConfigError
from differ.report.options import ReportOptions
from differ.store.outbox import QueuedReport
from differ.watch.sinks.base import Blame, DeliveryError, Sink

_LONGEST_MESSAGE = 3_500  # Slack splits a text at 4,000 characters
_STATUS = re.compile(r"\berror=([45]\d\d)\b")
_BLAME_BY_STATUS = {
    **dict.fromkeys(range(400, 500), Blame.REPORT_OR_ADDRESS),
    **dict.fromkeys((400, 413, 414, 422), Blame.REPORT),
    **dict.fromkeys((408, 425, 429, 502, 503, 504), Blame.SINK),
}


_statuses: ContextVar[list[int]] = ContextVar("statuses")  # Apprise's threads inherit it
# `@here`, `<@123>` and `<!channel>`, but not the `@` of `1.1@2024-05-01`.
_MENTION = re.compile(r"(?<!\w)@(?=[\w&!])|@(?=everyone|here)|(?<=<)!(?=\w)")
_ZERO_WIDTH_SPACE = "\u200b"
_TITLE_MARKUP = " " * 16  # room for what a service puts around the title, such as <b> and <br />


class _MessageLimits(NamedTuple):
    title: int  # characters
    lines: int
    fits: Callable[[str], bool]  # the title and the body together, since many services join them


class _StatusListener(logging.Handler):
    """Takes the HTTP status from Apprise's log, and nothing else, since that quotes the URL."""

    def emit(self, record: logging.LogRecord) -> None:
        _statuses.get([]).extend(map(int, _STATUS.findall(record.getMessage())))


class AppriseSink(Sink):
    def __init__(self, own: NotifySink, options: ReportOptions) -> None:
        super().__init__(own.label, own.on, ["text"], options)
        try:
            import apprise
        except ImportError:
            raise ConfigError(
                f"The sink {self.name} needs Apprise.",
                "In differ's checkout: pip install '.[notify]'",
            ) from None
        logger = logging.getLogger("apprise")
        logger.handlers = [_StatusListener()]
        logger.propagate = False
        self._service = apprise.Apprise()
        if not (url := os.environ.get(own.url_env)):
            raise ConfigError(
                f"The sink {self.name} needs the variable {own.url_env}, which is not set.",
                "Set it to an Apprise URL.",
            )
        if not self._service.add(url):
            raise ConfigError(
                f"{own.url_env} does not hold a URL that Apprise knows.",
                "Look the service's URL up in Apprise's manual.",
            )

    def deliver(self, report: QueuedReport) -> None:
        title, body = _fitted(report.title, report.texts["text"], report.id, self._limits())
        _statuses.set([])
        # As text, each service's own escaping applies, so that <vector> is not taken for markup.
        if self._service.notify(body, title, body_format="text"):
            return
        for status in _statuses.get()[-1:]:
            blame = _BLAME_BY_STATUS.get(status, Blame.UNKNOWN)
            raise DeliveryError(f"the service answered with status {status}", blame)
        raise DeliveryError("the service refused it, or could not be reached")

    def _limits(self) -> _MessageLimits:
        """Returns what all the services behind the URL take. Apprise itself cuts nothing."""
        services = list(self._service)
        measures = [
            _measure(service.resolve_format("text"), min(service.body_maxlen, _LONGEST_MESSAGE))
            for service in services
        ]
        return _MessageLimits(
            title=min(service.title_maxlen or service.body_maxlen for service in services),
            lines=min(service.body_max_line_count or _LONGEST_MESSAGE for service in services),
            fits=lambda text: all(fits(text) for fits in measures),
        )


def _measure(format: object, limit: int) -> Callable[[str], bool]:
    """Returns whether a text is within a limit, once it is escaped for the service."""
    from apprise.conversion import convert_between

    def fits(text: str) -> bool:
        # Some services escape the brackets themselves, and some count in UTF-16.
        converted = convert_between("text", format, text)
        escaped = converted, re.sub("[<>&]", "&amp;", text if format == "html" else converted)
        return all(len(form.encode("utf-16-le", "replace")) // 2 <= limit for form in escaped)

    return fits


def _fitted(title: str, text: str, report_id: str, limits: _MessageLimits) -> tuple[str, str]:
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
