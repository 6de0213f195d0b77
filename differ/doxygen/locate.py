"""Finds the Doxygen output in a source, and the other outputs that stand in its folder."""

import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from differ.doxygen.loader import join
from differ.doxygen.themes import may_be_themed, theme_error
from differ.encoding import decode
from differ.errors import NoIncludeDataError, NoOutputError, SourceError, UnfinishedBuildError
from differ.model.versions import version_key
from differ.paths import has_source_extension
from differ.tree.base import FolderEntry, Tree
from differ.wording import some

GZIP_MARK = b"\x1f\x8b"
_DEPTH = 8
_MOST_FOLDERS = 20_000
# HTML_FILE_EXTENSION can be anything, so this leaves out what is known to be something else.
_FILE_INDEX = re.compile(
    r"files\.(?!(?:js|json|tex|txt|md|rst|c|cpp|h|hpp|py|o)$)(?:\w+|\w+\.html)"
)
_DRAWING = re.compile(r"\.(?:map|cmapx|dot|svg)$", re.I)
_NAMED_DRAWING = re.compile(
    r"(?:_incl|^a\d{5,}|^.{96}[0-9a-f]{32})\.(?:map|dot|svg|dot\.cmapx)$", re.I
)
_FILE_PAGE = re.compile(r"(?:_8[a-z]+(?:_source)?|^a\d{5}(?:_source)?)\.(?:x?html?|xml)$")
_TAGFILE = re.compile(r"\.tags?(?:\.xml)?(?:\.gz)?$|tag(?:file)?\.xml$", re.I)
_SUBFOLDER = re.compile(r"d[0-9a-f]{1,2}")
_NOT_OUTPUT = frozenset({"latex", "rtf", "man", "docbook", "search", "node_modules"})

# For the outputs inside another's folder:
_DEPTH_BELOW = 4
_MOST_FOLDERS_BELOW = 2_000
_DOXYGENS_OWN = re.compile(r"d[0-9a-f]")  # CREATE_SUBDIRS
_SET_ASIDE = re.compile(
    r"(?:^|[\W_])(?:pr|mr|pulls?|previews?|old|archived?|archives|backups?|bak|legacy|previous)"
    r"(?:$|[\W_\d])",
    re.I,
)
_NUMBERED = re.compile(r"(?:v(?:er|ersion)?|r(?:el|elease)?)?[-_.]?\d|.*\d\.[\dx]", re.I)
_CHANNELS = frozenset(
    "latest stable current main master trunk head dev devel develop development nightly next "
    "unstable branches tags versions releases".split()
)


class OutputParts(NamedTuple):
    """The parts of one output that a source has, as paths in its tree."""

    xml: str | None = None  # the folder
    html: str | None = None  # the file index
    drawings: tuple[str, ...] = ()  # graphs without an index
    tagfiles: tuple[str, ...] = ()

    @property
    def html_folder(self) -> str | None:
        return None if self.html is None else self.html.rpartition("/")[0]


def locate(tree: Tree, start: str = "") -> OutputParts:
    """Finds the parts of the one output in a tree, or in the file of it that `start` names."""
    if start:
        return _parts_of_one_file(tree, start)
    survey = _FolderSurvey(tree)
    if survey.xml or survey.html:
        return survey.indexed_output()
    if survey.without_index:
        raise _missing_index_error(tree, *survey.without_index[0])
    if survey.drawings:
        return OutputParts(drawings=tuple(survey.loose_drawings()))
    tagfiles = tuple(path for path in survey.tagfiles if _is_tagfile(tree, path))
    if len(tagfiles) > 1:
        raise _several_outputs_error(tree, list(tagfiles))
    if tagfiles:
        return OutputParts(tagfiles=tagfiles)
    if saved := tuple(p for p in survey.others[:1000] if _is_drawing(tree.ends(p, 65_536, 1).head)):
        return OutputParts(drawings=saved)
    themed = (theme_error(tree, folder, NoOutputError) for folder in survey.themed[:20])
    raise next(chain(filter(None, themed), survey.unreadable), None) or NoOutputError(
        f"There is no Doxygen output in {tree.label}.",
        "Give the folder that holds files.html, index.xml or *__incl.map files, or its parent."
        + _or_the_sources(tree),
    )


