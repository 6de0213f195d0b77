"""Parses pieces of Doxygen's HTML and XML."""

import threading

from lxml import etree

from differ.doxygen.charset import readable

Element = etree._Element

_parsers = threading.local()


def parse(data: bytes) -> Element:
    """Parses any markup in UTF-8, XML too, by HTML's forgiving rules.

    Names come out in lower case, and only the standard entities are known. So nothing in the input
    can expand, or load anything.
    """
    if not hasattr(_parsers, "html"):
        _parsers.html = etree.HTMLParser(encoding="utf-8", huge_tree=True, collect_ids=False)
    root = etree.fromstring(data, _parsers.html) if data.strip() else None
    return etree.Element("html") if root is None else root


def text_of(element: Element) -> str:
    """Returns all the text inside an element, as users should see it."""
    if len(element):
        return readable("".join(element.itertext()))
    return readable(element.text or "")
