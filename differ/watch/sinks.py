"""The places that reports go to."""

import logging
import os
import re
import signal
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from differ.config import daemon as settings
from differ.config.settings import Config
from differ.errors import ConfigError, OutputError
from differ.report.options import ReportOptions, options_for
from differ.store.outbox import QueuedReport
from differ.store.store import Store
from differ.watch.history import history_page, link_report
from differ.wording import printable
from differ.writing import write_all, write_whole

_SUFFIXES = {"html": "html", "json": "json", "markdown": "md", "text": "txt"}
_LONGEST_MESSAGE = 3_500  # Slack splits a text at 4,000 characters


class Sink(ABC):
    """A place that reports go to."""

    def __init__(self, name: str, on: str, formats: Sequence[str], options: ReportOptions) -> None:
        self.name = printable(name)  # it may hold a path, and the store takes only UTF-8
        self.on = on
        self.formats = formats
        self.options = options

    @abstractmethod
    def deliver(self, report: QueuedReport) -> None:
        """Hands over a report, or raises `OutputError` or `OSError`, with no secret in it."""

    def refresh(self) -> None:  # noqa: B027 - most sinks keep nothing up to date
        """Brings what the sink shows up to date, after the store has changed."""


class StreamSink(Sink):
    """Standard output, or a file that grows by one report at a time."""

    def __init__(self, format: str, file: Path | None, on: str, options: ReportOptions) -> None:
        super().__init__(f"{format}={file}" if file else "terminal", on, [format], options)
        self._file = file

    def deliver(self, report: QueuedReport) -> None:
        format = self.formats[0]
        if format not in report.texts:
            # It was queued by a run with another --format. A log line cannot corrupt the output.
            logging.getLogger(__name__).warning(
                "An earlier run's report:\n%s", *report.texts.values()
            )
            return
        text = report.texts[format] + ("" if format == "json" else "\n")
        if self._file:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with self._file.open("ab") as stream:
                stream.write(text.encode())
        else:
            encoding = sys.stdout.encoding if format == "text" else "utf-8"
            data = text.encode(encoding, "backslashreplace")
            if sys.stdout.isatty():
                data = b"\r\x1b[K" + data  # over the status line
            # Unbuffered, so that a blocked pipe holds no lock that the exit would wait for.
            write_all(sys.stdout.fileno(), data)


class FolderSink(Sink):
    """A folder with a file for each report and format, and a history page."""

    def __init__(self, own: settings.FilesSink, config: Config, options: ReportOptions) -> None:
        super().__init__(own.label, own.on, own.formats, options)
        self.path = own.path
        self._config = config

    def deliver(self, report: QueuedReport) -> None:
        stem = re.sub(r"[^\w.-]+", "-", report.snapshot)[:100] + f"-{report.id[:8]}"
        for format, text in report.texts.items():
            write_whole(self.path / f"{stem}.{_SUFFIXES[format]}", text)
        best = min(report.texts, key=list(_SUFFIXES).index)
        link_report(Store(self._config.store.path), self.name, report, f"{stem}.{_SUFFIXES[best]}")

    def refresh(self) -> None:
        write_whole(self.path / "index.html", history_page(self._config, self.name))


class ProgramSink(Sink):
    """A command that gets each report as JSON on its standard input."""

    def __init__(self, own: settings.CommandSink, options: ReportOptions) -> None:
        super().__init__(own.label, own.on, ["json"], options)
        self._own = own

    def deliver(self, report: QueuedReport) -> None:
        own = self._own
        environment = {**os.environ, "DIFFER_REPORT_ID": report.id}
        with subprocess.Popen(
            own.command,
            cwd=own.folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,  # its output could repeat a secret
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as process:
            try:
                process.communicate(report.texts["json"].encode(), own.timeout)
            except subprocess.TimeoutExpired:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                raise OutputError(f"the command took more than {own.timeout:g} seconds") from None
        if process.returncode:
            raise OutputError(f"the command exited with {process.returncode}")


class AppriseSink(Sink):
    """A chat, a mailbox or a webhook."""

    def __init__(self, own: settings.NotifySink, options: ReportOptions) -> None:
        super().__init__(own.label, own.on, ["text"], options)
        try:
            import apprise
        except ImportError:
            raise ConfigError(
                f"The sink {self.name} needs Apprise.",
                "In differ's checkout: pip install '.[notify]'",
            ) from None
        logging.getLogger("apprise").disabled = True  # its messages quote the URL
        self._service = apprise.Apprise()
        if not (url := os.environ.get(own.url_env)):
            raise ConfigError(
                f"The sink {self.name} needs the variable {own.url_env}, which is not set."
            )
        if not self._service.add(url):
            raise ConfigError(f"{own.url_env} does not hold a URL that Apprise knows.")

    def deliver(self, report: QueuedReport) -> None:
        lines = report.texts["text"].splitlines()
        size = 0
        for number, line in enumerate(lines):
            if (size := size + len(line) + 1) > _LONGEST_MESSAGE:
                lines[number:] = [f"... and {len(lines) - number:,} more lines"]
                break
        body = "\n".join([*lines, f"Report {report.id}"])
        # As text, each service's own escaping applies, so that <vector> is not taken for markup.
        if not self._service.notify(body, report.title, body_format="text"):
            raise OutputError("the service refused it, or could not be reached")


def configured_sinks(config: Config) -> list[Sink]:
    """Returns the configured sinks but the terminal, which the command line sets up."""
    options = options_for(config)
    sinks: list[Sink] = []
    for own in config.sinks:
        if isinstance(own, settings.FilesSink):
            sinks.append(FolderSink(own, config, options))
        elif isinstance(own, settings.CommandSink):
            sinks.append(ProgramSink(own, options))
        elif isinstance(own, settings.NotifySink):
            sinks.append(AppriseSink(own, options))
    return sinks
