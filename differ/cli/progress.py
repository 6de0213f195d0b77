"""A progress bar on standard error, for work that is long and watched."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from differ.wording import printable

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE = 0.3  # seconds before a bar is worth drawing


class _Bar:
    """A bar that appears only once the work has taken a while."""

    def __init__(self) -> None:
        self.started = time.monotonic()
        self.display: Progress | None = None

    def update(self, doing: str, done: int, total: int) -> None:
        if time.monotonic() - self.started < _PATIENCE:
            return
        if self.display is None:
            self.display = _open_display()
        task = self.display.task_ids[0]
        self.display.update(task, description=printable(doing), completed=done, total=total or None)


def _open_display() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    display = Progress(*columns, console=Console(stderr=True), transient=True)
    display.add_task("", total=None)
    display.start()
    return display


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None] | None]:
    """Yields `progress(doing, done, total)`, or None when nobody is looking."""
    if not sys.stderr.isatty():
        yield None
        return
    bar = _Bar()
    try:
        yield bar.update
    finally:
        if bar.display is not None:
            bar.display.stop()
