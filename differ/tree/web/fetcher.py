"""Gets the files below an address, from the cache where the server says that they are unchanged."""

import re
from typing import NamedTuple
from urllib.parse import quote, unquote

from msgspec.structs import replace

from differ.config.web import Address, WebSettings
from differ.tree import limits
from differ.tree.web.cache import PageCache
from differ.tree.web.client import Client, Reply
from differ.tree.web.page import Page

_ABSENT = frozenset({403, 404, 410})  # a storage bucket answers 403 for what it lacks
_HTML = re.compile(rb"\s*+(?:<!--.*?-->\s*+)?<(?:!doctype\s+html|html|head|body)", re.I | re.S)
_DOXYGENS = re.compile(
    rb"doxygen\.(?:css|org|png|svg)|Doxygen \d|headertitle|tabs\.css|row_0_|indexkey|\bl0\d{4}\b",
    re.I,
)
# The year 2000. Reproducible builds give every file of every build one date, in 1970 or 1980.
_EARLIEST_REAL_DATE = 946_684_800
_PAGE_NAME = re.compile(r"(?:html?|php)$")


class Absence(NamedTuple):
    words: str  # that follow the file's name
    reply: Reply | None = None  # unless the server plainly has no such file


class Fetcher:
    """Fetches files for any thread. A page that stands in for a file counts as its absence."""

    def __init__(self, folder: Address, settings: WebSettings, is_site: bool) -> None:
        self.client = Client(folder, settings)
        self.base = str(folder)  # where the files are, after any redirect of the index
        self.edition = ""
        self._is_site = is_site
        self._cache = PageCache(settings.cache_mib * limits.MIB)

    def close(self) -> None:
        self.client.close()
        self._cache.trim()

    def fetch(self, path: str, known: Page | None = None, is_index: bool = False) -> Page | Absence:
        """Returns the file as it is now, which is `known` itself if that has not changed."""
        if any(part in ("", ".", "..") or "\\" in part for part in path.split("/")):
            return Absence("is outside the site")
        url = self.base + quote(path, errors="surrogateescape")
        known = known or self._cached(url, is_index)
        reply = self._ask(url, _conditions(known))
        if reply.status == 304 and known:
            if not is_index or self._is_as_dated(url, known, reply):
                self._follow_index(path, reply, is_index)
                return known
            reply = self._ask(url, {})
        if reply.page is None:
            return self._absence(reply)
        if _is_foreign(path, reply.page.data):
            return Absence("is not Doxygen's: the server gave an error or login page for it", reply)
        self._follow_index(path, reply, is_index)
        page = replace(reply.page, edition=self.edition)
        self._cache.put(url, page)
        return page

    def _cached(self, url: str, is_index: bool) -> Page | None:
        page = self._cache.get(url)
        # A server that goes by dates calls an older file unchanged, as after a rollback.
        return page if page and (page.etag or is_index or page.edition == self.edition) else None

    def _is_as_dated(self, url: str, known: Page, reply: Reply) -> bool:
        if known.etag:
            return True
        date = reply.modified or self._ask(url, {}, "HEAD").modified
        return date in (None, known.modified)

    def _ask(self, url: str, headers: dict[str, str], method: str = "GET") -> Reply:
        def may_follow(target: str) -> bool:
            is_inside = target.startswith(self.base) and "/../" not in unquote(target)
            return not self._is_site or is_inside or _stem(target) == _stem(url)

        return self.client.ask(url, may_follow, headers, method)

    def _follow_index(self, path: str, reply: Reply, is_index: bool) -> None:
        """Takes the other files from where the index is, so that a link such as `latest` holds."""
        if is_index and self._is_site and reply.url.endswith(f"/{path}"):
            self.base = reply.url.removesuffix(path)

    def _absence(self, reply: Reply) -> Absence:
        if 300 <= reply.status < 400:
            return Absence(f"redirects to {reply.url}, which may be a login page", reply)
        if reply.status not in _ABSENT:
            raise self.client.refusal(reply)
        return Absence(
            f"is missing (status {reply.status})", reply if reply.status == 403 else None
        )


def _conditions(known: Page | None) -> dict[str, str]:
    if known is None or known.may_change_unseen:
        return {}
    if known.etag:
        return {"If-None-Match": known.etag}
    is_real = (known.modified_at or 0) >= _EARLIEST_REAL_DATE
    return {"If-Modified-Since": known.modified} if known.modified and is_real else {}


def _stem(url: str) -> str:
    """Returns a file's name without `.html`, which some hosts redirect away."""
    return unquote(url.rpartition("/")[2]).removesuffix(".html")


def _is_foreign(path: str, data: bytes) -> bool:
    if _PAGE_NAME.search(path):
        return not _DOXYGENS.search(data)
    return _HTML.match(data, 0, 4096) is not None
