"""Addresses, and the table that says how to fetch them."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple
from urllib.parse import quote, unquote, urlsplit

from msgspec import Meta

from differ.errors import SourceError
from differ.tables import ConfigTable, Mistake, Name, RawTable, list_at, secret_in_place_of_name

HOST_FORM = "must be one host, such as example.org, example.org:8443 or http://intranet"
_HOST = re.compile(
    r"(?:(https?)://)?([\w.-]+|\[[\da-f:]+\]|[\da-f]*(?::[\da-f]*){2,})(?::(\d+))?/?"
)


class Address:
    """An http or https address. Its text leaves out the password and the query, as secrets."""

    def __init__(self, text: str) -> None:
        try:
            parts = urlsplit(text.strip())
            is_whole = parts.hostname and parts.port != 0
        except ValueError:
            is_whole = False
        if not is_whole:
            raise SourceError(
                "The address has no valid host and port.", "Write it as https://example.org/docs/."
            )
        self.origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}"
        self.path = quote(parts.path or "/", safe="/%:@!$&'()*+,;=", errors="surrogateescape")
        self.query = parts.query
        login = unquote(parts.username or ""), unquote(parts.password or "")
        self.login = login if any(login) else None

    def __str__(self) -> str:
        return self.origin + self.path

    __repr__ = __str__

    def at(self, path: str) -> "Address":
        """Returns another path on the same server, which is quoted already."""
        other = Address(self.origin + path)
        other.query, other.login = self.query, self.login
        return other

    def is_own(self, url: str) -> bool:
        """Tells whether it is on the same server, or on that server's https."""
        origins = self.origin, self.origin.replace("http:", "https:")
        return url.lower().startswith(tuple(f"{origin}/" for origin in origins))

    def leading_to(self, url: str) -> "Address":
        """Returns the target of a redirect. The password and the query stay with their server."""
        other = Address(url)
        if self.is_own(url):
            other.query, other.login = self.query, self.login
        return other

    def __truediv__(self, folder: str) -> "Address":
        return self.at(f"{self.path.rstrip('/')}/{quote(folder)}/") if folder else self


def is_address(text: str) -> bool:
    return text.lstrip().lower().startswith(("http://", "https://"))


def shown(url: str) -> str:
    """Returns an address without its password and its query."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}{parts.path}"


class Host(NamedTuple):
    """A host that a token is for."""

    name: str
    port: int | None  # None for any
    allows_http: bool


def parse_host(text: str) -> Host | None:
    if not (match := _HOST.fullmatch(text.strip().lower())):
        return None
    return Host(match[2].strip("[]"), int(match[3]) if match[3] else None, match[1] == "http")


class WebSettings(ConfigTable, frozen=True):
    """`token_env` names the variable with a token, and only the `token_hosts` get it."""

    token_env: Name = "DIFFER_TOKEN"
    token_hosts: tuple[Name, ...] = ()
    ca_file: Path | None = None
    connections: Annotated[int, Meta(ge=1, le=32)] = 8
    timeout: Annotated[float, Meta(gt=0, le=3600)] = 30.0
    retries: Annotated[int, Meta(ge=0, le=10)] = 3
    cache_mib: Annotated[float, Meta(ge=0)] = 512.0

    @classmethod
    def problems(cls, table: RawTable) -> Iterator[Mistake]:
        yield from secret_in_place_of_name(table, "token_env", "token")
        hosts = list_at(table, "token_hosts")
        if any(isinstance(host, str) and host and not parse_host(host) for host in hosts):
            yield Mistake("token_hosts", f"has an entry that is no host: each {HOST_FORM}")
