"""Requests to one server: redirects, retries, pace and limits."""

import hashlib
import threading
import time
import zlib
from collections.abc import Callable, Mapping
from typing import NamedTuple
from urllib.parse import urljoin

import requests

from differ.config.web import Address, WebSettings, is_address, shown
from differ.errors import LimitError, SourceError
from differ.tree import limits
from differ.tree.web.credentials import Credentials
from differ.tree.web.page import Page, http_time
from differ.tree.web.transport import (
    FAILURES,
    Session,
    UnreachableError,
    explained,
    is_lasting,
    unreachable,
)

_BUSY = frozenset({408, 425, 429, *range(500, 600)})
_REDIRECTS = frozenset({301, 302, 303, 307, 308})
_MOST_REDIRECTS = 10
_FIRST_RETRY = 0.5  # seconds; the wait doubles
_LONGEST_RETRY = 120.0
_LONGEST_REPLY = 20  # times `web.timeout`
_FIRST_GAP = 0.02  # seconds between two requests, once a server has said that they are too many
_LONGEST_GAP = 2.0
_EASING = 0.99  # of the gap, with each answer


class Reply(NamedTuple):
    status: int
    url: str  # that answered, or to which a redirect was not followed; without its query
    modified: str | None = None
    date: float | None = None  # by the server's clock
    etag: str = ""
    page: Page | None = None  # for status 200


class Client:
    """Sends the requests for one address. Any thread may use it."""

    def __init__(self, address: Address, settings: WebSettings) -> None:
        self._address = address
        self._settings = settings
        self._session = Session(settings)
        self.credentials = Credentials(address, settings)
        self._pace = _Pace()
        self.first_heard: float | None = None  # by the server's clock
        self._closed = threading.Event()

    def close(self) -> None:
        self._closed.set()
        self._session.close()

    def ask(
        self,
        url: str,
        may_follow: Callable[[str], bool] = lambda _: True,
        headers: Mapping[str, str] | None = None,
    ) -> Reply:
        """Returns the server's answer, after the redirects that `may_follow` allows."""
        query = self._address.query if self._address.is_own(url) else ""
        target = f"{url}?{query}" if query else url
        for _ in range(_MOST_REDIRECTS):
            reply, location = self._with_retries(target, headers or {})
            if location is None:
                return reply
            is_downgrade = target.startswith("https:") and not location.startswith("https:")
            if is_downgrade or not is_address(location) or not may_follow(shown(location)):
                return Reply(reply.status, shown(location))
            target = location
        raise UnreachableError(
            f"Cannot read {url}: it redirects in a circle.",
            "Give the address at which a browser ends up.",
        )

    def _with_retries(self, url: str, headers: Mapping[str, str]) -> tuple[Reply, str | None]:
        attempt = 0
        answers_before = self._pace.answers
        while True:
            if self._closed.wait(self._pace.wait_for_turn()):
                raise UnreachableError(f"The read of {shown(url)} was stopped.")
            wait = min(_FIRST_RETRY * 2**attempt, _LONGEST_RETRY)
            try:
                with self._send(url, headers) as response:
                    if response.status_code not in _BUSY:
                        self._pace.note_answer()
                        return self._reply(url, response)
                    error = _status_error(url, response.status_code)
                    wait = max(wait, _retry_after(response))
                    is_limited = response.status_code == 429
            except FAILURES as failure:
                error = unreachable(url, *explained(failure))
                if is_lasting(failure):
                    raise error from None
                is_limited = False
            if wait > _LONGEST_RETRY:
                error.hint = f"The server asks to be left alone for {wait:,.0f} seconds."
                raise error
            if attempt >= self._settings.retries:
                raise error
            self._pace.pause(wait, is_limited)
            # Other requests have got through since, so this one was only unlucky.
            attempt += not (is_limited and self._pace.answers > answers_before)
            answers_before = self._pace.answers

    def _send(self, url: str, headers: Mapping[str, str]) -> requests.Response:
        def authorize(request: requests.PreparedRequest) -> requests.PreparedRequest:
            if authorization := self.credentials.authorization(url):
                request.headers["Authorization"] = authorization
            return request

        return self._session.get(
            url,
            headers={"Cache-Control": "no-cache", **headers},  # a proxy could mix two builds
            auth=authorize,  # without one, requests takes any login that it finds in .netrc
            timeout=self._settings.timeout,
            allow_redirects=False,
            stream=True,
        )

    def _reply(self, url: str, response: requests.Response) -> tuple[Reply, str | None]:
        status, headers = response.status_code, response.headers
        date, etag = http_time(headers.get("Date")), headers.get("ETag", "")
        self.first_heard = self.first_heard or date
        reply = Reply(status, shown(url), headers.get("Last-Modified"), date, etag)
        if status == 200:
            return reply._replace(page=self._download(reply, response)), None
        if status == 304:
            response.raw.drain_conn()  # it has no body, and this keeps the connection
        is_redirect = status in _REDIRECTS and "Location" in headers
        return reply, urljoin(url, headers["Location"]) if is_redirect else None

    def _download(self, reply: Reply, response: requests.Response) -> Page:
        if (response.raw.length_remaining or 0) > limits.FILE_SIZE:
            raise limits.file_too_large(reply.url)
        deadline = time.monotonic() + _LONGEST_REPLY * self._settings.timeout
        digest, packer = hashlib.blake2b(digest_size=16), zlib.compressobj(1)
        pieces = []
        size = 0
        while piece := response.raw.read1(limits.MIB, decode_content=True):
            size += len(piece)
            if size > limits.FILE_SIZE:
                raise limits.file_too_large(reply.url)
            if size > max(limits.EXPANSION_GRACE, response.raw.tell() * limits.EXPANSION_RATIO):
                raise LimitError(
                    f"{reply.url} expands over {limits.EXPANSION_RATIO} times.",
                    "Download and unpack it, and give the folder.",
                )
            if time.monotonic() > deadline or self._closed.is_set():
                raise UnreachableError(f"{reply.url} arrives too slowly.", "Raise web.timeout.")
            digest.update(piece)
            pieces.append(packer.compress(piece))
        packed = b"".join([*pieces, packer.flush()])
        return Page(digest.digest(), packed, size, reply.modified, reply.date)

    def refusal(self, reply: Reply) -> SourceError:
        """Returns the error for an answer that is neither a file nor its absence."""
        if reply.status in _REDIRECTS:
            return unreachable(str(self._address), f"it redirects to {reply.url}")
        error = _status_error(reply.url, reply.status)
        if reply.status in (401, 403):
            error.hint = self.credentials.hint(reply.url)
        return error


