"""Reads and writes the files that the user names.

A read has a limit on its size. Nobody sees half of a write, and a failure costs nothing that was
there.
"""

import errno
import os
import re
import select
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from differ.errors import OutputError
from differ.wording import encoded

_DESCRIPTOR_PATH = re.compile(
    r"(?:/dev|/proc/(?P<process>\d+)(?:/task/\d+)?)/fd/(?P<number>\d{1,9})"
)
_DRAFT = re.compile(r"\.differ-[0-9a-f]{12}\.tmp")
_MOST_LINKS = 40  # as many as Linux follows
# A folder that takes no new file, or a file that is mounted by itself, as in a container.
_CANNOT_REPLACE = {errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY}
SETTINGS_MIB = 16  # a configuration, a file of macros or a Doxyfile
_MIB = 1 << 20


def write_whole(file: Path, text: str) -> None:
    """Writes the text as UTF-8, or raises `OutputError` and leaves the old file as it was.

    It makes missing folders, follows symbolic links, and keeps an existing file's mode. A pipe, a
    device or an open descriptor such as /dev/stdout cannot be replaced, so it just gets the text.
    """
    data = encoded(text)
    try:
        target = _follow_links(file)
        descriptor = _DESCRIPTOR_PATH.fullmatch(str(target))
        if descriptor and descriptor["process"] in (None, str(os.getpid())):
            _write_to_inherited(int(descriptor["number"]), data)
        elif descriptor or (target.exists() and not target.is_file()):
            with target.open("ab") as stream:
                stream.write(data)
        elif target.exists():
            _update(target, data)
        else:
            with _new_folders(target.parent):
                _move_into_place(target, data, None)
    except OSError as error:
        raise OutputError(
            f"Cannot write {file}: {error.strerror}",
            "Check that its folder can be written and has room, or name another file.",
        ) from error


def write_all(descriptor: int, data: bytes) -> None:
    """Writes all the data, unbuffered."""
    rest = memoryview(data)
    while rest:
        rest = rest[write_some(descriptor, rest) :]


def write_some(descriptor: int, data: memoryview) -> int:
    """Returns how many bytes it wrote. It waits for room even in a pipe that does not block."""
    while True:
        try:
            return os.write(descriptor, data)
        except BlockingIOError:
            select.select([], [descriptor], [])
        except OSError as error:
            if sys.platform == "win32" and error.errno == errno.EINVAL:
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None
            raise


def _follow_links(file: Path) -> Path:
    """Returns the real path, but stops at a descriptor, which is more than the file behind it."""
    for _ in range(_MOST_LINKS):
        file = Path(os.path.realpath(file.parent), file.name)
        if _DESCRIPTOR_PATH.fullmatch(str(file)) or not file.is_symlink():
            return file
        file = file.parent / file.readlink()
    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))


def _write_to_inherited(descriptor: int, data: bytes) -> None:
    # One that the caller did not pass on is differ's own, and may be the database.
    if not os.get_inheritable(descriptor):
        raise OSError(errno.EBADF, os.strerror(errno.EBADF))
    write_all(descriptor, data)


def _update(file: Path, data: bytes) -> None:
    """Replaces a regular file, or writes over it where it cannot be replaced."""
    os.close(os.open(file, os.O_WRONLY))  # replacing would get past a read-only mode
    try:
        _move_into_place(file, data, file.stat())
    except OSError as error:
        if error.errno not in _CANNOT_REPLACE:
            raise
        _overwrite(file, data)


def _move_into_place(file: Path, data: bytes, old: os.stat_result | None) -> None:
    _remove_drafts(file.parent)
    while True:
        draft = file.with_name(f".differ-{os.urandom(6).hex()}.tmp")
        stream = draft.open("xb", buffering=0)
        try:
            with stream:
                if old:
                    if sys.platform != "win32":
                        with suppress(OSError):  # only root may give a file away
                            os.fchown(stream.fileno(), -1, old.st_gid)
                            os.fchown(stream.fileno(), old.st_uid, -1)
                    draft.chmod(stat.S_IMODE(old.st_mode))
                write_all(stream.fileno(), data)
                os.fsync(stream.fileno())
            draft.replace(file)
            return
        except OSError:
            if os.path.exists(draft):
                raise
        finally:
            with suppress(OSError):
                draft.unlink()


def _remove_drafts(folder: Path) -> None:
    """Removes what killed writers left. One that is alive, and loses its draft, starts again."""
    with suppress(OSError):
        for name in filter(_DRAFT.fullmatch, os.listdir(folder)):
            with suppress(OSError):
                (folder / name).unlink()


def _overwrite(file: Path, data: bytes) -> None:
    """Writes in place, and puts the old bytes back if that fails."""
    with file.open("r+b", buffering=0) as stream:
        old = stream.read()
        try:
            stream.seek(0)
            write_all(stream.fileno(), data)
            stream.truncate()
        except BaseException:
            stream.truncate(len(old))
            stream.seek(0)
            write_all(stream.fileno(), old)
            raise


@contextmanager
def _new_folders(folder: Path) -> Iterator[None]:
    """Makes a folder and its parents, and removes those that it made if the block fails."""
    missing = [each for each in (folder, *folder.parents) if not each.exists()]
    try:
        if missing:
            folder.mkdir(parents=True, exist_ok=True)
        yield
    except BaseException:
        for each in missing:
            with suppress(OSError):
                each.rmdir()
        raise


def read_limited(path: str | os.PathLike[str], limit_mib: int) -> bytes:
    """Returns all of a file. One over the limit raises `OSError`, as any other failure does."""
    limit = limit_mib * _MIB
    with open(path, "rb") as stream:
        if os.fstat(stream.fileno()).st_size <= limit:
            pieces = []
            for _ in range(limit_mib + 1):  # a pipe or a device does not tell its size
                pieces.append(stream.read(_MIB))
                if len(pieces[-1]) < _MIB:
                    return b"".join(pieces)
    raise OSError(errno.EFBIG, f"it is larger than the limit of {limit_mib} MiB", os.fspath(path))
