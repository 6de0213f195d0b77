"""The `differ` command, and the one place where errors become messages and exit codes."""

import gc
import os
import sys
from importlib import import_module

import click
from click.exceptions import NoArgsIsHelpError

from differ.cli.streams import guard_standard_streams
from differ.errors import DifferError
from differ.version import VERSION
from differ.wording import printable, suggest

# The module that has `NAME_command`, and the summary, which is here so that `--help` loads none.
COMMANDS = {
    "demo": ("demo", "See the watcher report on two bundled Doxygen builds."),
    "init": ("setup", "Find the docs or the sources, and write a configuration."),
    "watch": ("watch", "Snapshot each whole build and report what changed."),
    "snapshot": ("snapshots", "Store the include graph of docs, sources or commits."),
    "diff": ("diff", "Report the edges added and removed between two graphs."),
    "check": ("check", "Gate a release on the rules, against a baseline."),
    "notes": ("diff", "Say what a release changes for users of its headers."),
    "breaks": ("breaks", "Name the lines of your code that a library's upgrade breaks."),
    "weight": ("weight", "Say what each include costs the build, and which can go."),
    "show": ("queries", "Describe one graph, or export it."),
    "why": ("queries", "Show the chain of includes from a file to a target."),
    "dependents": ("queries", "List the files that depend on a header."),
    "history": ("queries", "Show when a file's edges came and went."),
    "log": ("snapshots", "List the snapshots, newest first."),
    "status": ("status", "Report the daemon's health."),
    "undelivered": ("status", "List, retry or drop the reports that were set aside."),
    "verify": ("snapshots", "Check the store for damage."),
    "remove": ("snapshots", "Remove snapshots from the store."),
    "schema": ("schema", "Print the JSON Schema of an output or the configuration."),
    "completion": ("setup", "Print the shell completion script."),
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
        module = import_module(f"differ.cli.{COMMANDS[cmd_name][0]}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, message="differ %(version)s")
@click.option("--debug", is_flag=True, expose_value=False, help="Show a traceback on failure.")
@click.pass_context
def cli(context: click.Context) -> None:
    """Report the #include edges that Doxygen output or sources gained and lost.

    \b
    Example:
      differ diff old/html new/html
    """
    if context.invoked_subcommand != "watch":
        gc.disable()  # graphs hold no cycles, and collecting would only walk them again and again
        from differ.workers import use_all_cores

        use_all_cores()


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


def explain(error: Exception) -> str:
    """Returns the lines for standard error. No text from the input can start a line of its own."""
    failure = _as_differ_error(error)
    lines = [f"error: {failure.summary}", *(f"  {detail}" for detail in failure.details)]
    if failure.hint:
        lines.append(f"hint: {failure.hint}")
    return "".join(f"{printable(line)}\n" for line in lines)


def _as_differ_error(error: Exception) -> DifferError:
    if _lacks_current_folder(error):
        return DifferError("The current folder no longer exists.", "Change to one that does.")
    if isinstance(error, DifferError):
        return error
    if isinstance(error, OSError) and error.errno:
        place = f"{error.filename}: " if error.filename else ""
        return DifferError(
            place + os.strerror(error.errno),
            "Check that path, and the room on its disk. --debug shows more.",
        )
    if isinstance(error, MemoryError):
        return DifferError(
            "There is not enough memory.",
            "Name a smaller folder, or pass --no-names where the command has it.",
        )
    return DifferError(
        f"a bug in differ: {type(error).__name__}: {error}",
        "Run again with --debug, and report the traceback.",
    )


def _lacks_current_folder(error: Exception) -> bool:
    """Tells whether the error comes from a missing file while the current folder is deleted."""
    if not any(isinstance(each, FileNotFoundError) for each in (error, error.__context__)):
        return False
    try:
        os.getcwd()
    except FileNotFoundError:
        return True
    return False
