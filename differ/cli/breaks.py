"""The `differ breaks` command."""

from collections.abc import Sequence

import click

from differ.api.breaks import find_breaks
from differ.cli.options import accept_scope_option, everything_option, with_config
from differ.cli.output import Destination, destination_options, write_result
from differ.cli.progress import progress_bar
from differ.config.settings import Config
from differ.report.breaks import BREAKS_FORMATS
from differ.report.options import options_for


@click.command("breaks")
@click.argument("old")
@click.argument("new")
@click.argument("paths", metavar="PATH...", nargs=-1)
@click.option("-I", "folders", multiple=True, metavar="DIR", help="Look for headers here.")
@click.option("-D", "defines", multiple=True, metavar="MACRO[=VALUE]", help="Define a macro.")
@click.option("--std", metavar="VERSION", help="The language. [default: c++17, and c17 for .c]")
@click.option("--compile-commands", metavar="FILE", help="Take the units and their flags from it.")
@click.option("--configuration", metavar="NAME", help="A [[configuration]]. [default: each]")
@click.option("--compiler", metavar="PROGRAM", help="Assume the C++ library of this GCC or Clang.")
@click.option("--strict", is_flag=True, help="Exit with 1 if anything may break, too.")
@everything_option("Leave nothing out.")
@accept_scope_option
@destination_options(BREAKS_FORMATS)
@with_config
def breaks_command(
    old: str,
    new: str,
    paths: tuple[str, ...],
    folders: tuple[str, ...],
    defines: tuple[str, ...],
    std: str | None,
    compile_commands: str | None,
    configuration: str | None,
    compiler: str | None,
    strict: bool,
    everything: bool,
    accept_scope: bool,
    destinations: Sequence[Destination],
    config: Config,
) -> int:
    """Name the lines of your code that break when a library goes from OLD to NEW.

    A PATH is a file of your code, or a folder of them. Exits with 1 if anything breaks.

    \b
    Examples:
      differ breaks kiln-1.0.json kiln-1.1.json src -I include
      differ breaks compiler:g++-12 compiler:g++-13 --compile-commands build
      differ breaks v1.0 v1.1 src --format patch | git apply --allow-empty
    """
    if not paths and not compile_commands:
        raise click.UsageError("Name your code: a PATH, or --compile-commands FILE.")
    with progress_bar() as progress:
        result = find_breaks(
            old,
            new,
            paths,
            config,
            include_folders=folders,
            defines=defines,
            standard=std,
            compile_commands=compile_commands,
            configuration=configuration,
            compiler=compiler,
            accept_scope=accept_scope,
            progress=progress,
        )
    write_result(result, BREAKS_FORMATS, destinations, options_for(config, everything))
    return int(bool(result.findings) if strict else result.breaks)
