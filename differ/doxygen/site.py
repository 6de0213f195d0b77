"""Reads an HTML site. Each file gets the best carrier that it has."""

from collections import Counter

from msgspec.structs import replace

from differ.doxygen import file_index, markup, pages
from differ.doxygen.catalog import Catalog, IndexedFile, RecordedInclude
from differ.doxygen.loader import FileLoader, join
from differ.doxygen.reading import Found, read_files
from differ.doxygen.stale import stale_notices
from differ.model.carriers import Carrier
from differ.model.graph import Coverage, File, Inventory, Notice, Provenance
from differ.model.paths import is_c_family

_FALLBACKS = (
    Carrier.DOT,
    Carrier.SVG,
    Carrier.EDGE_MAPS,
    Carrier.MAPS,
    Carrier.TAGFILE,
    Carrier.LISTINGS,
)


class Site:
    """The live files of the site whose file index is at `index`."""

    def __init__(self, loader: FileLoader, index: str) -> None:
        self.loader = loader
        self.folder = index.rpartition("/")[0]
        ending, self.version, self.project, self.index = loader.load(
            index, _index_facts, _parse_index
        )
        self.pages = pages.PageReader(ending)
        folders = self._folders_above()
        self.catalog = loader.derive("site", (self.index, folders), lambda: self._catalog(folders))

    def path(self, link: str) -> str:
        """Where a link from the site's top folder leads."""
        if "%" in link:
            from urllib.parse import unquote

            link = unquote(link)
        return join(self.folder, markup.on_disk(link))

    def _folders_above(self) -> dict[str, str]:
        """For each top folder of the index, what the title of a page in it has before that."""
        folders: dict[str, str] = {}
        for entry in self.index.entries:
            top = entry.path.partition("/")[0] if "/" in entry.path else ""
            link = entry.page or entry.listing
            if top not in folders and link and self.loader.exists(self.path(link)):
                title = self.loader.load(self.path(link), _title, str, "title")
                folders[top] = file_index.folder_above(title, entry.path)
        return folders

    def _catalog(self, folders: dict[str, str]) -> Catalog:
        def placed(entry: IndexedFile) -> IndexedFile:
            above = folders.get(entry.path.partition("/")[0] if "/" in entry.path else "")
            return replace(entry, path=above + entry.path, ending=False) if above else entry

        return Catalog(map(placed, self.index.entries))

    def lists(self) -> dict[str, tuple[RecordedInclude, ...]]:
        """The list on each page; nothing if the site's pages show none."""
        documented = [entry for entry in self.catalog.entries if entry.page and not entry.collides]
        load, excerpt = self.loader.load, self.pages.list_excerpt
        lists = {
            entry.key: load(self.path(entry.page or ""), excerpt, self.pages.parse_list)
            for entry in self.loader.each("Reading pages", documented)
        }
        return lists if any(lists.values()) else {}


def read_site(
    loader: FileLoader, index: str, tagfiles: list[str], only: Carrier | None = None
) -> Found:
    site = Site(loader, index)
    catalog = site.catalog
    lists = site.lists() if only in (None, Carrier.PAGES) else {}
    files = read_files(loader, catalog, Carrier.PAGES, lists)
    warnings: list[Notice] = [*catalog.notices(), *stale_notices(loader, site.folder, catalog)]
    carrier = Carrier.PAGES
    if any(_is_wanting(file) for file in files.values()) and only is not Carrier.PAGES:
        from differ.doxygen.fallbacks import fill_in

        files, found = fill_in(site, files, tagfiles, only, is_needed=not lists)
        warnings += found
        if not lists:
            used = Counter(f.carrier for f in files.values() if f.coverage is not Coverage.UNKNOWN)
            carrier = next((best for best in _FALLBACKS if used[best]), Carrier.PAGES)
    provenance = Provenance(carrier, site.index.listed, site.version, site.project)
    return Found(files, Inventory.CLOSED, provenance, warnings)


def _is_wanting(file: File) -> bool:
    return file.coverage is Coverage.UNKNOWN and not file.collides and is_c_family(file.path)


def _title(loader: FileLoader, path: str) -> str:
    return pages.title_of(loader.ends(path, 8192, 1).head)


_IndexFacts = tuple[bytes, str | None, str | None, file_index.Excerpt]


def _index_facts(loader: FileLoader, path: str) -> _IndexFacts:
    page = loader.whole(path)
    project, colon, _ = pages.title_of(page).rpartition(": ")
    version = file_index.doxygen_version(page[:8192]) or file_index.doxygen_version(page[-8192:])
    return (
        _page_ending(loader, path, page),
        version,
        project if colon else None,
        file_index.index_excerpt(page),
    )


def _parse_index(facts: _IndexFacts) -> tuple[bytes, str | None, str | None, file_index.FileIndex]:
    return *facts[:3], file_index.parse_index(facts[3])


def _page_ending(loader: FileLoader, path: str, page: bytes) -> bytes:
    """A custom footer may have no `</html>`. Then the main page shows how a page ends."""
    if b"</html>" in page.lower():
        return b"</html>"
    folder, _, name = path.rpartition("/")
    main = join(folder, "index" + name.removeprefix("files"))
    other = loader.whole(main).rstrip() if loader.exists(main) else b""
    shared = page.rstrip()[-12:]
    if len(shared) < 12 or not other.endswith(shared) or b"</html>" in other.lower():
        raise loader.unfinished(path, "is cut off")
    return shared