def _or_the_sources(tree: Tree) -> str:
    has_some = any(map(has_source_extension, islice(tree.walk(depth=4), 20_000)))
    return f" To read the C and C++ files there, write src:{tree.label.rstrip(':')}" * has_some


def outputs_in(tree: Tree) -> list[str]:
    """Returns the folder of each output that has an index."""
    return _FolderSurvey(tree).indexed_folders()


def names_one_output(name: str) -> bool:
    """Tells whether a file's name is that of an index, which stands for its own output alone."""
    name = name.rpartition("/")[2]
    return name == "index.xml" or _FILE_INDEX.fullmatch(name) is not None


def indexes_in(tree: Tree, folder: str, entries: Sequence[FolderEntry]) -> tuple[bool, list[str]]:
    """Returns whether a folder has Doxygen's XML, and the paths of its sites' file indexes."""
    starts = ("files.", "index.")
    names = [e.name for e in entries if e.name.startswith(starts) and not e.is_folder]
    has_xml = "index.xml" in names and _is_doxygens(tree, join(folder, "index.xml"))
    paths = [join(folder, name) for name in names if _FILE_INDEX.fullmatch(name)]
    return has_xml, [path for path in paths if _is_doxygens(tree, path)]


def may_hold_output(folder_name: str) -> bool:
    return folder_name[0] != "." and folder_name not in _NOT_OUTPUT


def _is_doxygens(tree: Tree, path: str) -> bool:
    """Tells whether an index is Doxygen's. An empty one is, since it may be being written."""
    try:
        head = decode(tree.ends(path, 65_536, 1).head, "replace").lower()
    except FileNotFoundError:
        return False
    if not path.endswith(("ml", "htm")) and "<" not in head[:512]:
        return False
    marks = ("doxygen", "row_0_", "indexkey", "tabs.css")
    return len(head) < 512 or any(mark in head for mark in marks)


def _is_drawing(head: bytes) -> bool:
    text = decode(head, "replace").lower()
    marks = ("<map", "<area", "base referer", "digraph", "<svg")
    return any(mark in text for mark in marks) and "<html" not in text


def _is_tagfile(tree: Tree, path: str) -> bool:
    head = tree.ends(path, 4096, 1).head
    if head.startswith(GZIP_MARK):
        try:
            head = zlib.decompressobj(31).decompress(head, 4096)
        except zlib.error:
            return False
    return "<tagfile" in decode(head, "replace").lower()


def _parts_of_one_file(tree: Tree, path: str) -> OutputParts:
    name = path.rpartition("/")[2]
    if names_one_output(name) and _is_doxygens(tree, path):
        folder = path.rpartition("/")[0]
        if name == "index.xml":
            return OutputParts(xml=folder)
        beside = (entry.name for entry in tree.entries(folder) if _TAGFILE.search(entry.name))
        return OutputParts(html=path, tagfiles=tuple(join(folder, n) for n in beside))
    if names_one_output(name) or name in ("index.html", "index.xhtml"):
        return locate(tree)
    if _is_tagfile(tree, path):
        return OutputParts(tagfiles=(path,))
    if _DRAWING.search(name) or _is_drawing(tree.ends(path, 1 << 20, 1).head):
        return OutputParts(drawings=(path,))
    if not tree.ends(path, 1, 1).size:
        raise NoOutputError(f"{tree.describe(path)} is empty.", "Copy the file again.")
    raise NoOutputError(
        f"{tree.describe(path)} is not an include map, a graph, a tag file or graph JSON.",
        "For a page or an XML file, give the folder that it is in.",
    )


def _several_outputs_error(tree: Tree, places: list[str]) -> SourceError:
    return SourceError(
        f"{tree.label} holds {len(places)} Doxygen outputs: {some([p or '.' for p in places], 4)}.",
        "Give one of them. To take each as a release, use `differ watch --layout releases`.",
    )


