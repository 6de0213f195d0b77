"""The `differ completion` command."""

import click
from click.shell_completion import get_completion_class

from differ.cli.project import project_options


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@project_options
def command(shell: str, **_: object) -> None:
    """Print the script that completes differ's commands and options in SHELL.

    \b
    Example:
      eval "$(differ completion bash)"
    """
    completion = get_completion_class(shell)
    assert completion is not None
    root = click.get_current_context().find_root().command
    click.echo(completion(root, {}, "differ", "_DIFFER_COMPLETE").source())
