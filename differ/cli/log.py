import click

from differ.api.snapshots import open_store
from differ.cli.output import Output, with_output
from differ.cli.project import with_config
from differ.config.settings import Config


@click.command("log")
@click.option("--limit", "-n", type=click.IntRange(min=1), help="List only so many.")
@with_output("log")
@with_config
def command(limit: int | None, output: Output, config: Config) -> None:
    """List the snapshots, newest first.

    \b
    Example:
      differ log --limit 10
    """
    output.write(open_store(config).snapshots()[::-1][:limit])
