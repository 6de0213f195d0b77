"""Words a failure for the user."""

import os

from differ.errors import DifferError
from differ.wording import printable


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
        return DifferError(place + os.strerror(error.errno))
    if isinstance(error, MemoryError):
        return DifferError("There is not enough memory.")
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
