"""Works out what an address names: a site, one of its pages, one file, or a list of releases."""

import re
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from urllib.parse import unquote, urljoin, urlsplit

from lxml import etree

from differ.config.web import Address, WebSettings
from differ.errors import NoOutputError
from differ.tree.web.client import Client, Reply
from differ.tree.web.tree import WebTree
from differ.tree.web.workers import Workers, awaited

_INDEX = re.compile(r"files\.(?:x?html?|php)|index\.xml")
_PAGE = re.compile(r"\.(?:x?html?|php)$", re.I)
_SUBFOLDERS = re.compile(r"/d[0-9a-f]/d[0-9a-f]{2}$")  # of CREATE_SUBDIRS
_FILE = re.compile(r"\.(?:zip|tar|[gx]z|bz2|tgz|tbz2?|txz|json|tags?|xml|map|dot|svg|txt)$", re.I)


def open_address(
    address: Address, settings: WebSettings, on_wait: Callable[[], None] | None = None
) -> tuple[WebTree, str]:
    """Returns the tree, and the name of the one file in it if the address is a file's."""
    above, _, last = address.path.rpartition("/")
    name = unquote(last)

    def opened(folder: Address, start: str = "", is_site: bool = True) -> tuple[WebTree, str]:
        tree = WebTree(folder, settings, is_site, on_wait)
        try:
            tree.find_indexes(start)
        except BaseException:
            tree.close()
            raise
        return tree, start

    parent = address.at(f"{above}/")
    if _INDEX.fullmatch(name):
        return opened(parent, name)
    if not name or _PAGE.search(name):
        return opened(address.at(_SUBFOLDERS.sub("", above) + "/") if name else parent)
    if _FILE.search(name):
        return opened(parent, name, is_site=False)
    try:
        return opened(address.at(f"{address.path}/"))
    except NoOutputError as error:
        # A download need not say in its name what it is.
        with suppress(NoOutputError):
            return opened(parent, name, is_site=False)
        raise error from None


def linked_folders(
    address: Address, settings: WebSettings, on_wait: Callable[[], None] | None
) -> list[str]:
    """Returns the names of the folders just below an address to which the page there links."""
    base = str(address).rstrip("/") + "/"
    with closing(Client(address, settings)) as client:
        ask = partial(client.ask, base, lambda to: urlsplit(to).path == urlsplit(base).path)
        reply = awaited(Workers[Reply](1).add(ask), on_wait)
        if reply.page is None:
            error = client.refusal(reply)
            error.hint = error.hint or "Without a page there, name the releases in source.releases."
            raise error
    page = etree.fromstring(reply.page.data or b"<p>", etree.HTMLParser())
    names = set()
    for element in () if page is None else page.iter("a", "option"):
        with suppress(ValueError):
            link = urljoin(reply.url, element.get("href") or element.get("value") or "")
            below = re.split("[?#]", link)[0].removeprefix(reply.url)
            name, slash, _ = below.partition("/")
            is_folder = slash or not (_PAGE.search(name) or _FILE.search(name))
            if link.startswith(reply.url) and is_folder:
                names.add(unquote(name))
    return sorted(name for name in names if name and not set(name) & set("/\\"))
