"""The commands that set differ up: `init` and `completion`."""

from pathlib import Path

import click
from click.shell_completion import get_completion_class

from differ.cli.options import project_options
from differ.cli.output import print_result
from differ.cli.progress import progress_bar
from differ.config.places import place_named
from differ.wording import printable

_NEXT_FOR_DOCS = [
    "  differ show -f json -o snapshots/baseline.json   # a baseline to commit",
    "  differ check --against baseline                  # judge the next build",
    "  differ watch                                     # a report for each build",
]
_NEXT_FOR_SOURCES = [
    "  differ check --against src:git:HEAD   # judge what you have not yet committed",
    "  differ show                           # the graph, and the folders taken to be searched",
    "  differ watch                          # a report for each change",
]


@click.command("init")
@click.argument("folder", required=False, type=click.Path())
@click.option(
    "--installed",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The installed include folder.",
)
@click.option("--force", is_flag=True, help="Overwrite an existing configuration.")
@project_options
def init_command(
    folder: str | None,
    installed: Path | None,
    force: bool,
    config_file: Path | None,
    store_folder: Path | None,
) -> None:
    """Find the Doxygen output, or take FOLDER for it, and write a commented differ.toml.

    Where there are sources and no docs, it takes the sources, as src:. does.

    \b
    Examples:
      differ init
      differ init src:.
      differ init build/docs --installed /usr/local/include
    """
    from differ.api.setup import write_config

    place = None if folder is None else place_named(folder)
    file = config_file or Path("differ.toml")
    with progress_bar():
        setup = write_config(file, place, store_folder, force=force, installed=installed)
    lines = [f"Wrote {setup.file}.", *setup.remarks, "", "Next:"]
    lines += _NEXT_FOR_SOURCES if setup.is_plain else _NEXT_FOR_DOCS
    print_result("".join(f"{printable(line)}\n" for line in lines))


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@project_options
def completion_command(shell: str, **_: object) -> None:
    """Print the script that completes differ's commands and options in SHELL.

    \b
    Example:
      eval "$(differ completion bash)"
    """
    completion = get_completion_class(shell)
    assert completion is not None
    root = click.get_current_context().find_root().command
    click.echo(completion(root, {}, "differ", "_DIFFER_COMPLETE").source())
