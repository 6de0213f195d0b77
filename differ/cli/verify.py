import click

from differ.api.snapshots import open_store
from differ.cli.output import Output, with_output
from differ.cli.project import with_config
from differ.config.settings import Config
from differ.store.verify import verify


@click.command("verify")
@with_output("verify")
@with_config
def command(output: Output, config: Config) -> None:
    """Check the database and every snapshot for damage. Exits with 2 if there is any.

    \b
    Example:
      differ verify --store snapshots
    """
    output.write(verify(open_store(config)))
