"""The commands that ask about a graph or a file: `show`, `why`, `dependents` and `history`."""

from collections.abc import Sequence

import click

from differ.analysis.queries import dependents, why
from differ.api.queries import default_source, history, show
from differ.cli.options import (
    configuration_option,
    everything_option,
    in_option,
    names_option,
    timeline_option,
    with_config,
)
from differ.cli.output import Destination, destination_options, write_result
from differ.cli.progress import progress_bar
from differ.config.settings import Config
from differ.model.graph import Graph
from differ.report.graph import GRAPH_FORMATS
from differ.report.options import ReportOptions
from differ.report.queries import DEPENDENTS_FORMATS, HISTORY_FORMATS, WHY_FORMATS


@click.command("show")
@click.argument("source", required=False)
@everything_option("List every file and its includes.")
@click.option("--lines", is_flag=True, help="Put line numbers and pages in the JSON.")
@names_option("Put in the JSON the names that each header declares, for `differ breaks`.")
@configuration_option
@destination_options(GRAPH_FORMATS)
@with_config
def show_command(
    source: str | None,
    everything: bool,
    lines: bool,
    names: bool,
    configuration: str | None,
    destinations: Sequence[Destination],
    config: Config,
) -> None:
    """Describe one graph. Its JSON is a snapshot that can be committed as a baseline.

    \b
    Examples:
      differ show html/types_8h__incl.map
      differ show build/docs --format json --output snapshots/v1.0.json
    """
    with progress_bar() as progress:
        graph = show(source, config, configuration=configuration, progress=progress, names=names)
    write_result(
        graph, GRAPH_FORMATS, destinations, ReportOptions(everything=everything, lines=lines)
    )


@click.command("why")
@click.argument("file")
@click.argument("target")
@in_option
@configuration_option
@destination_options(WHY_FORMATS)
@with_config
def why_command(
    file: str,
    target: str,
    source: str | None,
    configuration: str | None,
    destinations: Sequence[Destination],
    config: Config,
) -> None:
    """Show the shortest chain of includes from FILE to TARGET.

    The end of a path will do, if only one file has it.

    \b
    Example:
      differ why widget.h '<vector>' --in v1.0
    """
    graph = _graph_in(source, config, configuration)
    write_result(why(graph, file, target), WHY_FORMATS, destinations)


@click.command("dependents")
@click.argument("header")
@in_option
@everything_option("Leave nothing out.")
@configuration_option
@destination_options(DEPENDENTS_FORMATS)
@with_config
def dependents_command(
    header: str,
    source: str | None,
    everything: bool,
    configuration: str | None,
    destinations: Sequence[Destination],
    config: Config,
) -> None:
    """List the files that include HEADER, directly or through others.

    \b
    Example:
      differ dependents core/types.h --in v1.0
    """
    graph = _graph_in(source, config, configuration)
    write_result(
        dependents(graph, header),
        DEPENDENTS_FORMATS,
        destinations,
        ReportOptions(everything=everything),
    )


@click.command("history")
@click.argument("file")
@click.argument("target", required=False)
@click.option(
    "--reach", is_flag=True, help="Follow any chain to TARGET, and name the edge that did it."
)
@timeline_option
@destination_options(HISTORY_FORMATS)
@with_config
def history_command(
    file: str,
    target: str | None,
    reach: bool,
    timeline: str | None,
    destinations: Sequence[Destination],
    config: Config,
) -> None:
    """Show in which snapshots FILE gained and lost its includes, or just TARGET.

    \b
    Examples:
      differ history include/widget.h '<vector>'
      differ history include/widget.h '<regex>' --reach
    """
    with progress_bar() as progress:
        result = history(file, target, config, timeline=timeline, reach=reach, progress=progress)
    write_result(result, HISTORY_FORMATS, destinations)


def _graph_in(source: str | None, config: Config, configuration: str | None) -> Graph:
    """Returns the graph that `--in` names, or else the default one."""
    with progress_bar() as progress:
        return show(
            source or default_source(config), config, configuration=configuration, progress=progress
        )
