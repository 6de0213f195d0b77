"""What a server gave for one file."""

import zlib
from email.utils import mktime_tz, parsedate_tz

from msgspec import Struct


class Page(Struct, frozen=True):
    digest: bytes
    packed: bytes  # compressed, since a whole site is held at once
    size: int
    etag: str | None
    modified: str | None  # as the server wrote it
    fetched: float | None  # by the server's clock
    edition: str = ""  # of the site's indexes, when it was fetched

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


def http_time(text: str | None) -> float | None:
    try:
        parts = parsedate_tz(text or "")
        return parts and float(mktime_tz(parts))
    except (OverflowError, ValueError):
        return None
