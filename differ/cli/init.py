"""The `differ init` command."""

from pathlib import Path

import click

from differ.api.setup import write_config
from differ.cli.output import print_result
from differ.cli.project import project_options
from differ.config.web import path_or_address
from differ.wording import printable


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
def command(
    folder: str | None,
    installed: Path | None,
    force: bool,
    config_file: Path | None,
    store_folder: Path | None,
) -> None:
    """Find the Doxygen output, or take FOLDER for it, and write a commented differ.toml.

    \b
    Examples:
      differ init
      differ init build/docs --installed /usr/local/include
    """
    place = None if folder is None else path_or_address(folder)
    setup = write_config(
        config_file or Path("differ.toml"), place, store_folder, force=force, installed=installed
    )
    lines = [f"Wrote {setup.file}.", *setup.remarks, "", "Next:"]
    lines += [
        "  differ show -f json -o snapshots/baseline.json   # a baseline to commit",
        "  differ check --against baseline                  # the gate, after the next build",
        "  differ watch                                     # a report for each build",
    ]
    print_result("".join(f"{printable(line)}\n" for line in lines))
