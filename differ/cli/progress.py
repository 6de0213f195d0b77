"""The bar that shows on a terminal once a command has taken a while."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from differ.wording import printable

_PATIENCE = 0.7  # seconds before a bar is worth drawing
_FRAME = 0.1
_SILENCE = 1.5  # seconds after which the last count is no longer what is being done
_STARTED = time.monotonic()
_drawing = threading.Lock()
if sys.platform != "win32":
    # A forked worker must not inherit what the drawing thread has half done, such as an import.
    os.register_at_fork(
        before=_drawing.acquire, after_in_parent=_drawing.release, after_in_child=_drawing.release
    )


class _Bar(threading.Thread):
    """It draws by itself, so that work which counts nothing shows too."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.is_over = threading.Event()
        self._last = "", 0, 0, -_SILENCE

    def update(self, doing: str, done: int, total: int) -> None:
        self._last = doing, done, total, time.monotonic()

    def run(self) -> None:
        if self.is_over.wait(max(_STARTED + _PATIENCE - time.monotonic(), _FRAME)):
            return
        with _drawing:
            from rich.console import Console
            from rich.live import Live
            from rich.progress_bar import ProgressBar
            from rich.table import Table
            from rich.text import Text

        console = Console(stderr=True)
        with Live(
            console=console, auto_refresh=False, transient=True, redirect_stdout=False
        ) as live:
            console.show_cursor()  # or a command that is killed would leave it hidden
            while not self.is_over.is_set():
                doing, done, total, told = self._last
                now = time.monotonic()
                if now - told > _SILENCE:
                    doing, done, total = "Working", 0, 0
                with _drawing:
                    row = Table.grid(padding=(0, 1))
                    bar = ProgressBar(total or None, done, width=30)
                    row.add_row(Text(printable(doing)), bar, f"{now - _STARTED:.0f} s")
                    live.update(row, refresh=True)
                self.is_over.wait(_FRAME)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None] | None]:
    """Yields `progress(doing, done, total)`, or None when nobody is looking."""
    if not sys.stderr.isatty():
        yield None
        return
    bar = _Bar()
    bar.start()
    try:
        yield bar.update
    finally:
        bar.is_over.set()
        bar.join()
