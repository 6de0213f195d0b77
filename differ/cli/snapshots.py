"""The commands on the store's snapshots: `snapshot`, `log`, `remove` and `verify`."""

from collections.abc import Sequence

import click

from differ.api.snapshots import open_store, snapshot
from differ.cli.options import accept_scope_option, names_option, timeline_option, with_config
from differ.cli.output import Destination, destination_options, write_result
from differ.cli.progress import progress_bar
from differ.config.settings import Config
from differ.report.store import LOG_FORMATS, REMOVE_FORMATS, SNAPSHOT_FORMATS, VERIFY_FORMATS
from differ.store.verify import verify


@click.command("snapshot")
@click.argument("source", required=False)
@click.option("--name", help="What to call it. [default: the UTC time]")
@click.option("--replace", is_flag=True, help="Replace a snapshot of that name.")
@names_option("Keep the names that each header declares, for `differ breaks`.")
@accept_scope_option
@click.option("--verbose", "-v", is_flag=True, help="Count the files seen, opened and parsed.")
@destination_options(SNAPSHOT_FORMATS)
@with_config
def snapshot_command(
    source: str | None,
    name: str | None,
    replace: bool,
    names: bool,
    accept_scope: bool,
    verbose: bool,
    destinations: Sequence[Destination],
    config: Config,
) -> None:
    """Store the include graph of SOURCE.

    With git:A..B:PATH or src:git:A..B, store that of each commit after A that changed it.

    \b
    Examples:
      differ snapshot build/docs --name v1.0
      differ snapshot src:git:v1.0..main
      differ snapshot git:gh-pages~20..gh-pages:html
    """
    on_counts = (lambda counts: click.echo(counts, err=True)) if verbose else None
    with progress_bar() as progress:
        stored = snapshot(
            source,
            name,
            config,
            replace=replace,
            accept_scope=accept_scope,
            names=names,
            progress=progress,
            on_counts=on_counts,
        )
    write_result(stored, SNAPSHOT_FORMATS, destinations)


@click.command("log")
@click.option("--limit", "-n", type=click.IntRange(min=1), help="List only so many.")
@timeline_option
@destination_options(LOG_FORMATS)
@with_config
def log_command(
    limit: int | None, timeline: str | None, destinations: Sequence[Destination], config: Config
) -> None:
    """List the snapshots, newest first.

    \b
    Example:
      differ log --timeline releases --limit 10
    """
    write_result(open_store(config).snapshots(timeline)[::-1][:limit], LOG_FORMATS, destinations)


@click.command("remove")
@click.argument("names", nargs=-1, required=True)
@destination_options(REMOVE_FORMATS)
@with_config
def remove_command(
    names: tuple[str, ...], destinations: Sequence[Destination], config: Config
) -> None:
    """Remove snapshots from the store. No other snapshot changes.

    \b
    Example:
      differ remove v1.0-rc1 v1.0-rc2
    """
    write_result(open_store(config).remove(names), REMOVE_FORMATS, destinations)


@click.command("verify")
@destination_options(VERIFY_FORMATS)
@with_config
def verify_command(destinations: Sequence[Destination], config: Config) -> None:
    """Check the database and every snapshot for damage. Exits with 2 if there is any.

    \b
    Example:
      differ verify --store snapshots
    """
    with progress_bar():
        verified = verify(open_store(config))
    write_result(verified, VERIFY_FORMATS, destinations)
