"""Reads a tag file, which has the includes of documented files that name documented files."""

import re
import zlib
from typing import NamedTuple

from differ.doxygen import charset, markup
from differ.doxygen.catalog import Catalog, IndexedFile, RecordedInclude
from differ.doxygen.draft import Evidence, GraphDraft
from differ.doxygen.loader import FileLoader
from differ.doxygen.locate import GZIP_MARK
from differ.doxygen.names import key_of
from differ.doxygen.readers.base import OpenOutput, Reader, start_from_site
from differ.doxygen.search_path import as_compiled
from differ.errors import SourceError
from differ.model.carriers import Carrier, Listed
from differ.model.graph import Coverage, File, Inventory, Provenance
from differ.paths import basename
from differ.tree import limits
from differ.tree.base import refuse_lfs_pointer

# Members and nested classes come after the includes, and are nearly all of the file.
_FILE_COMPOUND = re.compile(
    rb"""<compound\s(?>[^<>]*?kind\s*=\s*["']file["'])[^<>]*+>"""
    rb"(?>[^<]++|<(?!member\b|/?compound\b))*+",
    re.I,
)
_VERSION = re.compile(rb"""doxygen_version\s*=\s*["'](\d[\d.]*)""")


class _TagFile(NamedTuple):
    version: str | None
    entries: list[IndexedFile]
    lists: dict[str, tuple[RecordedInclude, ...]]  # by key


def _start(output: OpenOutput) -> GraphDraft | None:
    if output.site or not output.parts.tagfiles:
        return start_from_site(output)
    tags = output.loader.load(output.parts.tagfiles[0], _excerpt, _parse, is_kept=True)
    catalog = Catalog(tags.entries)
    provenance = Provenance(Carrier.TAGFILE, Listed.DOCUMENTED, tags.version)
    files = _tagged_files(tags, catalog)
    return GraphDraft(catalog, files, Inventory.OPEN, provenance, catalog.notices())


def _add(output: OpenOutput, draft: GraphDraft) -> Evidence:
    """Reads a site's own tag file, which is the one that has just the site's pages.

    It covers only documented files, so it has nothing to add where their pages have lists.
    """
    if draft.site is None or draft.complete_files() or not draft.incomplete_entries():
        return Evidence()
    pages = {entry.key for entry in draft.catalog.entries if entry.page}
    for path in output.parts.tagfiles:
        if not output.loader.load(path, _head, _could_be_tags, "head"):
            continue
        tags = output.loader.load(path, _excerpt, _parse, is_kept=True)
        if tags.lists.keys() == pages and any(tags.lists.values()):
            return Evidence(_tagged_files(tags, draft.catalog))
    return Evidence()


READER = Reader([Carrier.TAGFILE], _start, _add)


def _tagged_files(tags: _TagFile, catalog: Catalog) -> dict[str, File]:
    files = {}
    lists = as_compiled(catalog, tags.lists)
    for entry in catalog.entries:
        if entry.key in lists:
            linked = [i for i in lists[entry.key] if catalog.path_of(i.link) and not i.is_foreign]
            files[entry.path] = catalog.file(entry, Carrier.TAGFILE, Coverage.PROJECT, linked)
    return files


def _head(loader: FileLoader, path: str) -> bytes:
    head = loader.tree.ends(path, 256, 0).head
    refuse_lfs_pointer(head, loader.tree.describe(path))
    return head


def _could_be_tags(head: bytes) -> bool:
    """Tells a tag file, even an unfinished one, from a text with such a name, as ctags writes."""
    return head.startswith(GZIP_MARK) or charset.to_text(head).lstrip()[:1] in ("", "<", "\0")


def _excerpt(loader: FileLoader, path: str) -> bytes:
    """Returns Doxygen's version, and the head of each file's compound."""
    data = loader.tree.read(path)
    if data.startswith(GZIP_MARK):
        try:
            data = zlib.decompressobj(31).decompress(data, limits.FILE_SIZE + 1)
        except zlib.error as error:
            raise SourceError(
                f"{loader.tree.describe(path)} is damaged: {error}.", "Copy or download it again."
            ) from None
        if len(data) > limits.FILE_SIZE:
            raise limits.file_too_large(loader.tree.describe(path))
    data = charset.to_utf8(data)
    if b"</tagfile>" not in data[-256:].lower():
        raise loader.unfinished(path, "is cut off")
    version = _VERSION.search(data, 0, 4096)
    compounds = b"</compound>".join(_FILE_COMPOUND.findall(data))
    return b"<version>%b</version>%b" % (version[1] if version else b"", compounds)


def _spelling(include: markup.Element) -> str:
    """Returns an entry's text, without the later entries that one holds if it is not closed."""
    is_unclosed = len(include) > 0 and include[-1].tag == "includes"
    return (
        charset.readable(include.text or "") if is_unclosed else markup.text_of(include)
    ).strip()


def _parse(excerpt: bytes) -> _TagFile:
    root = markup.parse(excerpt)
    entries = []
    lists = {}
    for compound in root.iter("compound"):
        name = charset.readable(compound.findtext("name", ""))
        page = compound.findtext("filename", "")
        above = compound.findtext("path")
        path = name if above is None else charset.readable(above) + basename(name)
        key = key_of(page.strip())
        if name and key:
            entries.append(
                IndexedFile(
                    key, path.strip().replace("\\", "/"), above is None, charset.readable(page)
                )
            )
            lists[key] = tuple(
                RecordedInclude(
                    _spelling(element),
                    key_of(element.get("id", "")),
                    is_bracketed=element.get("local") == "no",
                )
                for element in compound.iter("includes")
            )
    return _TagFile(root.findtext(".//version") or None, entries, lists)
