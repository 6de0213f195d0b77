"""The options that several commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from differ.config.load import load_config
from differ.config.settings import Config

Callback = Callable[..., Any]
configuration_option = click.option(
    "--configuration",
    metavar="NAME",
    help="A [[configuration]]. [default: Doxygen's, or GCC's for src:]",
)
in_option = click.option(
    "--in", "source", metavar="SOURCE", help="[default: source.path, else @latest]"
)
timeline_option = click.option(
    "--timeline",
    metavar="NAME",
    help="Follow only one: builds, releases, manual, or a branch or release by its name.",
)
accept_scope_option = click.option(
    "--accept-scope", is_flag=True, help="Take a collapsed scope as intended."
)


def configure(config_file: Path | None, store_folder: Path | None) -> Config:
    """Returns the configuration, with `--store` in place of its own store."""
    config = load_config(config_file)
    if store_folder is None:
        return config
    return replace(config, store=replace(config.store, path=store_folder))


def project_options(callback: Callback) -> Callback:
    """Adds `--config`, `--store` and `--debug`, as `config_file` and `store_folder`."""
    options = [
        click.option("--debug", is_flag=True, expose_value=False, help="Show tracebacks."),
        click.option(
            "--store",
            "store_folder",
            type=click.Path(path_type=Path, file_okay=False),
            metavar="FOLDER",
            help="The store. [default: snapshots/]",
        ),
        click.option(
            "--config",
            "config_file",
            type=click.Path(path_type=Path, dir_okay=False),
            help="The configuration. [default: differ.toml]",
        ),
    ]
    for option in options:
        callback = option(callback)
    return callback


def everything_option(text: str) -> Callable[[Callback], Callback]:
    """Adds `--all` with that help text, and passes it as `everything`."""
    return click.option("--all", "everything", is_flag=True, help=text)


def names_option(text: str) -> Callable[[Callback], Callback]:
    return click.option("--names", is_flag=True, help=text)


def with_config(callback: Callback) -> Callback:
    """Adds the project options, and passes what they lead to as `config`."""

    @wraps(callback)
    def configured(config_file: Path | None, store_folder: Path | None, **rest: Any) -> Any:
        return callback(config=configure(config_file, store_folder), **rest)

    return project_options(configured)
