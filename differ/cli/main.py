"""The `differ` command, and the one place where errors become messages and exit codes."""

import gc
import sys
from importlib import import_module

import click
from click.exceptions import NoArgsIsHelpError

from differ.cli.explain import explain
from differ.cli.streams import guard_standard_streams
from differ.wording import printable, suggest

# Each is `command` in the module of its name. The summaries live here so that `--help` loads none.
COMMANDS = {
    "demo": "See the watcher report on two bundled Doxygen builds.",
    "init": "Find the Doxygen output and write a configuration.",
    "watch": "Snapshot each whole build and report what changed.",
    "snapshot": "Store the include graph of a Doxygen output.",
    "diff": "Report the edges added and removed between two graphs.",
    "check": "Gate a release on the rules, against a baseline.",
    "notes": "Say what a release changes for users of its headers.",
    "breaks": "Name the lines of your code that a library's upgrade breaks.",
    "show": "Describe one graph, or export it.",
    "why": "Show the chain of includes from a file to a target.",
    "dependents": "List the files that depend on a header.",
    "history": "Show when a file's edges came and went.",
    "log": "List the snapshots, newest first.",
    "status": "Report the daemon's health.",
    "undelivered": "List, retry or drop the reports that were set aside.",
    "verify": "Check the store for damage.",
    "remove": "Remove snapshots from the store.",
    "schema": "Print the JSON Schema of an output or the configuration.",
    "completion": "Print the shell completion script.",
}


class _LazyGroup(click.Group):
    """A group that imports a command only when it is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            if ctx.resilient_parsing:
                return None
            ctx.fail(f"No such command {cmd_name!r}; {suggest(cmd_name, COMMANDS)}")
        command: click.Command = import_module(f"differ.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="doxygen-differ", message="differ %(version)s")
@click.option("--debug", is_flag=True, expose_value=False, help="Show a traceback on failure.")
@click.pass_context
def cli(context: click.Context) -> None:
    """Report the #include edges that Doxygen output gained and lost.

    \b
    Example:
      differ diff old/html new/html
    """
    if context.invoked_subcommand != "watch":
        gc.disable()  # graphs hold no cycles, and collecting would only walk them again and again


def main() -> None:
    """Runs the command line, and exits with the command's code."""
    guard_standard_streams()
    try:
        # Some options take globs, which click would expand on Windows.
        code = cli.main(prog_name="differ", standalone_mode=False, windows_expand_args=False)
    except (NoArgsIsHelpError, click.MissingParameter) as error:
        error.show()  # these take several lines, and quote no argument
        code = 2
    except click.UsageError as error:
        click.UsageError(printable(error.format_message()), error.ctx).show()
        code = 2
    except click.Abort:
        code = 130
    except Exception as error:
        if "--debug" in sys.argv:
            import traceback

            traceback.print_exception(error)
        sys.stderr.write(explain(error))
        code = 2
    gc.freeze()  # or Python walks every object once more as it ends
    sys.exit(code)
