"""From the configuration's `[[sink]]` tables to sinks."""

from differ.config.daemon import CommandSink, FilesSink, NotifySink
from differ.config.settings import Config
from differ.report.options import options_for
from differ.watch.sinks.base import Sink
from differ.watch.sinks.folder import FolderSink
from differ.watch.sinks.notify import AppriseSink
from differ.watch.sinks.program import ProgramSink


def configured_sinks(config: Config) -> list[Sink]:
    """Returns the configured sinks but the terminal, which the command line sets up."""
    options = options_for(config)
    sinks: list[Sink] = []
    for own in config.sinks:
        if isinstance(own, FilesSink):
            sinks.append(FolderSink(own, config, options))
        elif isinstance(own, CommandSink):
            sinks.append(ProgramSink(own, options))
        elif isinstance(own, NotifySink):
            sinks.append(AppriseSink(own, options))
    return sinks
