"""Parses a graph that Graphviz drew as SVG."""

import re

from differ.doxygen import markup
from differ.doxygen.deduce.drawing import (
    Box,
    CutOffError,
    Drawing,
    is_foreign,
    labelled_drawing,
)
from differ.doxygen.markup import Element
from differ.doxygen.names import key_of
from differ.model.carriers import Carrier

_NODES = re.compile(r"Node(\d{1,9})(?:->Node(\d{1,9}))?")


def parse_svg(data: bytes) -> Drawing:
    if b"</svg>" not in data[-256:].lower():
        raise CutOffError
    boxes = []
    edges = []
    # HTML's rules would move <title> out of its group.
    root = markup.parse(re.sub(rb"<(/?)title\b", rb"<\1name", data, flags=re.I))
    # A box inside another is read first, and emptied, so that nothing is read twice.
    for group in reversed(list(root.iter("g"))):
        nodes = _NODES.fullmatch(group.findtext("name", ""))
        if nodes and nodes[2]:
            edges.append((int(nodes[1]), int(nodes[2])))
        elif nodes:
            boxes.append(_svg_box(int(nodes[1]), group))
            group.clear()
    return labelled_drawing(Carrier.SVG, boxes[::-1], edges[::-1], None)


def _svg_box(number: int, group: Element) -> Box:
    link = next((a for a in group.iter("a") if a.get("xlink:href")), None)
    href = "" if link is None else link.get("xlink:href", "")
    return Box(
        number,
        key_of(href) or None,
        "".join(map(markup.text_of, markup.outermost(group, "text"))).replace("\xa0", " "),
        is_foreign=is_foreign(href) or (link is not None and bool(link.get("doxygen"))),
        is_truncated=any(
            shape.get("stroke") in ("red", "#ff0000") for shape in group.iter("polygon")
        ),
    )
