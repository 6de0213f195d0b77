"""The `differ demo` command."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from differ.cli.output import Destination, destination_options, write_texts
from differ.cli.project import project_options
from differ.demo.run import run_demo
from differ.report.options import ReportOptions
from differ.watch.logs import DaemonLog
from differ.watch.sinks import StreamSink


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
    # A daemon appends, and retries what fails. Drafts let the demo write as other commands do.
    with TemporaryDirectory(prefix="differ-demo-") as folder:
        drafts = {each: Path(folder, str(number)) for number, each in enumerate(destinations)}
        run_demo(
            [
                StreamSink(each.format, draft, "all", each.adapt(ReportOptions()))
                for each, draft in drafts.items()
            ]
        )
        write_texts({each: draft.read_text("utf-8") for each, draft in drafts.items()})
