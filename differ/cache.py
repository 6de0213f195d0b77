"""Keeps what was read from a file by that file's content, in the user's cache folder.

Any failure here is only a miss. An entry is of one version of the code, and has a checksum.
"""

import os
import sqlite3
import sys
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec

from differ.version import VERSION
from differ.workers import shared_out

LIMIT = 256 << 20  # bytes; beyond it, the oldest entries go
_MOST_TRIMS = 64  # each of which takes the oldest quarter
_BUSY = 0.5  # seconds to wait for another process
_NO_DAMAGE = sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR
_Input = TypeVar("_Input")
_Product = TypeVar("_Product")


def cache_folder() -> Path:
    if named := os.environ.get("DIFFER_CACHE"):
        return Path(named)
    from platformdirs import user_cache_path

    return user_cache_path("differ", False)


@cache
def code_digest() -> bytes:
    """Stands for all that a product may depend on besides its input."""
    from lxml.etree import LIBXML_VERSION

    digest = sha256(f"{VERSION} {sys.version} {LIBXML_VERSION}".encode())
    for folder, subfolders, names in os.walk(os.path.dirname(__file__)):
        subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
        for name in sorted(name for name in names if name.endswith((".py", ".json"))):
            with open(os.path.join(folder, name), "rb", buffering=0) as file:
                digest.update(file.read())
    return digest.digest()


def key_of(kind: str, content: object) -> bytes:
    """Returns the key of a product. Its content is text, bytes, or a tuple that has some."""
    digest = sha256(code_digest() + kind.encode() + b"\0")
    if isinstance(content, str):
        content = content.encode(errors="surrogatepass")
    digest.update(content if isinstance(content, bytes) else msgspec.msgpack.encode(content))
    return digest.digest()


def _key_for(make: Callable[[Any], object], content: object) -> bytes:
    return key_of(f"{make.__module__}.{make.__qualname__}", content)


class ContentCache:
    """One use of the cache. What is put in is written at `close`."""

    def __init__(self) -> None:
        self.misses = 0
        self._new: dict[bytes, bytes] = {}
        self._connection: sqlite3.Connection | None = None
        self._is_usable = True

    def made(self, make: Callable[[_Input], _Product], content: _Input) -> _Product:
        """Returns `make(content)`, which must depend on nothing else, and state its type."""
        key = _key_for(make, content)
        if not (found := self.get(key, make.__annotations__["return"])):
            self.put(key, product := make(content))
            return product
        return cast(_Product, found[0])

    def each(
        self, make: Callable[[_Input], _Product], contents: Sequence[_Input]
    ) -> list[_Product]:
        """Is `made` for many, of which the missing ones are shared out among the cores."""
        kind = make.__annotations__["return"]
        keys = [_key_for(make, each) for each in contents]
        found = {key: self.get(key, kind) for key in keys}
        missing = {key: each for key, each in zip(keys, contents, strict=True) if not found[key]}
        for key, product in zip(missing, shared_out(make, [*missing.values()], kind), strict=True):
            self.put(key, product)
            found[key] = [product]
        return [found[key][0] for key in keys]

    def get(self, key: bytes, kind: Any) -> list[Any]:
        """Returns the product of a key in a list, which is empty if there is none."""
        for (entry,) in self._run("SELECT entry FROM products WHERE key = ?", key):
            if isinstance(entry, bytes) and entry[:4] == _checksum(key, entry[4:]):
                return [_decoder(kind).decode(entry[4:])]
        return []

    def put(self, key: bytes, product: object) -> None:
        self.misses += 1
        with suppress(UnicodeError, OverflowError):
            data = msgspec.msgpack.encode(product, enc_hook=list)
            self._new[key] = _checksum(key, data) + data

    def close(self) -> None:
        if self._new:
            self._run("BEGIN IMMEDIATE")
            for row in list(self._new.items()):
                self._run("INSERT OR REPLACE INTO products VALUES (?, ?)", *row)
            self._new = {}
            self._trim()
            self._run("COMMIT")
        if self._connection:
            self._connection.close()
            self._connection = None

    def _trim(self) -> None:
        used = """SELECT (page_count - freelist_count) * page_size
            FROM pragma_page_count, pragma_freelist_count, pragma_page_size, products LIMIT 1"""
        oldest = """DELETE FROM products WHERE rowid <=
            (SELECT (3 * min(rowid) + max(rowid)) / 4 FROM products)"""
        for _ in range(_MOST_TRIMS):
            if not any(size > LIMIT for (size,) in self._run(used)):
                break
            self._run(oldest)

    def _run(self, statement: str, *values: bytes) -> list[tuple[Any, ...]]:
        if not self._is_usable:
            return []
        try:
            self._connection = self._connection or _connect(_database())
            return self._connection.execute(statement, values).fetchall()
        except (OSError, sqlite3.Error, UnicodeError, MemoryError) as error:  # damage gives any
            self._is_usable, self._new = False, {}
            self.close()
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if not isinstance(error, OSError) and code not in _NO_DAMAGE:
                with suppress(OSError):
                    _database().unlink()
            return []


def _database() -> Path:
    return cache_folder() / "contents.db"


def _connect(file: Path) -> sqlite3.Connection:
    file.parent.mkdir(0o700, parents=True, exist_ok=True)
    if is_new := not file.exists():
        file.touch(0o600)  # the sources may be private
    connection = sqlite3.connect(file, timeout=_BUSY, isolation_level=None)
    try:
        connection.executescript(
            f"""PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY;
            {"PRAGMA auto_vacuum = FULL;" * is_new}
            CREATE TABLE IF NOT EXISTS products (key BLOB UNIQUE, entry BLOB)"""
        )
    except BaseException:
        connection.close()
        raise
    return connection


@cache
def _decoder(kind: Any) -> "msgspec.msgpack.Decoder[Any]":
    return msgspec.msgpack.Decoder(kind)


def _checksum(key: bytes, data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(key)).to_bytes(4)
