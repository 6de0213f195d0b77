"""What a server gave for one file, and the cache of such pages in the user's cache folder."""

import hashlib
import os
import re
import zlib
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path

import msgspec
from msgspec import Struct

from differ.cache import cache_folder

_HEX = re.compile(r"[0-9a-f]{8,}")
_HASHES = ("md5", "sha1", "sha256", "sha512")
_BLOCK = 4096  # bytes; no file takes less room


class Page(Struct, frozen=True):
    digest: bytes
    packed: bytes  # compressed, since a whole site is held at once
    size: int
    modified: str | None  # as the server wrote it
    fetched: float | None  # by the server's clock
    content_tag: str | None = None  # its ETag, if that is a hash of its content

    @property
    def data(self) -> bytes:
        return zlib.decompress(self.packed)

    @property
    def modified_at(self) -> float | None:
        return http_time(self.modified)

    @property
    def may_change_unseen(self) -> bool:
        """Whether it was fetched within the second of its last change. A date is no finer."""
        return self.fetched is not None and self.modified_at == self.fetched

    def is_same(self, other: "Page") -> bool:
        return (self.digest, self.modified) == (other.digest, other.modified)


def is_hash_of(data: bytes, etag: str) -> bool:
    """Tells whether an ETag holds a hash of the data, or the start of one.

    No other ETag, and no date, proves a page unchanged: most servers make both of the file's time,
    which a reproducible build keeps the same.
    """
    numbers = tuple(_HEX.findall(etag.lower()))
    digests = (hashlib.new(name, data, usedforsecurity=False).hexdigest() for name in _HASHES)
    return bool(numbers) and any(digest.startswith(numbers) for digest in digests)


def http_time(text: str | None) -> float | None:
    try:
        parts = parsedate_tz(text or "")
        return parts and float(mktime_tz(parts))
    except (OverflowError, ValueError):
        return None


class PageCache:
    """One file a page. When it is over its size, those that were used longest ago go.

    Any failure here is only a miss.
    """

    def __init__(self, limit: float) -> None:
        self._folder = cache_folder() / "pages"
        self._limit = limit
        self._written = 0

    def _file(self, url: str) -> Path:
        return self._folder / hashlib.sha256(url.encode()).hexdigest()

    def get(self, url: str) -> Page | None:
        with suppress(OSError, ValueError):
            data = (file := self._file(url)).read_bytes()
            if self._limit and data[:4] == _checksum(data[4:]):
                page = msgspec.msgpack.decode(data[4:], type=Page)
                with suppress(OSError):
                    file.touch()
                return page
        return None

    def put(self, url: str, page: Page) -> None:
        """Keeps a page that the server can prove to be unchanged."""
        data = msgspec.msgpack.encode(page)
        with suppress(OSError):
            if not page.content_tag or len(data) > self._limit:
                self._file(url).unlink()
                return
            self._folder.mkdir(0o700, parents=True, exist_ok=True)  # the pages may be private
            self._written += len(data) + _BLOCK
            self._file(url).write_bytes(_checksum(data) + data)

    def trim(self) -> None:
        if not self._written:
            return
        self._written = 0
        with suppress(OSError), os.scandir(self._folder) as listing:
            files = [(entry.stat(), entry.path) for entry in listing]
            kept = 0
            for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
                kept += status.st_size + -status.st_size % _BLOCK
                if kept > self._limit:
                    os.unlink(path)


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)
