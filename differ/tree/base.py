"""What readers may ask of a source's files."""

import errno
import os
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from differ.errors import SourceError, UnfinishedBuildError


class LfsPointerError(UnfinishedBuildError):
    """A file is only a pointer to its content."""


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

    @classmethod
    def of(cls, data: bytes, head: int, tail: int) -> "FileEnds":
        return cls(data[:head], data[-tail:] if tail else b"", len(data))


class Tree(ABC):
    """Read-only files under one root.

    Paths are relative, with `/`; the root is `""`. Nothing leads outside the root: such a
    path, like a dangling or looping link, does not exist. Reading what does not exist raises
    `FileNotFoundError`, and reading a file over the size limit raises `LimitError`. What exists
    but cannot be read raises `SourceError`, so that it never passes for absent.
    """

    label: str  # what messages call the root
    broken_links: dict[
        str, bool
    ]  # those that `entries` has left out so far, and whether each loops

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
        return FileEnds.of(self.read(path), head, tail)

    def modified(self, path: str) -> float | None:
        """Returns when a file was last written, if the tree knows. Copying can reorder these."""
        return None

    def expect(self, paths: Iterable[str]) -> None:  # noqa: B027 - most trees are at hand
        """Hears which files are about to be read, so that a distant tree can get them together."""

    def has_any(self, paths: Sequence[str], samples: int = 4) -> bool:
        """Tells whether it has any of these files. A distant tree asks for `samples` at most."""
        wanted = set(paths)
        return any(
            (f"{folder}/{entry.name}" if folder else entry.name) in wanted
            for folder in {path.rpartition("/")[0] for path in paths}
            for entry in self.entries(folder)
        )

    def why_absent(self, path: str) -> str:
        """Returns the words that follow the name of a file which is needed, and is not there."""
        return "is missing"

    def cure_for_absent(self, path: str) -> str | None:
        """Returns a hint, if the file may be there and be withheld."""
        return None

    def may_be_whole(self, path: str) -> bool:
        """Tells whether a file that is missing or cut off here may be whole at its source."""
        return False

    def relative_link(self, folder: str, link: str) -> str:
        """Returns a link on a page in that folder as it leads from there, if it is in the tree."""
        return link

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
                with suppress(SourceError):  # it may be a stranger's, such as lost+found
                    yield from self._walk(path, depth - 1, follow_links and not is_link)

    def describe(self, path: str) -> str:
        """Returns what messages call a path of this tree."""
        if not path:
            return self.label
        return self.label + path if self.label.endswith(("/", ":")) else f"{self.label}/{path}"

    def close(self) -> None:  # noqa: B027 - most trees hold nothing open
        """Releases what the tree holds open."""


def is_litter(name: str) -> bool:
    """Tells whether a file or folder is one that macOS adds to a copy or an archive."""
    return name.startswith("._") or name in ("__MACOSX", ".DS_Store")


def absent(tree: Tree, path: str) -> FileNotFoundError:
    """Returns the error for reading a path that the tree lacks."""
    return FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), tree.describe(path))


def refuse_lfs_pointer(head: bytes, label: str) -> None:
    """Raises for the short text that Git LFS leaves in place of a file that it has not fetched."""
    if head.startswith(b"version https://git-lfs."):
        raise LfsPointerError(
            f"{label} is a Git LFS pointer, and not the file itself.",
            "Run `git lfs pull` in a checkout, and give the file or folder there.",
        )
