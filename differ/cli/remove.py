import click

from differ.api.snapshots import open_store
from differ.cli.output import Output, with_output
from differ.cli.project import with_config
from differ.config.settings import Config


@click.command("remove")
@click.argument("names", nargs=-1, required=True)
@with_output("removed")
@with_config
def command(names: tuple[str, ...], output: Output, config: Config) -> None:
    """Remove snapshots from the store. No other snapshot changes.

    \b
    Example:
      differ remove v1.0-rc1 v1.0-rc2
    """
    output.write(open_store(config).remove(names))
