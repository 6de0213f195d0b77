"""A chat, a mailbox or a webhook, through Apprise."""

import logging
import os
import re
from collections.abc import Callable
from contextvars import ContextVar

from differ.config.daemon import NotifySink
from differ.errors import ConfigError
from differ.report.options import ReportOptions
from differ.store.outbox import QueuedReport
from differ.watch.sinks.base import Blame, DeliveryError, Sink
from differ.watch.sinks.message import MessageLimits, fitted

_LONGEST_MESSAGE = 3_500  # Slack splits a text at 4,000 characters
_STATUS = re.compile(r"\berror=([45]\d\d)\b")
_BLAME_BY_STATUS = {
    **dict.fromkeys(range(400, 500), Blame.REPORT_OR_ADDRESS),
    **dict.fromkeys((400, 413, 414, 422), Blame.REPORT),
    **dict.fromkeys((408, 425, 429, 502, 503, 504), Blame.SINK),
}


_statuses: ContextVar[list[int]] = ContextVar("statuses")  # Apprise's threads inherit it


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
                f"The sink {self.name} needs the variable {own.url_env}, which is not set."
            )
        if not self._service.add(url):
            raise ConfigError(f"{own.url_env} does not hold a URL that Apprise knows.")

    def deliver(self, report: QueuedReport) -> None:
        title, body = fitted(report.title, report.texts["text"], report.id, self._limits())
        _statuses.set([])
        # As text, each service's own escaping applies, so that <vector> is not taken for markup.
        if self._service.notify(body, title, body_format="text"):
            return
        for status in _statuses.get()[-1:]:
            blame = _BLAME_BY_STATUS.get(status, Blame.UNKNOWN)
            raise DeliveryError(f"the service answered with status {status}", blame)
        raise DeliveryError("the service refused it, or could not be reached")

    def _limits(self) -> MessageLimits:
        """Returns what all the services behind the URL take. Apprise itself cuts nothing."""
        services = list(self._service)
        measures = [
            _measure(service.resolve_format("text"), min(service.body_maxlen, _LONGEST_MESSAGE))
            for service in services
        ]
        return MessageLimits(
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
