"""Where a result goes and in which formats, and the writing of it."""

import os
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

import click
from msgspec.structs import replace

from differ.cli.options import Callback
from differ.cli.progress import progress_bar
from differ.errors import OutputError
from differ.files import write_whole
from differ.report.options import ReportOptions
from differ.report.outline import FormatTable, Result
from differ.store import FILE_NAME
from differ.wording import encoded


class Destination(NamedTuple):
    """One place that a result goes to, and its format there."""

    format: str
    file: Path | None  # None is standard output

    def adapt(self, options: ReportOptions) -> ReportOptions:
        """Returns the options with the width and the colour that this destination can take."""
        is_terminal = sys.stdout.isatty()
        if self.file or not (is_terminal or os.environ.get("FORCE_COLOR")):
            return options
        from rich.console import Console

        console = Console()
        color = console.color_system is not None and not (
            console.no_color or console.legacy_windows
        )
        return replace(options, width=console.width if is_terminal else None, color=color)


def write_result(
    result: Result,
    formats: FormatTable[Result],
    destinations: Sequence[Destination],
    options: ReportOptions | None = None,
) -> None:
    """Renders the result for every destination, and only then writes it to them."""
    options = options or ReportOptions()
    with progress_bar():  # a result works out much only when a report asks for it
        texts = {each: formats[each.format](result, each.adapt(options)) for each in destinations}
    write_texts(texts)


def write_texts(texts: Mapping[Destination, str]) -> None:
    """Writes the files first, so that standard output stays empty if one of them fails."""
    for destination, text in texts.items():
        if destination.file:
            write_whole(destination.file, text)
    for destination, text in texts.items():
        if not destination.file:
            print_result(text, destination.format)


def print_result(text: str, format: str = "text") -> None:
    """Prints text in the terminal's encoding, and any format for programs in UTF-8."""
    encoding = sys.stdout.encoding if format == "text" else "utf-8"
    sys.stdout.buffer.write(encoded(text, encoding))
    sys.stdout.buffer.flush()


def destination_options(formats: Collection[str]) -> Callable[[Callback], Callback]:
    """Adds `--format`, `--output` and `--report`, and passes them as `destinations`."""

    def parse_report(text: str) -> Destination:
        format, _, file = text.partition("=")
        if format not in formats or not file:
            message = f"{text!r} is not FORMAT=FILE with a format among {', '.join(formats)}"
            raise click.BadParameter(message, param_hint="--report")
        return _destination(format, file)

    def decorate(callback: Callback) -> Callback:
        @click.option("--format", "-f", type=click.Choice(list(formats)), default="text")
        @click.option("--output", "-o", metavar="FILE", help="Write the result here.")
        @click.option(
            "--report", multiple=True, metavar="FORMAT=FILE", help="Also write this; repeatable."
        )
        @wraps(callback)
        def directed(format: str, output: str | None, report: Sequence[str], **rest: Any) -> Any:
            destinations = [_destination(format, output), *map(parse_report, report)]
            return callback(destinations=destinations, **rest)

        return directed

    return decorate


def _destination(format: str, file: str | None) -> Destination:
    if file and os.path.basename(os.path.realpath(file)) == FILE_NAME:
        raise OutputError(f"{file} is a store's database.", "Write the result to another file.")
    return Destination(format, Path(file) if file and file != "-" else None)
