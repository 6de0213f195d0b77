from collections.abc import Sequence

import click

from differ.cli.output import Destination, destination_options, on_terminal
from differ.cli.project import project_options
from differ.demo.run import run_demo
from differ.report.options import ReportOptions
from differ.watch.logs import DaemonLog
from differ.watch.sinks import Stream
from differ.writing import write_whole


@click.command("demo")
@destination_options(["text", "json", "markdown", "html"])
@project_options
def command(destinations: Sequence[Destination], **_: object) -> None:
    """Run the watcher over two bundled Doxygen builds, print its report, and exit.

    It works in a temporary folder, and leaves nothing behind.

    \b
    Example:
      differ demo
    """
    DaemonLog(as_json=False, verbose=False)
    options = ReportOptions()
    for _format, file in destinations:
        if file:
            write_whole(file, "")  # the daemon appends
    run_demo(
        [
            Stream(f, file, "all", options if file else on_terminal(options))
            for f, file in destinations
        ]
    )
