"""Reads a tag file, which has the includes of documented files that name documented files."""

import re
import zlib
from typing import NamedTuple

from differ.doxygen import markup
from differ.doxygen.catalog import Catalog, IndexedFile, RecordedInclude
from differ.doxygen.loader import FileLoader
from differ.doxygen.names import key_of
from differ.doxygen.reading import Found
from differ.errors import SourceError
from differ.model.carriers import Carrier, Listed
from differ.model.graph import Coverage, File, Inventory, Provenance
from differ.model.paths import basename
from differ.tree import limits

_GZIP = b"\x1f\x8b"
# Members and nested classes come after the includes, and are nearly all of the file.
_FILE_COMPOUND = re.compile(
    rb"""<compound\s[^>]*kind\s*=\s*["']file["'][^>]*>(?:[^<]++|<(?!member\b|/?compound\b))*+""",
    re.I,
)
_VERSION = re.compile(rb"""doxygen_version\s*=\s*["'](\d[\d.]*)""")


class Tags(NamedTuple):
    version: str | None
    entries: list[IndexedFile]
    lines: dict[str, tuple[RecordedInclude, ...]]


def is_tagfile(head: bytes) -> bool:
    if head.startswith(_GZIP):
        try:
            head = zlib.decompressobj(31).decompress(head, 4096)
        except zlib.error:
            return False
    return b"<tagfile" in markup.as_utf8(head)[:4096].lower()


def load_tags(loader: FileLoader, path: str) -> Tags:
    return loader.load(path, _excerpt, _parse)


def read_tagfile(loader: FileLoader, path: str) -> Found:
    tags = load_tags(loader, path)
    catalog = Catalog(tags.entries)
    provenance = Provenance(Carrier.TAGFILE, Listed.DOCUMENTED, tags.version)
    return Found(tagged_files(tags, catalog), Inventory.OPEN, provenance, catalog.notices())


def tagged_files(tags: Tags, catalog: Catalog) -> dict[str, File]:
    files = {}
    for entry in catalog.entries:
        if entry.key in tags.lines:
            lines = [line for line in tags.lines[entry.key] if catalog.path_of(line.link)]
            files[entry.path] = catalog.file(entry, Carrier.TAGFILE, Coverage.PROJECT, lines)
    return files


def _excerpt(loader: FileLoader, path: str) -> bytes:
    data = loader.tree.read(path)
    if data.startswith(_GZIP):
        try:
            data = zlib.decompressobj(31).decompress(data, limits.FILE_SIZE + 1)
        except zlib.error as error:
            raise SourceError(f"{loader.tree.describe(path)} is damaged: {error}.") from None
        if len(data) > limits.FILE_SIZE:
            raise limits.file_too_large(loader.tree.describe(path))
    data = markup.as_utf8(data)
    if b"</tagfile>" not in data[-256:].lower():
        raise loader.unfinished(path, "is cut off")
    version = _VERSION.search(data, 0, 4096)
    compounds = b"</compound>".join(_FILE_COMPOUND.findall(data))
    return b"<version>%b</version>%b" % (version[1] if version else b"", compounds)


def _parse(excerpt: bytes) -> Tags:
    root = markup.parse(excerpt)
    entries, lines = [], {}
    for compound in root.iter("compound"):
        name, page = (
            markup.readable(compound.findtext("name", "")),
            compound.findtext("filename", ""),
        )
        above = compound.findtext("path")
        path = name if above is None else markup.readable(above) + basename(name)
        key = key_of(page.strip())
        if name and key:
            entries.append(
                IndexedFile(
                    key, path.strip().replace("\\", "/"), above is None, markup.readable(page)
                )
            )
            lines[key] = tuple(
                RecordedInclude(markup.text_of(element).strip(), key_of(element.get("id", "")))
                for element in compound.iter("includes")
            )
    return Tags(root.findtext(".//version") or None, entries, lines)
