"""An HTML site: its live files, and how to get at their pages."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import NamedTuple
from urllib.parse import unquote

from msgspec.structs import replace

from differ.doxygen import charset, endings, file_index
from differ.doxygen.catalog import Catalog, IndexedFile
from differ.doxygen.file_index import FileIndex, IndexExcerpt
from differ.doxygen.headings import PageHeading, SameNamedFiles, has_name, title_of
from differ.doxygen.leftovers import PageVersions, VersionCheck, versions_on
from differ.doxygen.loader import FileLoader, join
from differ.doxygen.names import possible_keys
from differ.doxygen.write_order import ran_without
from differ.errors import NoIncludeDataError
from differ.paths import basename

_SIBLINGS = ("index", "main", "annotated")  # in old versions, the first may be a frame set


class _SiteTraits(NamedTuple):
    """What the index page tells about the whole site."""

    page_ending: bytes
    versions: PageVersions
    project: str | None
    title: str
    has_header: bool  # its headings stand in a block of their own


class Site:
    """The live files of the site whose file index is at `index_path`."""

    def __init__(self, loader: FileLoader, index_path: str) -> None:
        self.loader = loader
        self.folder = index_path.rpartition("/")[0]
        traits, index = loader.load(index_path, _index_excerpt, _parse_index, is_kept=True)
        self.page_ending = traits.page_ending  # what a finished page has near its end
        self.version = traits.versions.doxygen or None
        self.project = traits.project
        self.release = traits.versions.release
        self.version_check = VersionCheck(loader, index_path, traits.versions)
        self._traits = traits
        _refuse_abandoned(loader, index_path)
        self.listed = index.listed
        relative = partial(loader.tree.relative_link, self.folder)
        index = index._replace(entries=[_with_relative_links(e, relative) for e in index.entries])
        folders = self._folders_above(index)
        self.catalog = loader.derive("site", (index, folders), lambda: _catalog(index, folders))

    def path(self, link: str) -> str:
        """Returns the path in the tree that a link from the site's top folder leads to."""
        return join(self.folder, charset.on_disk(unquote(link)))

    def documented(self) -> list[IndexedFile]:
        """Returns the files that have a page of their own."""
        return [entry for entry in self.catalog.entries if entry.page and not entry.collides]

    def expect_pages(self) -> None:
        """Tells the tree that the page of each documented file is about to be read."""
        self.loader.tree.expect(self.path(entry.page or "") for entry in self.documented())

    def whole_page(self, loader: FileLoader, path: str) -> bytes:
        """Returns all of a page, and refuses one that is cut off."""
        data = loader.whole(path)
        if not endings.is_whole(data, self.page_ending):
            raise loader.unfinished(path, "is cut off")
        return data

    def is_page_of(self, entry: IndexedFile, heading: PageHeading, has_list: bool) -> bool:
        """Tells whether the page that the index gives for a file is Doxygen's page about it."""
        if self._traits.has_header and not heading.is_in_header:
            return has_list
        if not heading.names(entry.path):
            return has_list and not heading.text
        namesakes = self._namesakes.get(basename(entry.path))
        return not namesakes or entry.ending or not heading.prefers(entry.path, namesakes)

    @cached_property
    def _namesakes(self) -> dict[str, SameNamedFiles]:
        return self.loader.derive("namesakes", self.catalog, lambda: _namesakes(self.catalog))

    def _folders_above(self, index: FileIndex) -> dict[str, str]:
        """Returns, for each top folder of the index, what a page's title has before it."""
        folders: dict[str, str] = {}
        misled = set()
        for entry in index.entries:
            top = _top_folder(entry.path)
            link = entry.page or entry.listing
            if top not in folders and link and self.loader.exists(self.path(link)):
                title = self.loader.load(self.path(link), _title_excerpt, str, "title")
                # A custom header may give all pages one title.
                if title == self._traits.title or _could_be_title_of(title, entry.path):
                    folders[top] = file_index.folder_above(title, entry.path)
                else:
                    misled.add(top)
        # A folder whose pages are all foreign stands where all the others do.
        if len(common := set(folders.values())) == 1:
            return dict.fromkeys(misled, common.pop()) | folders
        return folders


