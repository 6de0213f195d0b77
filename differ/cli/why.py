import click

from differ.analysis.queries import why
from differ.api import queries
from differ.cli.output import Output, with_output
from differ.cli.progress import progress_bar
from differ.cli.project import with_config
from differ.config.settings import Config


@click.command("why")
@click.argument("file")
@click.argument("target")
@click.option("--in", "source", metavar="SOURCE", help="[default: source.path, else @latest]")
@with_output("why")
@with_config
def command(file: str, target: str, source: str | None, output: Output, config: Config) -> None:
    """Show the shortest chain of includes from FILE to TARGET.

    The end of a path will do, if only one file has it.

    \b
    Example:
      differ why widget.h '<vector>' --in v1.0
    """
    with progress_bar() as progress:
        graph = queries.show(source or queries.default_source(config), config, progress=progress)
    output.write(why(graph, file, target))
