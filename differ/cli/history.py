import click

from differ.api.history import history
from differ.cli.output import Output, with_output
from differ.cli.project import with_config
from differ.config.settings import Config


@click.command("history")
@click.argument("file")
@click.argument("target", required=False)
@with_output("history")
@with_config
def command(file: str, target: str | None, output: Output, config: Config) -> None:
    """Show in which snapshots FILE gained and lost its includes, or just TARGET.

    \b
    Example:
      differ history include/widget.h '<vector>'
    """
    output.write(history(file, target, config))
