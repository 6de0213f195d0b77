"""Reads Doxygen's XML. Includes stand at the head of a file and its path at the tail."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from differ.doxygen import markup
from differ.doxygen.catalog import Catalog, IndexedFile, RecordedInclude
from differ.doxygen.loader import FileLoader, join
from differ.doxygen.names import key_of
from differ.doxygen.reading import Found, read_files
from differ.doxygen.stale import stale_notices
from differ.model.carriers import Carrier, Listed
from differ.model.graph import Inventory, Provenance
from differ.model.paths import is_absolute

INDEX = "index.xml"
_EDGE_SETTINGS = """CASE_SENSE_NAMES ENABLE_PREPROCESSING EXPAND_AS_DEFINED EXPAND_ONLY_PREDEF
EXTENSION_MAPPING FILE_PATTERNS INCLUDE_FILE_PATTERNS INCLUDE_PATH MACRO_EXPANSION PREDEFINED
SEARCH_INCLUDES STRIP_FROM_INC_PATH EXCLUDE EXCLUDE_PATTERNS ENABLED_SECTIONS""".split()
_HEAD, _TAIL = 3072, 512

# index.xml can be very large, and a quote or a stray byte in a name leaves it ill-formed.
_FILE_COMPOUND = re.compile(rb"""<compound\s[^>]*?kind\s*=\s*["']file["'][^>]*>""", re.I)
_REFID = re.compile(rb"""refid\s*=\s*(["'])(.*?)\1(?=\s*>|\s+\w+\s*=)""", re.I)
_VERSION = re.compile(rb"""<doxygenindex[^>]*?\sversion\s*=\s*["']([^"']*)""", re.I)
_INCLUDES = re.compile(
    rb"</compoundname>((?:\s*<includes\b[^<]*</includes>)*+)\s*<(?!includes\b)[a-z]+[\s>/]"
)
_LOCATION = re.compile(rb"<location\s[^<]*>(?=\s*</compounddef>\s*</doxygen>\s*\Z)")
_OPTION = re.compile(rb"<option\s+id=['\"](\w+)['\"][^>]*>(.*?)</option>", re.S)
_VALUE = re.compile(rb"<value>(?:<!\[CDATA\[)?(.*?)(?:\]\]>)?</value>", re.S)


class Compound(NamedTuple):
    path: str
    lines: tuple[RecordedInclude, ...]


def read_xml(loader: FileLoader, folder: str) -> Found:
    version, refids = loader.load(join(folder, INDEX), _index_excerpt, _parse_index)
    compounds = [
        loader.load(compound_path(folder, refid), compound_excerpt, parse_compound)
        for refid in loader.each("Reading XML", refids)
    ]
    paths = [compound.path for compound in compounds]
    catalog = loader.derive("xml", (refids, paths), lambda: _catalog(refids, paths))
    lines = {key_of(refid): c.lines for refid, c in zip(refids, compounds, strict=True)}
    settings = _settings(loader, folder)
    project = settings.pop("PROJECT_NAME", None)
    return Found(
        read_files(loader, catalog, Carrier.XML, lines),
        Inventory.CLOSED,
        Provenance(Carrier.XML, Listed.ALL, version, project, settings),
        [*catalog.notices(), *stale_notices(loader, folder, catalog)],
    )


def compound_files(loader: FileLoader, folder: str) -> Iterator[tuple[str, str]]:
    """The path of each source file, and that of its XML."""
    for refid in loader.load(join(folder, INDEX), _index_excerpt, _parse_index)[1]:
        file = compound_path(folder, refid)
        yield loader.load(file, compound_excerpt, parse_compound).path, file


def compound_path(folder: str, refid: str) -> str:
    return join(folder, markup.on_disk(refid) + ".xml")


def _catalog(refids: list[str], paths: list[str]) -> Catalog:
    return Catalog(
        IndexedFile(key_of(refid), path, page=markup.readable(refid) + ".html")
        for refid, path in zip(refids, paths, strict=True)
    )


def _index_excerpt(loader: FileLoader, path: str) -> tuple[bytes, ...]:
    data = loader.whole(path)
    if b"</doxygenindex>" not in data[-_TAIL:].lower():
        raise loader.unfinished(path, "is cut off")
    version = _VERSION.search(data, 0, _HEAD)
    return version[1] if version else b"", *_FILE_COMPOUND.findall(data)


def _parse_index(excerpt: tuple[bytes, ...]) -> tuple[str | None, list[str]]:
    matches = (_REFID.search(tag) for tag in excerpt[1:])
    refids = [markup.decode(match[2]) for match in matches if match]
    return markup.decode(excerpt[0]).partition(" ")[0] or None, refids


def compound_excerpt(loader: FileLoader, path: str) -> bytes:
    """The `<includes>` and the `<location>`, found without reading what lies between."""
    head, tail, size = loader.ends(path, _HEAD, _TAIL)
    includes, location = _INCLUDES.search(head), _LOCATION.search(tail)
    if includes is None and len(head) < size:
        includes = _INCLUDES.search(loader.ends(path, _HEAD * 32, _TAIL).head)
    if includes and location:
        return b"<compounddef>%b%b" % (includes[1], location[0])
    return whole_excerpt(loader, path)


def whole_excerpt(loader: FileLoader, path: str) -> bytes:
    """The same, by parsing all of a file. For one that is not laid out as Doxygen writes it."""
    from lxml import etree

    data = loader.whole(path)
    if b"</doxygen>" not in data[-_TAIL:].lower():
        raise loader.unfinished(path, "is cut off")
    root = markup.parse(data)
    locations = list(root.iter("location"))
    if not locations:
        raise loader.unfinished(path, "does not give its file's path")
    kept = (*root.iter("includes"), locations[-1])
    return b"".join(etree.tostring(element, with_tail=False) for element in kept)


def parse_compound(excerpt: bytes) -> Compound:
    path, lines = "", []
    for element in markup.parse(excerpt).iter("includes", "location"):
        if element.tag == "location":
            path = markup.readable(element.get("file", "")).replace("\\", "/")
        elif spelling := markup.text_of(element).strip():
            refid = element.get("refid")
            lines.append(RecordedInclude(spelling, refid and refid.rpartition("/")[2]))
    return Compound(path, tuple(lines))


def _settings(loader: FileLoader, folder: str) -> dict[str, str]:
    path = join(folder, "Doxyfile.xml")
    return dict(loader.load(path, FileLoader.whole, _parse_settings)) if loader.exists(path) else {}


def _parse_settings(data: bytes) -> dict[str, str]:
    settings = {}
    for name, body in _OPTION.findall(data):
        option = name.decode()
        if option in _EDGE_SETTINGS or option == "PROJECT_NAME":
            values = [markup.readable(markup.decode(v)).strip('"') for v in _VALUE.findall(body)]
            if option.endswith("_PATH") or option == "EXCLUDE":
                values = [_without_builder(value) for value in values]
            settings[option] = " ".join(values)
    return settings


def _without_builder(path: str) -> str:
    """An absolute path differs from build to build, so only its last folder is compared."""
    path = path.replace("\\", "/").rstrip("/")
    return ".../" + path.rpartition("/")[2] if is_absolute(path) else path
