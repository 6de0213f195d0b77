"""Works out what an address names: a site, one of its pages, one file, or a list of folders."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from functools import partial
from typing import NamedTuple
from urllib.parse import unquote, urljoin

from lxml import etree

from differ.config.web import Address, WebSettings, shown
from differ.errors import NoOutputError, SourceError
from differ.tree.web.client import Client, Reply
from differ.tree.web.tree import WebTree
from differ.tree.web.workers import Workers, awaited

_INDEX = re.compile(r"files\.(?:x?html?|php)|index\.xml")
_PAGE = re.compile(r"\.(?:x?html?|php)$", re.I)
_SUBFOLDERS = re.compile(r"/d[0-9a-f]/d[0-9a-f]{2}$")  # of CREATE_SUBDIRS
_FILE = re.compile(r"\.(?:zip|tar|[gx]z|bz2|tgz|tbz2?|txz|json|tags?|xml|map|dot|svg|txt)$", re.I)


def _names_a_file(name: str) -> bool:
    return bool(_PAGE.search(name) or _FILE.search(name))


def open_address(
    address: Address, settings: WebSettings, on_wait: Callable[[], None] | None = None
) -> tuple[WebTree, str]:
    """Returns the tree, and the name of the one file in it if the address is a file's."""
    above, _, last = address.path.rpartition("/")
    name = unquote(last)

    opened = partial(_opened, settings, on_wait)
    parent, top = address.at(f"{above}/"), address.at(_SUBFOLDERS.sub("", above) + "/")
    if _INDEX.fullmatch(name):
        return opened(parent, name)
    if not name or _PAGE.search(name):
        return opened(top if name else parent)
    if _FILE.search(name):
        return opened(parent, name, is_site=False)
    try:
        return opened(address.at(f"{address.path}/"))
    except NoOutputError as error:
        # A download need not say in its name what it is, nor need a page.
        with suppress(NoOutputError):
            return opened(parent, name, is_site=False)
        with suppress(NoOutputError), ExitStack() as stack:
            site = stack.enter_context(closing(opened(top)[0]))
            if site.has_page(unquote(address.path.removeprefix(top.path)) + ".html"):
                stack.pop_all()
                return site, ""
        raise error from None


def open_file(address: Address, settings: WebSettings) -> tuple[WebTree, str]:
    """Returns the tree of a download, and its name."""
    above, _, last = address.path.rpartition("/")
    if not last:
        raise SourceError(f"{address} names no file.", "Give the address of a .zip or a .tar.*.")
    return _opened(settings, None, address.at(f"{above}/"), unquote(last), is_site=False)


def _opened(
    settings: WebSettings,
    on_wait: Callable[[], None] | None,
    folder: Address,
    start: str = "",
    is_site: bool = True,
) -> tuple[WebTree, str]:
    tree = WebTree(folder, settings, is_site, on_wait)
    try:
        tree.find_indexes(start)
    except BaseException:
        tree.close()
        raise
    return tree, start


class LinkedFolders(NamedTuple):
    parent: Address  # another than was asked for, if the folders have moved with their page
    names: list[str]
    moved_to: str | None  # where the page redirects, if that is another path


def linked_folders(
    address: Address, settings: WebSettings, on_wait: Callable[[], None] | None
) -> LinkedFolders:
    """Returns the folders just below an address, or else those beside the page that it leads to."""
    address = address.at(address.path.rstrip("/") + "/")
    with closing(Client(address, settings)) as client:
        reply = awaited(Workers[Reply](1).add(partial(client.ask, str(address))), on_wait)
        if reply.page is None:
            error = client.refusal(reply)
            error.hint = error.hint or "Without a page there, name the releases in source.releases."
            raise error
    links = list(_links(reply.page.data, reply.url))
    page = address.leading_to(reply.url)
    moved_to = None if page.path.lower() == address.path.lower() else reply.url
    above, _, last = page.path.rpartition("/")
    beside = page.at(f"{above}/") if _names_a_file(last) else page.at(page.path.rstrip("/") + "/")
    # A page further down, such as latest/, links to the folder that it is in, and says no more.
    own = str(beside).removeprefix(str(address)).partition("/")[0]
    names = _names_below(str(address), links)
    if set(names) - {unquote(own)}:
        return LinkedFolders(address, names, moved_to)
    return LinkedFolders(beside, _names_below(str(beside), links), moved_to)


def _links(data: bytes, url: str) -> Iterator[str]:
    page = etree.fromstring(data or b"<p>", etree.HTMLParser())
    for element in () if page is None else page.iter("base", "a", "option"):
        with suppress(ValueError):
            link = shown(urljoin(url, element.get("href") or element.get("value") or ""))
            if element.tag == "base":
                url = link
            else:
                yield link


def _names_below(folder: str, links: list[str]) -> list[str]:
    names = set()
    for link in links:
        name, slash, _ = link[len(folder) :].partition("/")
        if link.lower().startswith(folder.lower()) and (slash or not _names_a_file(name)):
            names.add(unquote(name))
    return sorted(name for name in names if name and not set(name) & set("/\\"))
