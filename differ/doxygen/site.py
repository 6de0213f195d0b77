"""An HTML site: its live files, and how to get at their pages."""

import html
import re
from typing import NamedTuple
from urllib.parse import unquote

from msgspec.structs import replace

from differ.doxygen import charset, file_index
from differ.doxygen.catalog import Catalog, IndexedFile
from differ.doxygen.file_index import FileIndex, IndexExcerpt
from differ.doxygen.loader import FileLoader, join

PAGE_TAIL = 256  # the bytes at the end of a page in which its ending usually stands
_TITLE = re.compile(rb"<title\s*>([^<]*)<", re.I)


class _SiteTraits(NamedTuple):
    """What the index page tells about the whole site."""

    page_ending: bytes
    version: str | None
    project: str | None


class Site:
    """The live files of the site whose file index is at `index_path`."""

    def __init__(self, loader: FileLoader, index_path: str) -> None:
        self.loader = loader
        self.folder = index_path.rpartition("/")[0]
        traits, index = loader.load(index_path, _index_excerpt, _parse_index)
        self.page_ending = traits.page_ending  # what a finished page has near its end
        self.version = traits.version
        self.project = traits.project
        self.listed = index.listed
        folders = self._folders_above(index)
        self.catalog = loader.derive("site", (index, folders), lambda: _catalog(index, folders))

    def path(self, link: str) -> str:
        """Returns the path in the tree that a link from the site's top folder leads to."""
        return join(self.folder, charset.on_disk(unquote(link)))

    def documented(self) -> list[IndexedFile]:
        """Returns the files that have a page of their own."""
        return [entry for entry in self.catalog.entries if entry.page and not entry.collides]

    def whole_page(self, loader: FileLoader, path: str) -> bytes:
        """Returns all of a page, and refuses one that is cut off."""
        data = loader.whole(path)
        ending = self.page_ending
        if ending not in data[-PAGE_TAIL:] and ending.lower() not in data.lower():
            raise loader.unfinished(path, "is cut off")
        return data

    def _folders_above(self, index: FileIndex) -> dict[str, str]:
        """Returns, for each top folder of the index, what a page's title has before it."""
        folders: dict[str, str] = {}
        for entry in index.entries:
            top = _top_folder(entry.path)
            link = entry.page or entry.listing
            if top not in folders and link and self.loader.exists(self.path(link)):
                title = self.loader.load(self.path(link), _title_excerpt, str, "title")
                folders[top] = file_index.folder_above(title, entry.path)
        return folders


def _top_folder(path: str) -> str:
    return path.partition("/")[0] if "/" in path else ""


def _catalog(index: FileIndex, folders_above: dict[str, str]) -> Catalog:
    def with_whole_path(entry: IndexedFile) -> IndexedFile:
        above = folders_above.get(_top_folder(entry.path))
        return replace(entry, path=above + entry.path, ending=False) if above else entry

    return Catalog(map(with_whole_path, index.entries))


def _title_of(page: bytes) -> str:
    match = _TITLE.search(page)
    return html.unescape(charset.readable(charset.to_text(match[1]))).strip() if match else ""


def _title_excerpt(loader: FileLoader, path: str) -> str:
    return _title_of(loader.ends(path, 8192, 1).head)


def _index_excerpt(loader: FileLoader, path: str) -> tuple[_SiteTraits, IndexExcerpt]:
    page = loader.whole(path)
    project, colon, _ = _title_of(page).rpartition(": ")
    version = file_index.doxygen_version(page[:8192]) or file_index.doxygen_version(page[-8192:])
    traits = _SiteTraits(_page_ending(loader, path, page), version, project if colon else None)
    return traits, file_index.index_excerpt(page)


def _parse_index(excerpt: tuple[_SiteTraits, IndexExcerpt]) -> tuple[_SiteTraits, FileIndex]:
    traits, index = excerpt
    return traits, file_index.parse_index(index)


def _page_ending(loader: FileLoader, path: str, page: bytes) -> bytes:
    """Returns how a finished page ends. Where a footer has no `</html>`, the main page shows it."""
    if b"</html>" in page.lower():
        return b"</html>"
    folder, _, name = path.rpartition("/")
    main = join(folder, "index" + name.removeprefix("files"))
    other = loader.whole(main).rstrip() if loader.exists(main) else b""
    shared = page.rstrip()[-12:]
    if len(shared) < 12 or not other.endswith(shared) or b"</html>" in other.lower():
        raise loader.unfinished(path, "is cut off")
    return shared
