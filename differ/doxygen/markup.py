"""Parses pieces of Doxygen's HTML and XML."""

import re
import threading
from collections.abc import Iterator
from typing import AnyStr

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


def outermost(root: Element, tag: str) -> Iterator[Element]:
    """Yields the elements of a kind, but for those inside another, as after an unclosed tag."""
    walk = etree.iterwalk(root, events=("start",), tag=tag)
    for _, element in walk:
        yield element
        walk.skip_subtree()


def between(
    opening: re.Pattern[bytes], closing: re.Pattern[bytes], data: bytes
) -> Iterator[tuple[re.Match[bytes], bytes]]:
    """Yields each opening tag that is closed, with its content.

    One pattern for both would search to the end again from each tag that is not.
    """
    position = 0
    while (start := opening.search(data, position)) and (end := closing.search(data, start.end())):
        yield start, data[start.end() : end.start()]
        position = end.end()


def without_tags(tag_or_rest: re.Pattern[AnyStr], data: AnyStr) -> AnyStr:
    """Takes out what a pattern matches, but for its group.

    That group takes all that follows an unclosed tag, so that it is not searched again.
    """
    return data[:0].join(filter(None, tag_or_rest.split(data)))
