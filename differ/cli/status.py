import click

from differ.api.snapshots import open_store
from differ.cli.output import Output, with_output
from differ.cli.project import with_config
from differ.config.settings import Config
from differ.store.health import health_of


@click.command("status")
@with_output("status")
@with_config
def command(output: Output, config: Config) -> int:
    """Report the daemon's health. Exits with 1 if it is not running, or is unwell.

    \b
    Example:
      differ status --format json
    """
    health = health_of(open_store(config))
    output.write(health)
    return int(not health.is_well)
