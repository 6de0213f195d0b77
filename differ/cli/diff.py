"""The commands that compare two graphs: `diff` and `notes`."""

from collections.abc import Sequence

import click
from msgspec.structs import replace

from differ.api import compare
from differ.cli.options import accept_scope_option, everything_option, with_config
from differ.cli.output import Destination, destination_options, write_result
from differ.cli.progress import progress_bar
from differ.config.settings import Config
from differ.report.diff import DIFF_FORMATS
from differ.report.notes import NOTES_FORMATS
from differ.report.options import options_for
from differ.sources.load import load_pair


@click.command("diff")
@click.argument("old", default="@latest~1")
@click.argument("new", default="@latest")
@click.option("--raw", is_flag=True, help="Do not fold moves and retargeted includes.")
@everything_option("Leave nothing out.")
@click.option("--path", "paths", multiple=True, metavar="GLOB", help="Only changes that touch it.")
@click.option("--exit-code", is_flag=True, help="Exit with 1 if anything changed.")
@accept_scope_option
@destination_options(DIFF_FORMATS)
@with_config
def diff_command(
    old: str,
    new: str,
    raw: bool,
    everything: bool,
    paths: tuple[str, ...],
    exit_code: bool,
    accept_scope: bool,
    destinations: Sequence[Destination],
    config: Config,
) -> int:
    """Report the edges added and removed from OLD to NEW.

    Each is Doxygen output, an archive, git:REV:PATH, graph JSON or a snapshot; or plain sources, as
    src:FOLDER or src:git:REV. By default they are the last two snapshots.

    \b
    Examples:
      differ diff docs-1.0/html docs-1.1/html
      differ diff v1.0 v1.1 --path 'include/**' --report html=report.html
    """
    with progress_bar() as progress:
        before, after = load_pair(old, new, config, progress)
        changes = compare.diff(
            before.graph, after.graph, config, raw=raw, paths=paths, accept_scope=accept_scope
        )
    options = options_for(config, everything)
    if before.boxes and after.boxes:
        options = replace(options, maps=[before.boxes, after.boxes])
    write_result(compare.impact(changes, config), DIFF_FORMATS, destinations, options)
    return int(exit_code and changes.changed)


@click.command("notes")
@click.argument("old")
@click.argument("new")
@click.option("--public", multiple=True, metavar="GLOB", help="The public headers; repeatable.")
@click.option(
    "--names/--no-names",
    default=None,
    help="Compare what headers declare. [default: where both sides have it]",
)
@everything_option("Leave nothing out.")
@accept_scope_option
@destination_options(NOTES_FORMATS)
@with_config
def notes_command(
    old: str,
    new: str,
    public: tuple[str, ...],
    names: bool | None,
    everything: bool,
    accept_scope: bool,
    destinations: Sequence[Destination],
    config: Config,
) -> None:
    """Say what a release changes for those who include its public headers.

    \b
    Examples:
      differ notes v1.0 v1.1 --public 'include/**' --format markdown
      differ notes compiler:g++-12 compiler:g++-13
    """
    with progress_bar() as progress:
        changes = compare.diff(
            old, new, config, accept_scope=accept_scope, names=names, progress=progress
        )
        notes = compare.notes(changes, config, public, names=names, progress=progress)
    options = options_for(config, everything)
    write_result(notes, NOTES_FORMATS, destinations, options)
