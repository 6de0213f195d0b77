"""A folder on disk. Readers ask for thousands of files, so each costs only its system calls."""

import errno
import os
import posixpath
import stat
import sys
import time
from collections.abc import Hashable
from typing import NamedTuple

from differ.errors import SourceError
from differ.tree import disk, limits
from differ.tree.base import FileEnds, FolderEntry, Tree, absent, is_litter

_NO_SUCH_FILE = frozenset(
    {errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG, errno.ENXIO, errno.ENODEV}
)
_SECOND = 1_000_000_000
_FINE_TICK = _SECOND // 10  # well above a kernel's clock tick
_COARSE_TICK = 3 * _SECOND  # FAT counts in steps of two seconds


class FileStamp(NamedTuple):
    """What the file system says of a file, all of which a write may change."""

    size: int
    mtime_ns: int
    ctime_ns: int
    inode: int

    @classmethod
    def of(cls, status: os.stat_result) -> "FileStamp":
        return cls(status.st_size, status.st_mtime_ns, disk.change_time(status), status.st_ino)

    def is_recent(self, taken_ns: int) -> bool:
        """Tells whether a write just after `taken_ns` could leave the file with these times."""
        tick = _FINE_TICK if self.ctime_ns % _FINE_TICK else _COARSE_TICK
        # Anyone can set mtime, so one far in the future says nothing.
        return self.ctime_ns > taken_ns - tick or abs(self.mtime_ns - taken_ns) < tick