def _missing_index_error(tree: Tree, folder: str, is_finished: bool) -> SourceError:
    if theme := theme_error(tree, folder, NoIncludeDataError):
        return theme
    for path in (join(folder, name) for name in ("files.html", "index.xml")):
        if tree.stamp(path) is not None:
            return UnfinishedBuildError(
                f"{tree.describe(path)} is not Doxygen's list of files. "
                "It may be a saved error page.",
                "Copy or build the output again.",
            )
    if is_finished:
        return NoIncludeDataError(
            f"The Doxygen output in {tree.describe(folder)} has no file list, and no include data.",
            "Set SHOW_FILES = YES and EXTRACT_ALL = YES in the Doxyfile, or GENERATE_XML = YES.",
        )
    return UnfinishedBuildError(
        f"The build is unfinished: {tree.describe(folder)} has no files.html or index.xml.",
        "Wait for Doxygen or the copy to end. If it has, set SHOW_FILES = YES.",
    )


class _FolderSurvey:
    """What the folders of a tree hold. It does not go into a folder that has an index."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.xml: list[str] = []
        self.html: list[str] = []
        self.without_index: list[tuple[str, bool]] = []  # and whether the build looks finished
        self.drawings: dict[str, list[str]] = {}
        self.tagfiles: list[str] = []
        self.others: list[str] = []
        self.themed: list[str] = []  # the folders that may hold another program's docs
        self.unreadable: list[SourceError] = []
        level = [""]
        links: list[str] = []
        seen = 0
        for _ in range(_DEPTH):
            below = [entry for folder in level for entry in self._look(folder)]
            level = [path for path, is_link in below if not is_link]
            links += [path for path, is_link in below if is_link]
            if not level and not (self.xml or self.html or self.drawings):
                # Links come last, since most lead to a folder that was seen anyway.
                level = links
                links = []
            seen += len(level)
            if seen > _MOST_FOLDERS:
                break

    def _look(self, folder: str) -> Iterator[tuple[str, bool]]:
        """Notes what a folder holds, and yields the subfolders to look into."""
        try:
            entries = self.tree.entries(folder)
        except SourceError as error:
            name = folder.rpartition("/")[2]
            if name in ("", "html", "xml") or _SUBFOLDER.fullmatch(name):
                raise  # it may be part of the output
            self.unreadable.append(error)
            return
        names = [entry.name for entry in entries if not entry.is_folder]
        self.tagfiles += [join(folder, n) for n in names if "tag" in n and _TAGFILE.search(n)]
        has_xml, indexes = indexes_in(self.tree, folder, entries)
        if has_xml:
            self.xml.append(folder)
        if indexes:
            self.html.append(max(indexes, key=lambda path: self.tree.modified(path) or 0))
        if not has_xml and not indexes:
            self._note_loose_files(folder, names)
        for name, is_folder, is_link in entries:
            is_open = name == "xml" or not (has_xml or indexes)
            if is_folder and is_open and may_hold_output(name):
                yield join(folder, name), is_link

    def _note_loose_files(self, folder: str, names: list[str]) -> None:
        if may_be_themed(names):
            self.themed.append(folder)
        top = folder
        while _SUBFOLDER.fullmatch(top.rpartition("/")[2]):
            top = top.rpartition("/")[0]
        has_pages = any(map(_FILE_PAGE.search, names))
        if has_pages or any(n in names for n in ("tabs.css", "doxygen_crawl.html", "compound.xsd")):
            has_main_page = any(name.startswith("index.") and "htm" in name for name in names)
            has_file_pages = any(
                _FILE_PAGE.search(n) and "_source" not in n and "_8" in n for n in names
            )
            self.without_index.append((top, has_main_page and not has_file_pages))
        drawings = [name for name in names if _DRAWING.search(name)]
        named = [name for name in drawings if _NAMED_DRAWING.search(name)]
        if named:
            self.drawings.setdefault(top, []).extend(join(folder, name) for name in named)
        else:
            saved = [name for name in names if name.lower().endswith((".txt", ".map", ".cmapx"))]
            self.others += [join(folder, name) for name in saved]

    def indexed_folders(self) -> list[str]:
        """Returns each output's folder. One XML and one HTML folder side by side are one output."""
        folders = [*self.xml, *(index.rpartition("/")[0] for index in self.html)]
        if len(self.xml) == len(self.html) == 1:
            around_xml, site = folders[0].rpartition("/")[0], folders[1]
            if around_xml in (site, site.rpartition("/")[0]):
                return [around_xml]
        return folders

    def indexed_output(self) -> OutputParts:
        if len(self.indexed_folders()) > 1:
            raise _several_outputs_error(self.tree, self.indexed_folders())
        for folder, is_finished in self.without_index:
            # XML is the better carrier, so XML without its index is no reason to use the pages.
            if not self.xml and not is_finished and folder.rpartition("/")[2] == "xml":
                raise _missing_index_error(self.tree, folder, False)
        return OutputParts(
            self.xml[0] if self.xml else None,
            self.html[0] if self.html else None,
            tagfiles=tuple(self.tagfiles),
        )

    def loose_drawings(self) -> list[str]:
        if len(self.drawings) > 1:
            raise _several_outputs_error(self.tree, list(self.drawings))
        return next(iter(self.drawings.values()))


