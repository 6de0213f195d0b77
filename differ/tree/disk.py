"""The calls on files in which Windows differs from other systems."""

import errno
import os
import re
import stat
import sys
from pathlib import Path

if sys.platform == "win32":
    # Another separator, a drive or a stream; a name that Windows would shorten; a device.
    _UNSAFE = re.compile(
        r'[\\:*?"<>|]|[^./][. ]+(?:/|$)|(?:^|/)(?:\.{3,}|[. ]* [. ]*)(?:/|$)'
        r"|(?:^|/)(?:con|prn|aux|nul|com\d|lpt\d|conin\$|conout\$) *(?:[./]|$)",
        re.I,
    )

    def is_plain_path(path: str) -> bool:
        """Tells whether a path with `/` means to the system what it seems to."""
        return _UNSAFE.search(path) is None

    def is_link(path: str, status: os.stat_result) -> bool:
        """Tells whether a name in a real folder is a link. Not every kind says so here."""
        is_elsewhere = os.path.normcase(os.path.realpath(path)) != os.path.normcase(path)
        return is_elsewhere or stat.S_ISLNK(status.st_mode)

    def is_plain_folder(entry: os.DirEntry[str]) -> bool:
        is_folder = entry.is_dir(follow_symlinks=False)
        return is_folder and not is_link(entry.path, entry.stat(follow_symlinks=False))

    def change_time(status: os.stat_result) -> int:
        """Returns when a file was last written or made. Windows does not give its change time."""
        return max(status.st_mtime_ns, status.st_ctime_ns)

    def open_unless_link(path: str) -> int:
        if is_link(path, status := os.lstat(path)) or stat.S_ISDIR(status.st_mode):
            raise FileNotFoundError(2, "it is no plain file")
        return os.open(path, os.O_RDONLY | os.O_BINARY)

    def read_at(descriptor: int, size: int, offset: int) -> bytes:
        os.lseek(descriptor, offset, os.SEEK_SET)
        return os.read(descriptor, size)

else:

    def is_plain_path(path: str) -> bool:
        return True

    def is_link(path: str, status: os.stat_result) -> bool:
        return stat.S_ISLNK(status.st_mode)

    def is_plain_folder(entry: os.DirEntry[str]) -> bool:
        return entry.is_dir(follow_symlinks=False)

    def change_time(status: os.stat_result) -> int:
        return status.st_ctime_ns

    def open_unless_link(path: str) -> int:
        # Without O_NONBLOCK, opening a FIFO waits for a writer.
        return os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW | os.O_NOCTTY)

    read_at = os.pread


def relative_to(path: str | Path, folder: str | Path = os.curdir) -> str:
    """Returns a path from that folder, with `/`. On another drive, that is the whole path."""
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:
        return Path(os.path.abspath(path)).as_posix()


def loops(place: str) -> bool:
    """Tells whether a link leads round in a circle."""
    try:
        os.stat(place)
    except OSError as error:
        return error.errno == errno.ELOOP
    return False