class FolderTree(Tree):
    """The files under a folder. Make a new one for each look at the folder.

    Links to folders, the root included, are resolved once. So one look sees one build, even if
    a link is swapped meanwhile.
    """

    def __init__(self, path: str | os.PathLike[str], label: str | None = None) -> None:
        self.label = os.fspath(path) if label is None else label
        self.root = os.path.join(os.path.realpath(path), "")
        self.broken_links = {}
        self._opened_ns = time.time_ns()
        self._folders = {"": self.root}  # where each really is, with a final separator

    def entries(self, folder: str = "") -> list[FolderEntry]:
        place = self._folder(folder)
        if place is None:
            return []
        found = []
        try:
            with os.scandir(place) as listing:
                for item in listing:
                    if is_litter(item.name):
                        continue
                    if item.is_file(follow_symlinks=False):
                        found.append(FolderEntry(item.name, False))
                    elif disk.is_plain_folder(item):
                        found.append(FolderEntry(item.name, True))
                    elif entry := self._link_entry(folder, item.name):
                        found.append(entry)
        except OSError as error:
            self._raise_unless_absent(error, folder)
            return []
        found.sort()
        return found

    def stamp(self, path: str) -> FileStamp | None:
        place = self._place(path)
        if place is None:
            return None
        try:
            status = os.lstat(place)
            if disk.is_link(place, status):
                status = os.lstat(self._follow(place))
        except (OSError, ValueError) as error:
            self._raise_unless_absent(error, path)
            return None
        if not stat.S_ISREG(status.st_mode):
            return None
        return FileStamp.of(status)

    def modified(self, path: str) -> float | None:
        stamp = self.stamp(path)
        return None if stamp is None else stamp.mtime_ns / _SECOND

    def can_trust(self, stamp: Hashable) -> bool:
        return isinstance(stamp, FileStamp) and not stamp.is_recent(self._opened_ns)

    def read(self, path: str) -> bytes:
        descriptor, size = self._open(path)
        try:
            return _read_at(descriptor, 0, size)
        except OSError as error:
            raise self._unreadable(error, path) from error
        finally:
            os.close(descriptor)

    def ends(self, path: str, head: int, tail: int) -> FileEnds:
        descriptor, size = self._open(path)
        try:
            if size <= head + tail:
                return FileEnds.of(_read_at(descriptor, 0, size), head, tail)
            return FileEnds(
                _read_at(descriptor, 0, head), _read_at(descriptor, size - tail, tail), size
            )
        except OSError as error:
            raise self._unreadable(error, path) from error
        finally:
            os.close(descriptor)

    def _open(self, path: str) -> tuple[int, int]:
        """Opens a regular file, and returns its descriptor and its size."""
        place = self._place(path)
        if place is None:
            raise absent(self, path)
        try:
            try:
                descriptor = disk.open_unless_link(place)
            except OSError:
                descriptor = disk.open_unless_link(self._follow(place))
        except (OSError, ValueError) as error:
            self._raise_unless_absent(error, path)
            raise absent(self, path) from None
        status = os.fstat(descriptor)
        is_file = stat.S_ISREG(status.st_mode)
        if is_file and status.st_size <= limits.FILE_SIZE:
            return descriptor, status.st_size
        os.close(descriptor)
        raise limits.file_too_large(self.describe(path)) if is_file else absent(self, path)

    def _place(self, path: str) -> str | None:
        """Returns where a path is on disk. Only its last part can still be a link."""
        folder, slash, name = path.rpartition("/")
        if (slash and not folder) or not disk.is_plain_path(name):
            return None
        place = self._folders.get(folder) or self._folder(folder)
        return None if place is None else place + name

    def _folder(self, folder: str) -> str | None:
        if folder in self._folders:
            return self._folders[folder]
        names = posixpath.normpath(folder).split("/")
        if names[0] in ("", "..") or not disk.is_plain_path(folder):
            return None
        trail = [self.root]
        for name in names if names != ["."] else []:
            try:
                place = self._subfolder(trail, name)
            except (OSError, ValueError) as error:
                self._raise_unless_absent(error, folder)
                return None
            if place is None:
                return None
            trail.append(place)
        self._folders[folder] = trail[-1]
        return trail[-1]

    def _subfolder(self, trail: list[str], name: str) -> str | None:
        place = trail[-1] + name
        status = os.lstat(place)
        if disk.is_link(place, status):
            place = self._follow(place)
            if any(passed.startswith(place + os.sep) for passed in trail):
                return None  # it leads back to where it came from
            status = os.lstat(place)
        return place + os.sep if stat.S_ISDIR(status.st_mode) else None

    def _follow(self, place: str) -> str:
        """Returns where a link ends. One that ends outside the root is as good as dangling."""
        target = os.path.realpath(place)
        if not target.startswith(self.root):
            raise FileNotFoundError(errno.ENOENT, "outside the root")
        return target

    def _link_entry(self, folder: str, name: str) -> FolderEntry | None:
        path = posixpath.join(folder, name)
        if self.stamp(path) is not None:
            return FolderEntry(name, False, True)
        if self._folder(path):
            return FolderEntry(name, True, True)
        self.broken_links[path] = disk.loops(self.root + path)
        return None

    def _raise_unless_absent(self, error: OSError | ValueError, path: str) -> None:
        # ValueError is a name that no file can have, such as one with a NUL.
        if isinstance(error, OSError) and error.errno not in _NO_SUCH_FILE:
            raise self._unreadable(error, path) from error

    def _unreadable(self, error: OSError, path: str) -> SourceError:
        return unreadable(self.describe(path), error)


def unreadable(label: str, error: OSError) -> SourceError:
    """Returns the error for something that exists and cannot be read."""
    hint = "Give the user who runs differ read access to it and to the folders above it."
    if sys.platform == "win32":
        hint = "Close any program that has it open, or give this user read access to it."
    return SourceError(
        f"Cannot read {label}: {error.strerror or error}.",
        hint if isinstance(error, PermissionError) else None,
    )


def _read_at(descriptor: int, offset: int, size: int) -> bytes:
    data = disk.read_at(descriptor, size, offset) if size else b""
    # Network file systems may give less than was asked for.
    while len(data) < size and (
        more := disk.read_at(descriptor, size - len(data), offset + len(data))
    ):
        data += more
    return data
