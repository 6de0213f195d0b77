"""Standard output and standard error, which may be closed, full or left by their reader."""

import io
import os
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, TextIO

from differ.errors import OutputError
from differ.files import write_all

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class _ResultFile(io.FileIO):
    """Standard output. A result that cannot be written is an error."""

    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            write_all(self.fileno(), bytes(data))
        except BrokenPipeError:
            pass  # `differ … | head` is no failure, and must not change the exit code
        except OSError as error:
            raise OutputError(
                f"Cannot write to standard output: {error.strerror}",
                "Make room there, or write to a file with --output.",
            ) from error
        return memoryview(data).nbytes


class _MessageFile(io.FileIO):
    """Standard error. A message that cannot be written changes neither the work nor its result."""

    def write(self, data: "ReadableBuffer", /) -> int:
        with suppress(OSError):
            write_all(self.fileno(), bytes(data))
        return memoryview(data).nbytes


def guard_standard_streams() -> None:
    """Replaces both streams, so that differ, click and rich can all print without further care.

    They keep no buffer, since Python exits with 120 if it cannot flush one at the end.
    """
    # A closed stream counts as /dev/null. Left closed, its number would go to the next file opened.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    sys.stdout = _text_stream(_ResultFile(1, "w", closefd=False), sys.stdout)
    sys.stderr = _text_stream(_MessageFile(2, "w", closefd=False), sys.stderr)


def _text_stream(file: io.FileIO, original: TextIO | None) -> TextIO:
    if sys.platform == "win32" and isinstance(original, io.TextIOWrapper) and _is_console(original):
        # Python writes to a console in UTF-16, whatever its code page.
        original.reconfigure(errors="backslashreplace", line_buffering=True)
        return original
    encoding = original.encoding if original else "utf-8"
    return io.TextIOWrapper(file, encoding, "backslashreplace", "\n", write_through=True)


def _is_console(stream: io.TextIOWrapper) -> bool:
    return type(getattr(stream.buffer, "raw", stream.buffer)).__name__ == "_WindowsConsoleIO"
