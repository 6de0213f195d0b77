"""From the bytes of Doxygen's output to text and elements, however they were saved."""

import codecs
import threading

from lxml import etree

Element = etree._Element

# Doxygen copies bytes from its input without checking them. Those that are not UTF-8 travel as
# private-use characters, which lxml accepts, and from which a file's real name can be recovered.
_STRAY = 0xF700
_AS_LATIN_1 = {_STRAY + byte: byte for byte in range(0x80, 0x100)}
_AS_ON_DISK = {_STRAY + byte: 0xDC00 + byte for byte in range(0x80, 0x100)}
_FROM_DISK = {escape: stray for stray, escape in _AS_ON_DISK.items()}
_parsers = threading.local()


def is_wide(data: bytes) -> bool:
    """Whether the bytes are UTF-16, with or without a byte order mark."""
    return data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) or b"\0" in data[:2]


def as_utf8(data: bytes) -> bytes:
    if not is_wide(data):
        return data.removeprefix(codecs.BOM_UTF8)
    encoding = "utf-16-be" if data[0] in (0, 0xFE) else "utf-16-le"
    return data.decode(encoding, "replace").removeprefix("\ufeff").encode()


def decode(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return from_disk(data.decode(errors="surrogateescape"))


def readable(text: str) -> str:
    """Decoded text as users should see it."""
    return text if text.isascii() else text.translate(_AS_LATIN_1)


def on_disk(name: str) -> str:
    """A decoded file name as the file system has it."""
    return name if name.isascii() else name.translate(_AS_ON_DISK)


def from_disk(name: str) -> str:
    return name if name.isascii() else name.translate(_FROM_DISK)


def parse(data: bytes) -> Element:
    """Any markup, XML too, by HTML's forgiving rules: names in lower case, and no entities
    but the standard ones. So nothing in the input can expand, or load anything.
    """
    if not hasattr(_parsers, "html"):
        _parsers.html = etree.HTMLParser(encoding="utf-8", huge_tree=True, collect_ids=False)
    clean = data if data.isascii() else decode(data).encode()
    root = etree.fromstring(clean, _parsers.html) if clean.strip() else None
    return etree.Element("html") if root is None else root


def text_of(element: Element) -> str:
    text = "".join(element.itertext()) if len(element) else element.text or ""
    return readable(text)
