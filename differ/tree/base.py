"""What readers may ask of a source's files."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from typing import NamedTuple


class Entry(NamedTuple):
    name: str
    is_folder: bool


class Ends(NamedTuple):
    """The first and last bytes of a file. They overlap when the file is short."""

    head: bytes
    tail: bytes
    size: int


class Tree(ABC):
    """Read-only files under one root.

    Paths are relative, with `/`; the root is `""`. Nothing leads outside the root: such a
    path, like a dangling or looping link, does not exist. Reading what does not exist raises
    `FileNotFoundError`, and reading a file over the size limit raises `LimitError`.
    """

    label: str  # what messages call the root

    @abstractmethod
    def entries(self, folder: str = "") -> list[Entry]:
        """What a folder holds, sorted by name; nothing if it is no folder."""

    @abstractmethod
    def read(self, path: str) -> bytes: ...

    @abstractmethod
    def stamp(self, path: str) -> Hashable | None:
        """A value that differs once the file has changed, or None if there is no such file."""

    def ends(self, path: str, head: int, tail: int) -> Ends:
        """At least that many bytes from each end, without reading the rest where possible."""
        data = self.read(path)
        return Ends(data[:head], data[-tail:] if tail else b"", len(data))

    def walk(self, folder: str = "", depth: int = 8) -> Iterator[str]:
        """The path of each file in a folder and down to `depth` folders below it."""
        for entry in self.entries(folder):
            path = f"{folder}/{entry.name}" if folder else entry.name
            if not entry.is_folder:
                yield path
            elif depth:
                yield from self.walk(path, depth - 1)

    def close(self) -> None:  # noqa: B027 - most trees hold nothing open
        """Releases what the tree holds open."""