def _retry_after(response: requests.Response) -> float:
    text = response.headers.get("Retry-After", "").strip()
    now = http_time(response.headers.get("Date")) or time.time()
    return float(text) if text.isdecimal() else (http_time(text) or now) - now


def _status_error(url: str, status: int) -> UnreachableError:
    if status == 407:
        return unreachable(url, "the proxy wants a login", "Write it as http://NAME:PASSWORD@HOST.")
    return unreachable(url, f"the server answers with status {status}")


class _Pace:
    """How soon the next request may go. A server that is busy is so for every thread."""

    def __init__(self) -> None:
        self.answers = 0
        self._lock = threading.Lock()
        self._next_turn = 0.0
        self._paused_until = 0.0
        self._gap = 0.0

    def wait_for_turn(self) -> float:
        """Takes the next turn, and returns the seconds until then."""
        with self._lock:
            now = time.monotonic()
            turn = max(self._next_turn, self._paused_until, now)
            self._next_turn = turn + self._gap
            return turn - now

    def note_answer(self) -> None:
        with self._lock:
            self.answers += 1
            self._gap *= _EASING

    def pause(self, seconds: float, is_too_fast: bool) -> None:
        with self._lock:
            now = time.monotonic()
            # The requests that were under way together count as one.
            if is_too_fast and now >= self._paused_until:
                self._gap = min(max(self._gap * 2, _FIRST_GAP), _LONGEST_GAP)
            self._paused_until = max(self._paused_until, now + seconds)
