"""Questions about a path's text. Paths always use `/`."""

import re
from collections.abc import Iterable

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_NOT_HEADERS = frozenset(
    {"c", "cc", "cp", "cpp", "cxx", "c++", "cu", "m", "mm", "s", "asm", "ino"}
    | {"md", "markdown", "dox", "txt", "py", "java"}
)


def basename(path: str) -> str:
    return path.rpartition("/")[2]


def folder(path: str) -> str:
    """The folder with its closing `/`, or nothing for a file at the top."""
    return path[: path.rfind("/") + 1]


def extension(path: str) -> str:
    """In lower case, without the dot."""
    _, dot, suffix = basename(path).rpartition(".")
    return suffix.lower() if dot else ""


def is_absolute(path: str) -> bool:
    return _ABSOLUTE.match(path) is not None


def is_header(path: str) -> bool:
    """Headers take any extension or none, so this asks whether the file is something else."""
    return extension(path) not in _NOT_HEADERS


def ends_with(path: str, ending: str) -> bool:
    """Whether `path` ends in the whole components of `ending`."""
    return path == ending or path.endswith("/" + ending)


def share_ending(one: str, other: str) -> bool:
    """Whether the two could be a longer and a shorter way to write one path."""
    return ends_with(one, other) or ends_with(other, one)


def common_folder(paths: Iterable[str]) -> str:
    """The deepest folder that holds them all, with its closing `/`."""
    common: str | None = None
    for path in paths:
        if common is None:
            common = folder(path)
        while not path.startswith(common):
            common = folder(common[:-1])
    return common or ""