def _could_be_title_of(title: str, path: str) -> bool:
    name = basename(path)
    return has_name(title, name) and (path in title or f"/{name}" not in title)


def _namesakes(catalog: Catalog) -> dict[str, SameNamedFiles]:
    """Returns the whole paths of the files that share a name, by that name."""
    paths: dict[str, list[str]] = {}
    for entry in catalog.entries:
        if not entry.ending:
            paths.setdefault(basename(entry.path), []).append(entry.path)
    return {name: SameNamedFiles(name, shared) for name, shared in paths.items() if len(shared) > 1}


def _top_folder(path: str) -> str:
    return path.partition("/")[0] if "/" in path else ""


def _catalog(index: FileIndex, folders_above: dict[str, str]) -> Catalog:
    def with_whole_path(entry: IndexedFile) -> IndexedFile:
        above = folders_above.get(_top_folder(entry.path))
        return replace(entry, path=above + entry.path, ending=False) if above else entry

    return Catalog(_with_doxygens_keys([with_whole_path(entry) for entry in index.entries]))


def _title_excerpt(loader: FileLoader, path: str) -> str:
    return title_of(loader.ends(path, 8192, 1).head)


def _index_excerpt(loader: FileLoader, path: str) -> tuple[_SiteTraits, IndexExcerpt]:
    page = loader.whole(path)
    ending = endings.site_ending(page, _sibling_pages(loader, path))
    if ending is None:
        raise loader.unfinished(path, "is cut off")
    title = title_of(page)
    project, colon, _ = title.rpartition(": ")
    has_header = b"headertitle" in page
    traits = _SiteTraits(
        ending, versions_on(page, page), project if colon else None, title, has_header
    )
    return traits, file_index.index_excerpt(page)


def _refuse_abandoned(loader: FileLoader, index_path: str) -> None:
    """Refuses an index that a later build left behind, as one does that documents no file.

    A layout can keep a live index out of the menu too, so the times must agree.
    """
    tree = loader.tree
    folder, _, name = index_path.rpartition("/")
    menu = join(folder, "menudata.js")
    is_outrun = ran_without(tree, index_path) and tree.stamp(menu) is not None
    if is_outrun and f'"{name}"'.encode() not in loader.whole(menu):
        raise NoIncludeDataError(
            f"{tree.describe(index_path)} is from an earlier build. The last one lists no file.",
            "Check that the headers are still there, and SHOW_FILES. Empty the output folder.",
        )


def _parse_index(excerpt: tuple[_SiteTraits, IndexExcerpt]) -> tuple[_SiteTraits, FileIndex]:
    traits, index = excerpt
    return traits, file_index.parse_index(index)


def _sibling_pages(loader: FileLoader, index_path: str) -> Iterator[bytes]:
    """Yields other pages that most sites have, and that end as the index does."""
    folder, _, name = index_path.rpartition("/")
    paths = (join(folder, sibling + name.removeprefix("files")) for sibling in _SIBLINGS)
    return (loader.whole(path) for path in paths if loader.exists(path))


def _with_relative_links(entry: IndexedFile, relative: Callable[[str], str]) -> IndexedFile:
    """Undoes what a host did to the links. Netlify writes `Top_8h.html` as `/docs/top_8h`."""
    page, listing = (link and relative(link) for link in (entry.page, entry.listing))
    is_same = (page, listing) == (entry.page, entry.listing)
    return entry if is_same else replace(entry, page=page, listing=listing)


def _with_doxygens_keys(entries: list[IndexedFile]) -> list[IndexedFile]:
    """Gives keys their capitals back, which the graphs and the XML have kept.

    Two files that have come to share a page keep its key, and so collide.
    """
    uses = Counter(entry.key for entry in entries)

    def restored(entry: IndexedFile) -> IndexedFile:
        if uses[entry.key] > 1 or not entry.is_rewritten:
            return entry
        keys = (key for key, _, _ in possible_keys(entry.path) if key.lower() == entry.key)
        return replace(entry, key=next(keys, entry.key))

    return [restored(entry) for entry in entries]
