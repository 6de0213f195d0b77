"""What readers may ask of a source's files."""

import errno
import os
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from typing import NamedTuple


class FolderEntry(NamedTuple):
    """A file or a folder, as its parent folder lists it."""

    name: str
    is_folder: bool
    is_link: bool = False


class FileEnds(NamedTuple):
    """The first and last bytes of a file. They overlap when the file is short."""

    head: bytes
    tail: bytes
    size: int


class Tree(ABC):
    """Read-only files under one root.

    Paths are relative, with `/`; the root is `""`. Nothing leads outside the root: such a
    path, like a dangling or looping link, does not exist. Reading what does not exist raises
    `FileNotFoundError`, and reading a file over the size limit raises `LimitError`. What exists
    but cannot be read raises `SourceError`, so that it never passes for absent.
    """

    label: str  # what messages call the root

    @abstractmethod
    def entries(self, folder: str = "") -> list[FolderEntry]:
        """Returns what a folder holds, sorted by name, or nothing if it is no folder."""

    @abstractmethod
    def read(self, path: str) -> bytes:
        """Returns all of a file."""

    @abstractmethod
    def stamp(self, path: str) -> Hashable | None:
        """Returns a value that differs once the file has changed, or None if there is no file."""

    def ends(self, path: str, head: int, tail: int) -> FileEnds:
        """Returns at least that many bytes from each end, reading no more where possible."""
        data = self.read(path)
        return FileEnds(data[:head], data[-tail:] if tail else b"", len(data))

    def modified(self, path: str) -> float | None:
        """Returns when a file was last written, if the tree knows. Copying can reorder these."""
        return None

    def can_trust(self, stamp: Hashable) -> bool:
        """Tells whether a stamp that this tree gave is sure to differ after any later change."""
        return True

    def walk(self, folder: str = "", depth: int = 8) -> Iterator[str]:
        """Yields the path of each file in a folder and down to `depth` folders below it."""
        return self._walk(folder, depth, follow_links=True)

    def _walk(self, folder: str, depth: int, follow_links: bool) -> Iterator[str]:
        # One linked folder on a path at most: folders that link to each other multiply.
        for name, is_folder, is_link in self.entries(folder):
            path = f"{folder}/{name}" if folder else name
            if not is_folder:
                yield path
            elif depth and (follow_links or not is_link):
                yield from self._walk(path, depth - 1, follow_links and not is_link)

    def describe(self, path: str) -> str:
        """Returns what messages call a path of this tree."""
        if not path:
            return self.label
        return self.label + path if self.label.endswith(("/", ":")) else f"{self.label}/{path}"

    def close(self) -> None:  # noqa: B027 - most trees hold nothing open
        """Releases what the tree holds open."""


def absent(tree: Tree, path: str) -> FileNotFoundError:
    """Returns the error for reading a path that the tree lacks."""
    return FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), tree.describe(path))
