"""The options that say where a result goes, and in which formats."""

import os
import sys
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

import click
from msgspec.structs import replace

from differ.cli.project import Callback
from differ.report.formats import FORMATS, render
from differ.report.options import ReportOptions
from differ.writing import write_whole


class Destination(NamedTuple):
    format: str
    file: Path | None  # None is standard output

    def adapt(self, options: ReportOptions) -> ReportOptions:
        """Returns the options with the width and the colour that this destination can take."""
        return options if self.file else on_terminal(options)


class Output(NamedTuple):
    kind: str
    destinations: Sequence[Destination]

    def write(self, result: object, options: ReportOptions | None = None) -> None:
        options = options or ReportOptions()
        write_texts(
            [
                (to, render(self.kind, to.format, result, to.adapt(options)))
                for to in self.destinations
            ]
        )


def write_texts(texts: Sequence[tuple[Destination, str]]) -> None:
    """Writes the files first, so that standard output stays empty if one of them fails."""
    for destination, text in texts:
        if destination.file:
            write_whole(destination.file, text)
    for destination, text in texts:
        if not destination.file:
            print_result(text, destination.format)


def on_terminal(options: ReportOptions) -> ReportOptions:
    """The options with the width and colour that standard output can take."""
    if not sys.stdout.isatty() and not os.environ.get("FORCE_COLOR"):
        return options
    from rich.console import Console

    console = Console()
    color = console.color_system is not None and not console.no_color
    return replace(options, width=console.width if sys.stdout.isatty() else None, color=color)


def print_result(text: str, format: str = "text") -> None:
    """Text follows the terminal's encoding. Formats for programs are always UTF-8."""
    encoding = sys.stdout.encoding if format == "text" else "utf-8"
    sys.stdout.buffer.write(text.encode(encoding, "backslashreplace"))


def with_output(kind: str) -> Callable[[Callback], Callback]:
    """Adds the destination options for a kind of result, and passes them as `output`."""

    def decorate(callback: Callback) -> Callback:
        @destination_options(list(FORMATS[kind]))
        @wraps(callback)
        def directed(destinations: Sequence[Destination], **rest: Any) -> Any:
            return callback(output=Output(kind, destinations), **rest)

        return directed

    return decorate


def destination_options(formats: Sequence[str]) -> Callable[[Callback], Callback]:
    """Adds `--format`, `--output` and `--report`, and passes them as `destinations`."""

    def parse_report(text: str) -> Destination:
        format, _, file = text.partition("=")
        if format not in formats or not file:
            message = f"{text!r} is not FORMAT=FILE with a format among {', '.join(formats)}"
            raise click.BadParameter(message, param_hint="--report")
        return Destination(format, None if file == "-" else Path(file))

    def decorate(callback: Callback) -> Callback:
        @click.option("--format", "-f", type=click.Choice(formats), default="text")
        @click.option(
            "--output", "-o", "output_file", metavar="FILE", help="Write the result here."
        )
        @click.option(
            "--report", multiple=True, metavar="FORMAT=FILE", help="Also write this; repeatable."
        )
        @wraps(callback)
        def directed(
            format: str, output_file: str | None, report: Sequence[str], **rest: Any
        ) -> Any:
            main = Destination(
                format, Path(output_file) if output_file and output_file != "-" else None
            )
            return callback(destinations=[main, *map(parse_report, report)], **rest)

        return directed

    return decorate
