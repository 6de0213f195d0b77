"""The `differ weight` command."""

from collections.abc import Sequence

import click

from differ.api.weight import weigh
from differ.cli.options import configuration_option, everything_option, with_config
from differ.cli.output import Destination, destination_options, write_result
from differ.cli.progress import progress_bar
from differ.config.settings import Config
from differ.report.options import options_for
from differ.report.weight import WEIGHT_FORMATS


@click.command("weight")
@click.argument("source", required=False)
@click.option(
    "--header",
    "headers",
    multiple=True,
    metavar="GLOB",
    help="Weigh these files; repeatable. [default: the units, else the public headers]",
)
@configuration_option
@click.option("--names/--no-names", default=True, help="Look for unused includes. [default: yes]")
@click.option("--compiler", metavar="PROGRAM", help="Have this GCC or Clang weigh outside headers.")
@click.option("--edit-public", is_flag=True, help="Let the patch change public headers too.")
@everything_option("List every root and every cut.")
@destination_options(WEIGHT_FORMATS)
@with_config
def weight_command(
    source: str | None,
    headers: tuple[str, ...],
    configuration: str | None,
    names: bool,
    compiler: str | None,
    edit_public: bool,
    everything: bool,
    destinations: Sequence[Destination],
    config: Config,
) -> None:
    """Say what each include costs the build, which to cut, and which are unused.

    \b
    Examples:
      differ weight src:.
      differ weight build/docs --header 'include/**' --format html --output weight.html
      differ weight src:. --format patch | git apply --allow-empty
    """
    with progress_bar() as progress:
        result = weigh(
            source,
            config,
            headers=headers,
            configuration=configuration,
            names=names,
            compiler=compiler,
            edit_public=edit_public,
            progress=progress,
        )
    write_result(result, WEIGHT_FORMATS, destinations, options_for(config, everything))
