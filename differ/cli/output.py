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


class Output(NamedTuple):
    kind: str
    destinations: Sequence[Destination]

    def write(self, result: object, options: ReportOptions | None = None) -> None:
        """Renders everything first and prints last, so that a failure leaves no half result."""
        options = options or ReportOptions()
        reports = [
            (to, render(self.kind, to.format, result, options if to.file else on_terminal(options)))
            for to in self.destinations
        ]
        for to, text in reports:
            if to.file:
                write_whole(to.file, text)
        for to, text in reports:
            if not to.file:
                print_result(text, to.format)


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
    try:
        sys.stdout.buffer.write(text.encode(encoding, "backslashreplace"))
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        # `differ … | head` is no failure, and must not change the exit code.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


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
