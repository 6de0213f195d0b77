"""Which request gets which credential. Each goes only to a host that the user has named for it."""

import netrc
import os
from base64 import b64encode
from contextlib import suppress
from urllib.parse import urlsplit

from differ.config.web import HOST_FORM, Address, WebSettings, parse_host
from differ.errors import SourceError
from differ.tree.web.transport import proxy_for

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Credentials:
    """The password in an address, or else the token, or else the host's entry in `.netrc`."""

    def __init__(self, address: Address, settings: WebSettings) -> None:
        self._address = address
        self._variable = settings.token_env
        self._token = os.environ.get(self._variable, "").strip()
        more = os.environ.get(f"{self._variable}_HOSTS", "").replace(",", " ").split()
        if not all(map(parse_host, more)):
            raise SourceError(
                f"Each entry of {self._variable}_HOSTS {HOST_FORM}.", "Mend that variable."
            )
        self._hosts = [*filter(None, map(parse_host, [*settings.token_hosts, *more]))]
        self._logins = _netrc_logins()

    def authorization(self, url: str) -> str | None:
        """Returns the value of that header."""
        if self._address.login and self._address.is_own(url):
            return _basic(*self._address.login)
        if self._gets_token(url):
            if not (self._token.isascii() and self._token.isprintable()):
                raise SourceError(
                    f"{self._variable} holds a character that no token has.",
                    "Set it again, without a line break.",
                )
            return self._token if " " in self._token else f"Bearer {self._token}"
        login = self._logins.get(urlsplit(url).hostname or "")
        return login and _basic(*login)

    def _gets_token(self, url: str) -> bool:
        if not self._token or not self._address.is_own(url):
            return False
        parts = urlsplit(url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
        is_private = parts.scheme == "https" or (parts.hostname in _LOOPBACK and not proxy_for(url))
        return any(
            host.name == parts.hostname and host.port in (None, port)
            for host in self._hosts
            if is_private or host.allows_http
        )

    def hint(self, url: str) -> str:
        """Returns what to do if the server withholds the page there."""
        origin = Address(url).origin
        naming = f"web.token_hosts or {self._variable}_HOSTS"
        if not self._address.is_own(url):
            return f"No login follows a redirect. If {origin} needs one, give the address there."
        if self._address.login:
            return "Check the name and the password in the address."
        if self._gets_token(url):
            return f"Check the token in {self._variable}, which was sent."
        if self._token:
            return f"{self._variable} was not sent. If it is for {origin}, name that in {naming}."
        if urlsplit(url).hostname in self._logins:
            return "Check the name and the password in .netrc."
        return f"If it needs a login, put a token in {self._variable}, and {origin} in {naming}."


def _basic(name: str, password: str) -> str:
    return "Basic " + b64encode(f"{name}:{password}".encode(errors="surrogateescape")).decode()


def _netrc_logins() -> dict[str, tuple[str, str]]:
    """Returns the logins by host. The entry `default`, which is for any host, is left out."""
    for file in [os.environ["NETRC"]] if "NETRC" in os.environ else ["~/.netrc", "~/_netrc"]:
        with suppress(OSError, ValueError, netrc.NetrcParseError):
            hosts = netrc.netrc(os.path.expanduser(file)).hosts
            return {
                host.lower(): (name or account or "", password or "")
                for host, (name, account, password) in hosts.items()
                if host != "default"
            }
    return {}
