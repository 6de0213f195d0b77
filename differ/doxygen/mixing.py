"""Signs that an output's files are of two builds, as after a stalled copy over an older one."""

import html
import re
from collections.abc import Iterable
from typing import NamedTuple

from differ.doxygen import charset
from differ.doxygen.loader import WAIT_HINT, FileLoader
from differ.errors import UnfinishedBuildError

_DOXYGEN = re.compile(
    rb"""(?:content=["']|generated\s+by\s+)Doxygen\s+(\d[\d.]*\d)"""
    rb"""|alt=["']?doxygen\b[^>]*>\s*</a>\s*(\d[\d.]*\d)""",
    re.I,
)
_PROJECT_NUMBER = re.compile(rb"""id=["']?projectnumber["']?>([^<]{1,80})<""")
_HEADER = 16_384  # bytes
_FOOTER = 8192


class Imprint(NamedTuple):
    """What a page's header and footer say of its build. Either version may be empty."""

    doxygen: str
    release: str
    markup: tuple[bytes, ...]  # in which it says so


def imprint_of(head: bytes, tail: bytes) -> Imprint:
    doxygen = _DOXYGEN.search(head, 0, _FOOTER) or _DOXYGEN.search(tail[-_FOOTER:])
    release = _PROJECT_NUMBER.search(head, 0, _HEADER)
    return Imprint(
        (doxygen[1] or doxygen[2]).decode() if doxygen else "",
        html.unescape(charset.piece_to_text(release[1])).strip() if release else "",
        tuple(
            match.string[match.start() : match.end() + 1] for match in (doxygen, release) if match
        ),
    )


class Imprints:
    """The imprints of a site's pages. They outlast a reading, as the pages' cached lists do."""

    def __init__(self, loader: FileLoader, index_path: str, of_index: Imprint) -> None:
        self._loader = loader
        self._index_path = index_path
        self._of_index = of_index
        self._by_path: dict[str, Imprint] = loader.derive("imprints", index_path, dict)

    def note(self, path: str, head: bytes, tail: bytes) -> None:
        """Takes note of a page that has just been opened."""
        self._by_path[path] = self._of_index
        for markup in self._of_index.markup:
            if markup not in head and markup not in tail:
                self._by_path[path] = imprint_of(head, tail)

    def check(self, paths: Iterable[str]) -> None:
        """Raises if one of those pages names another build than the index does."""
        index = self._of_index
        for path in paths:
            page = self._by_path.get(path, index)
            if page == index:
                continue
            for what, own, other in zip(("Doxygen", "version"), page[:2], index[:2], strict=True):
                if own and other and own != other:
                    index_name = self._index_path.rpartition("/")[2]
                    sign = f"says {what} {own}, and {index_name} says {other}"
                    raise mixed_error(self._loader.tree.describe(path), sign)


def mixed_error(file: str, sign: str) -> UnfinishedBuildError:
    return UnfinishedBuildError(
        f"The build is unfinished: it is mixed with another. {file} {sign}.", WAIT_HINT
    )
