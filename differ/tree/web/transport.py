"""The connection to a server: certificates, proxies, and whose fault it is when it fails.

No message of the library's is passed on, since those quote the whole address and its headers.
"""

import os
import re
import ssl
from collections.abc import Iterator
from functools import cached_property
from typing import Any, TypeVar

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.utils import DEFAULT_CA_BUNDLE_PATH, get_environ_proxies, select_proxy

from differ.config.web import WebSettings, shown
from differ.errors import SourceError

FAILURES = (requests.RequestException, urllib3.exceptions.HTTPError, OSError, ValueError)
_BUNDLE_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")
_NOT_TLS = ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE", "UNKNOWN_PROTOCOL")
_TUNNEL_STATUS = re.compile(r"Tunnel connection failed: (\d+)")
_Error = TypeVar("_Error", bound=BaseException)


class UnreachableError(SourceError):
    """The server gave no usable answer. It may give one later."""


class Session(requests.Session):
    def __init__(self, settings: WebSettings) -> None:
        super().__init__()
        self.headers["User-Agent"] = "differ"
        for scheme in ("http://", "https://"):
            self.mount(scheme, _Adapter(settings))

    def resolve_redirects(self, *_: Any, **__: Any) -> Iterator[Any]:
        return iter(())  # it would read a redirect's body, of any size


class _Adapter(HTTPAdapter):
    """Trusts the authorities of several files at once, where requests takes one."""

    def __init__(self, settings: WebSettings) -> None:
        super().__init__(pool_maxsize=settings.connections + 1)
        self._ca_file = settings.ca_file

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        named = {name: os.environ[name] for name in _BUNDLE_VARIABLES if os.environ.get(name)}
        bundles = {"web.ca_file": os.fspath(self._ca_file)} if self._ca_file else named
        context = urllib3.util.create_urllib3_context()
        for setting, path in (bundles or {"certifi": DEFAULT_CA_BUNDLE_PATH}).items():
            try:
                context.load_verify_locations(*((None, path) if os.path.isdir(path) else (path,)))
            except OSError as error:
                reason = "it is not PEM" if isinstance(error, ssl.SSLError) else error.strerror
                raise SourceError(
                    f"Cannot read the certificates in {path}, which {setting} names: {reason}.",
                    "Name a PEM file there, or unset it.",
                ) from None
        return context

    def cert_verify(self, *_: Any, **__: Any) -> None:
        pass  # the context verifies; this would add a bundle to it

    def build_connection_pool_key_attributes(self, *arguments: Any, **named: Any) -> Any:
        host, _ = super().build_connection_pool_key_attributes(*arguments, **named)
        return host, {"ssl_context": self._tls} if host["scheme"] == "https" else {}

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        if proxy.lower().startswith("https:"):
            options["proxy_ssl_context"] = self._tls
        return super().proxy_manager_for(proxy, **options)

    def get_connection_with_tls_context(self, request: Any, *arguments: Any, **named: Any) -> Any:
        try:
            return super().get_connection_with_tls_context(request, *arguments, **named)
        except (ValueError, TypeError):
            if not (proxy := proxy_for(request.url)):
                raise
            raise SourceError(
                f"Cannot use the proxy in {proxy} for {shown(request.url)}.",
                "Write it as http://HOST:PORT. A SOCKS proxy needs the package PySocks.",
            ) from None


def proxy_for(url: str) -> str | None:
    """Returns the name of the setting that gives an address a proxy. Its value may be secret."""
    if not (proxy := select_proxy(url, get_environ_proxies(url))):
        return None
    for wanted in (f"{url.partition(':')[0]}_proxy", "all_proxy"):
        for name, value in os.environ.items():
            if (name.lower(), value) == (wanted, proxy):
                return name
    return "the system's settings"


def unreachable(url: str, reason: str, hint: str | None = None) -> UnreachableError:
    """Returns the error for a request. What looks like the server's fault may be a proxy's."""
    details = [f"It was asked through the proxy in {proxy}."] if (proxy := proxy_for(url)) else []
    return UnreachableError(f"Cannot read {shown(url)}: {reason}.", hint, details=details)


def is_lasting(failure: Exception) -> bool:
    """Tells whether another try would fail in the same way."""
    kinds = ssl.SSLCertVerificationError, requests.exceptions.InvalidURL
    return any(_cause(failure, kind) for kind in kinds)


def explained(failure: Exception) -> tuple[str, str | None]:
    """Returns the reason of a failure, and a hint."""
    kinds = requests.exceptions
    is_proxys = isinstance(failure, kinds.ProxyError)
    peer = "the proxy" if is_proxys else "the server"
    hint = (
        "Check that setting, and NO_PROXY." if is_proxys else "Check the address and the network."
    )
    if untrusted := _cause(failure, ssl.SSLCertVerificationError):
        return (
            f"{peer}'s certificate is not trusted ({untrusted.verify_message.rstrip('.')})",
            "For a private certificate authority, name its file in web.ca_file or SSL_CERT_FILE.",
        )
    if isinstance(failure, kinds.InvalidURL | urllib3.exceptions.LocationValueError):
        return "that is no valid address", None
    if _cause(failure, TimeoutError):
        return f"{peer} does not answer in time", "Try again, or raise web.timeout."
    if is_proxys and (status := _TUNNEL_STATUS.search(str(failure))):
        return f"the proxy answers with status {status[1]}", hint
    system = _cause(failure, OSError)
    if isinstance(system, ssl.SSLEOFError | ssl.SSLZeroReturnError):
        return f"{peer} closes the connection", hint
    if isinstance(system, ssl.SSLError):
        is_plain = system.reason in _NOT_TLS
        return f"{peer} does not speak TLS" if is_plain else f"TLS fails ({system.reason})", hint
    if system and system.filename:
        return f"this machine cannot use {system.filename} ({system.strerror})", None
    if isinstance(failure, kinds.ConnectionError):
        why = f" ({system.strerror})" if system and system.strerror else ""
        return f"there is no connection to {peer}{why}", hint
    return "the reply is cut off or garbled", None


def _cause(failure: BaseException, kind: type[_Error]) -> _Error | None:
    """Returns the innermost error of a kind, among a failure and those that it wraps."""
    wrapped = (failure.__cause__, getattr(failure, "reason", None), *failure.args)
    inner = (_cause(each, kind) for each in wrapped if isinstance(each, BaseException))
    return next(filter(None, inner), failure if isinstance(failure, kind) else None)