class InnerOutput(NamedTuple):
    """An output inside the folder of the one that was found first."""

    parts: OutputParts
    is_version: bool  # its folder is named as a release or a branch is
    is_in_usual_place: bool  # where Doxygen writes when only a setting or two have changed

    @property
    def index_path(self) -> str:
        return self.parts.html or join(self.parts.xml or "", "index.xml")


def outputs_below(tree: Tree, upper: OutputParts) -> list[InnerOutput]:
    """Returns the other outputs in and below an output's folder that could be the live one.

    That leaves out previews, what is named as old, and all releases but the last.
    """
    top = upper.xml if upper.html is None else upper.html_folder
    if top is None:
        return []
    if upper.xml == "":
        top = ""
    found = []
    level = [(top, False)]
    seen = 0
    for _ in range(_DEPTH_BELOW + 1):
        seen += len(level)
        if seen > _MOST_FOLDERS_BELOW:
            break
        below = []
        for folder, is_version in level:
            try:
                entries = tree.entries(folder)
                has_xml, indexes = indexes_in(tree, folder, entries)
            except SourceError:
                continue  # an unreadable neighbour is no reason to refuse a readable output
            is_usual = folder in (top, join(top, "html"), join(top, "xml"))
            parts = [OutputParts(html=index) for index in indexes if index != upper.html]
            parts += [OutputParts(xml=folder)] if has_xml and folder != upper.xml else []
            found += [InnerOutput(each, is_version, is_usual) for each in parts]
            if folder == top or not parts:
                names = [e.name for e in entries if e.is_folder and not e.is_link]
                below += [(join(folder, n), is_version or v) for n, v in _worth_a_look(names)]
        level = below
    return _paired(found, upper)


def _worth_a_look(names: list[str]) -> Iterator[tuple[str, bool]]:
    """Yields the subfolders to look into, and whether each is named as a version."""
    releases = []
    for name in names:
        if not may_hold_output(name) or _DOXYGENS_OWN.fullmatch(name) or _SET_ASIDE.search(name):
            continue
        if _NUMBERED.match(name):
            releases.append(name)
        else:
            yield name, name.lower() in _CHANNELS
    if releases:
        yield max(releases, key=version_key), True


def _paired(found: list[InnerOutput], upper: OutputParts) -> list[InnerOutput]:
    """Makes one output of a site and the XML beside it, which may be the upper site's too."""
    xml_folders = [each.parts.xml for each in found if each.parts.xml is not None]
    if upper.xml is not None and upper.html is not None:
        xml_folders.append(upper.xml)
    sites = []
    for inner in found:
        if (folder := inner.parts.html_folder) is not None:
            places = (folder, _parent(folder))
            xml = next((xml for xml in xml_folders if _parent(xml) in places), None)
            sites.append(inner._replace(parts=inner.parts._replace(xml=xml)))
    taken = {site.parts.xml for site in sites}
    return [*sites, *(i for i in found if i.parts.html is None and i.parts.xml not in taken)]


def _parent(folder: str) -> str:
    return folder.rpartition("/")[0]
