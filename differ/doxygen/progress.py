"""What a caller may learn of a reading's work. Importing this loads no parser."""

from collections.abc import Callable

from msgspec import Struct

# It is told what is being done, how many items are done, and how many there are.
ProgressCallback = Callable[[str, int, int], None]


class ReadCounts(Struct):
    """The numbers of files whose stamp was taken, that were opened, and that were parsed."""

    seen: int = 0
    opened: int = 0
    parsed: int = 0

    def __str__(self) -> str:
        return f"files: {self.seen} seen, {self.opened} opened, {self.parsed} parsed"
