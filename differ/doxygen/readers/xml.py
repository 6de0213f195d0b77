"""Reads Doxygen's XML. Includes stand at the head of a file and its path at the tail."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from lxml import etree

from differ.doxygen import charset, markup
from differ.doxygen.catalog import Catalog, IndexedFile, RecordedInclude
from differ.doxygen.draft import GraphDraft, ListingFile
from differ.doxygen.leftovers import stale_notices
from differ.doxygen.loader import FileLoader, join
from differ.doxygen.names import key_of
from differ.doxygen.readers.base import OpenOutput, Reader, files_from_lists
from differ.model.carriers import Carrier, Listed
from differ.model.graph import INPUT_SETTINGS, PROJECT_NUMBER, Inventory, Provenance
from differ.paths import is_absolute, is_c_family

_EDGE_SETTINGS = """CASE_SENSE_NAMES ENABLE_PREPROCESSING EXPAND_AS_DEFINED EXPAND_ONLY_PREDEF
EXTENSION_MAPPING FILE_PATTERNS INCLUDE_FILE_PATTERNS INCLUDE_PATH MACRO_EXPANSION PREDEFINED
SEARCH_INCLUDES STRIP_FROM_INC_PATH EXCLUDE EXCLUDE_PATTERNS ENABLED_SECTIONS""".split()
_HEAD = 3072
_TAIL = 512

# index.xml can be very large, and a quote or a stray byte in a name leaves it ill-formed.
_FILE_COMPOUND = re.compile(rb"""<compound\s(?>[^<>]*?kind\s*=\s*["']file["'])[^<>]*+>""", re.I)
_REFID = re.compile(rb"""(?>[^>]*?refid\s*=\s*(["']))(.*?)\1(?=\s*>|\s+\w+\s*=)""", re.I)
_VERSION = re.compile(rb"""<doxygenindex[^<>]*?\sversion\s*=\s*["']([^"']*)""", re.I)
_INCLUDES = re.compile(
    rb"</compoundname>((?>\s*<includes\b[^<]*</includes>)*+)\s*<(?!includes\b)[a-z]+[\s>/]"
)
_LOCATION = re.compile(rb"<location\s[^<]*>(?=\s*</compounddef>\s*</doxygen>\s*\Z)")
_INCLUDE = re.compile(rb"<includes\b[^<]*</includes>")
_PLAIN_INCLUDE = re.compile(rb'<includes(?: refid="(\w+)")? local="(\w+)">([\w./+-]+)</includes>')
_PLAIN_LOCATION = re.compile(rb'<location file="([\w./+-]+)"/>')
_LISTING_END = re.compile(rb"</programlisting>\s*<location")
_HAS_LISTING = b"<!-- listing -->"
_OPTION = re.compile(rb"<option\s+id=['\"](\w+)['\"][^<>]*+>"), re.compile(rb"</option>")
_VALUE = re.compile(rb"<value>(?:<!\[CDATA\[)?"), re.compile(rb"(?:\]\]>)?</value>")


class _FileCompound(NamedTuple):
    """What the XML of one source file says of it."""

    path: str
    includes: tuple[RecordedInclude, ...]
    has_listing: bool


def _start(output: OpenOutput) -> GraphDraft | None:
    if output.parts.xml is None:
        return None
    return _read_xml(output.loader, output.parts.xml)


READER = Reader([Carrier.XML], start=_start)


def _read_xml(loader: FileLoader, folder: str) -> GraphDraft:
    version, refids = loader.load(
        join(folder, "index.xml"), _index_excerpt, _parse_index, is_kept=True
    )
    xml_paths = [join(folder, charset.on_disk(refid) + ".xml") for refid in refids]
    loader.tree.expect(xml_paths)
    compounds = [
        loader.load(xml_path, _compound_excerpt, _parse_compound, is_kept=True)
        for xml_path in loader.each("Reading XML", xml_paths)
    ]
    paths = [compound.path for compound in compounds]
    catalog = loader.derive("xml", (refids, paths), lambda: _catalog(refids, paths))
    lists = {key_of(refid): c.includes for refid, c in zip(refids, compounds, strict=True)}
    settings = _settings(loader, folder)
    project = settings.pop("PROJECT_NAME", None)
    return GraphDraft(
        catalog,
        files_from_lists(loader, catalog, Carrier.XML, lists),
        Inventory.CLOSED,
        Provenance(Carrier.XML, Listed.ALL, version, project, settings),
        [*catalog.notices(), *stale_notices(loader, folder, catalog)],
        listings=list(_listings(catalog, refids, xml_paths, compounds)),
    )


def _listings(
    catalog: Catalog, refids: list[str], xml_paths: list[str], compounds: list[_FileCompound]
) -> Iterator[ListingFile]:
    for refid, xml_path, compound in zip(refids, xml_paths, compounds, strict=True):
        path = catalog.path_of(key_of(refid)) if compound.has_listing else None
        if path and is_c_family(path):
            yield ListingFile(path, xml_path)


def _catalog(refids: list[str], paths: list[str]) -> Catalog:
    return Catalog(
        IndexedFile(key_of(refid), path, page=charset.readable(refid) + ".html")
        for refid, path in zip(refids, paths, strict=True)
    )


def _index_excerpt(loader: FileLoader, path: str) -> tuple[bytes, ...]:
    """Returns Doxygen's version, followed by the opening tag of each file's compound."""
    data = loader.whole(path)
    if b"</doxygenindex>" not in data[-_TAIL:].lower():
        raise loader.unfinished(path, "is cut off")
    version = _VERSION.search(data, 0, _HEAD)
    return version[1] if version else b"", *_FILE_COMPOUND.findall(data)


def _parse_index(excerpt: tuple[bytes, ...]) -> tuple[str | None, list[str]]:
    matches = (_REFID.match(tag) for tag in excerpt[1:])
    refids = [charset.to_text(match[2]) for match in matches if match]
    return charset.to_text(excerpt[0]).partition(" ")[0] or None, refids


def _compound_excerpt(loader: FileLoader, path: str) -> bytes:
    """Returns the `<includes>` and the `<location>`, without reading what lies between."""
    head, tail, size = loader.ends(path, _HEAD, _TAIL)
    includes = _INCLUDES.search(head)
    location = _LOCATION.search(tail)
    if includes is None and len(head) < size:
        includes = _INCLUDES.search(loader.ends(path, _HEAD * 32, _TAIL).head)
    if includes and location:
        return b"<compounddef>%b%b%b" % (includes[1], location[0], _listing_mark(tail))
    return _whole_excerpt(loader, path)


def _whole_excerpt(loader: FileLoader, path: str) -> bytes:
    """Returns the same excerpt from a file that is not laid out as Doxygen writes it."""
    data = loader.whole(path)
    if b"</doxygen>" not in data[-_TAIL:].lower():
        raise loader.unfinished(path, "is cut off")
    root = markup.parse(data)
    locations = list(root.iter("location"))
    if not locations:
        raise loader.unfinished(path, "does not give its file's path")
    kept = (*markup.outermost(root, "includes"), locations[-1])
    excerpt = b"".join(etree.tostring(element, with_tail=False) for element in kept)
    return excerpt + _listing_mark(data)


def _listing_mark(tail: bytes) -> bytes:
    """Returns a mark for the excerpt if the file ends with its listing."""
    return _HAS_LISTING if _LISTING_END.search(tail) else b""


def _parse_compound(excerpt: bytes) -> _FileCompound:
    has_listing = excerpt.endswith(_HAS_LISTING)
    includes = tuple(filter(None, map(_parse_include, _INCLUDE.findall(excerpt))))
    if plain := _PLAIN_LOCATION.search(excerpt):
        return _FileCompound(plain[1].decode(), includes, has_listing)
    paths = (element.get("file", "") for element in markup.parse(excerpt).iter("location"))
    path = charset.readable(next(paths, "")).replace("\\", "/")
    return _FileCompound(path, includes, has_listing)


@lru_cache(16_384)
def _parse_include(source: bytes) -> RecordedInclude | None:
    """Parses one entry. Most stand in many files, and need no parser."""
    if plain := _PLAIN_INCLUDE.fullmatch(source):
        link = plain[1].decode() if plain[1] else None
        return RecordedInclude(plain[3].decode(), link, is_bracketed=plain[2] == b"no")
    element = markup.parse(source).find("body/includes")
    if element is None or not (spelling := markup.text_of(element).strip()):
        return None
    refid = element.get("refid")
    is_bracketed = element.get("local") == "no"
    return RecordedInclude(spelling, refid and refid.rpartition("/")[2], False, is_bracketed)


def _settings(loader: FileLoader, folder: str) -> dict[str, str]:
    path = join(folder, "Doxyfile.xml")
    if not loader.exists(path):
        return {}
    return dict(loader.load(path, FileLoader.whole, _parse_settings, is_kept=True))


def _parse_settings(data: bytes) -> dict[str, str]:
    settings = {}
    for tag, body in markup.between(*_OPTION, data):
        option = tag[1].decode()
        if option in (*_EDGE_SETTINGS, *INPUT_SETTINGS, "PROJECT_NAME", PROJECT_NUMBER):
            written = (value for _, value in markup.between(*_VALUE, body))
            values = [charset.readable(charset.to_text(value)).strip('"') for value in written]
            if option.endswith("_PATH") or option in ("INPUT", "EXCLUDE"):
                values = [_without_builder(value) for value in values]
            settings[option] = " ".join(values)
    return settings


def _without_builder(path: str) -> str:
    """Keeps only the last folder of an absolute path, since the rest differs between builds."""
    path = path.replace("\\", "/").rstrip("/")
    return ".../" + path.rpartition("/")[2] if is_absolute(path) else path
