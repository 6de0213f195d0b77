"""The `differ watch` command."""

import signal
import sys
import threading
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import click
from msgspec.structs import replace

from differ.cli.options import configure, project_options
from differ.cli.output import Destination, destination_options
from differ.config.daemon import FilesSink, TerminalSink
from differ.config.places import place_named
from differ.config.settings import Config
from differ.report.options import ReportOptions
from differ.sources.load import configured_source
from differ.watch.daemon import Daemon, DaemonSetup, configured_sinks
from differ.watch.logs import DaemonLog
from differ.watch.memory import give_large_blocks_back
from differ.watch.sinks.base import Sink
from differ.watch.sinks.stream import StreamSink, when_reader_leaves


@click.command("watch")
@click.argument("folder", required=False, type=click.Path())
@click.option("--layout", type=click.Choice(["single", "releases"]), help="[default: single]")
@click.option("--once", is_flag=True, help="Take what is there, report, and exit. For cron.")
@click.option("--poll", is_flag=True, help="Do not rely on file events. For network mounts.")
@click.option(
    "--reports", type=click.Path(path_type=Path), metavar="FOLDER", help="Keep reports here."
)
@click.option("--log-format", type=click.Choice(["plain", "json"]), default="plain")
@click.option("--verbose", "-v", is_flag=True, help="Log the files seen, opened and parsed.")
@destination_options(["text", "json", "markdown"])
@project_options
def watch_command(
    folder: str | None,
    layout: str | None,
    once: bool,
    poll: bool,
    reports: Path | None,
    log_format: str,
    verbose: bool,
    destinations: Sequence[Destination],
    config_file: Path | None,
    store_folder: Path | None,
) -> int:
    """Snapshot each whole build in FOLDER, and report it against the one before.

    With --layout releases, each subfolder of FOLDER is one release or branch.
    With --once, it exits with 1 if a report is left undelivered.

    \b
    Examples:
      differ watch build/docs
      differ watch src:.
      differ watch https://example.org/docs/
      differ watch /srv/docs --layout releases --reports reports
    """

    def load() -> DaemonSetup:
        config = configure(config_file, store_folder)
        config = replace(
            config,
            source=replace(config.source, layout=layout or config.source.layout),
            watch=replace(config.watch, poll=poll or config.watch.poll),
            sinks=(*config.sinks, FilesSink(name="--reports", path=reports))
            if reports
            else config.sinks,
        )
        sinks = [*_streams(destinations, config), *configured_sinks(config)]
        place = configured_source(config) if folder is None else place_named(folder)
        return DaemonSetup(place, config, sinks)

    daemon = Daemon(load, DaemonLog(log_format == "json", verbose).show_status)
    signals: list[int] = []

    def stop(number: int) -> None:
        signals.append(number)
        daemon.stop()

    for number in (signal.SIGTERM, signal.SIGINT):
        _on_signal(number, partial(stop, number))
    if sys.platform == "win32":
        _on_signal(signal.SIGBREAK, partial(stop, signal.SIGINT))
    else:
        _on_signal(signal.SIGHUP, daemon.reload)
    if once:
        is_delivered = daemon.run_once()
        return 128 + signals[0] if signals else int(not is_delivered)
    if any(destination.file is None for destination in destinations):
        when_reader_leaves(daemon.stop)
    give_large_blocks_back()
    daemon.run()
    return 0


def _streams(destinations: Sequence[Destination], config: Config) -> list[Sink]:
    on = next((sink.on for sink in config.sinks if isinstance(sink, TerminalSink)), "all")
    return [
        StreamSink(each.format, each.file, on, each.adapt(ReportOptions())) for each in destinations
    ]


def _on_signal(number: signal.Signals, action: Callable[[], None]) -> None:
    # A handler that took a lock itself could meet the main thread holding it.
    signal.signal(number, lambda *_: threading.Thread(target=action, daemon=True).start())
