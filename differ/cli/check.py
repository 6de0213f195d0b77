"""The `differ check` command."""

from collections.abc import Sequence

import click

from differ.api.gate import check
from differ.cli.options import accept_scope_option, everything_option, with_config
from differ.cli.output import Destination, destination_options, write_result
from differ.cli.progress import progress_bar
from differ.config.settings import Config
from differ.report.check import CHECK_FORMATS
from differ.report.options import options_for


@click.command("check")
@click.argument("source", required=False)
@click.option("--against", metavar="BASELINE", help="The last release. [default: check.baseline]")
@click.option("--strict", is_flag=True, help="Fail on undecided edges and on stale configuration.")
@everything_option("Show known and waived violations too.")
@accept_scope_option
@destination_options(CHECK_FORMATS)
@with_config
def check_command(
    source: str | None,
    against: str | None,
    strict: bool,
    everything: bool,
    accept_scope: bool,
    destinations: Sequence[Destination],
    config: Config,
) -> int:
    """Fail if SOURCE breaks a rule in a way that the baseline does not.

    Exits with 0 if it passes, 1 if it fails, and 2 if it cannot tell.

    \b
    Examples:
      differ check src:. --against src:git:origin/main
      differ check build/docs --against v1.0 --report sarif=differ.sarif
    """
    with progress_bar() as progress:
        result = check(
            source, against, config, strict=strict, accept_scope=accept_scope, progress=progress
        )
    write_result(result, CHECK_FORMATS, destinations, options_for(config, everything))
    return int(not result.passed)
