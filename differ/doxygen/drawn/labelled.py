"""Parses the drawings that have labels and edges: `.dot` files and SVG."""

import re

from differ.doxygen import markup
from differ.doxygen.drawn.drawing import Box, CutOffError, Drawing, NotADrawingError, is_foreign
from differ.doxygen.markup import Element
from differ.doxygen.names import key_of
from differ.model.carriers import Carrier

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_TITLE = re.compile(rf"digraph\s+({_QUOTED})?")
_STATEMENT = re.compile(
    rf'^\s*Node(\d{{1,9}})(?:\s*->\s*Node(\d{{1,9}}))?\s*\[((?:[^"\]]++|{_QUOTED})*+)\]', re.M
)
_ATTRIBUTE = re.compile(rf"(\w+)\s*=\s*({_QUOTED}|[^\s,]*)")
_ESCAPE = re.compile(r"\\(.)")
_NODES = re.compile(r"Node(\d{1,9})(?:->Node(\d{1,9}))?")


def parse_dot(data: bytes) -> Drawing:
    text = markup.decode(data).replace("\r", "\n")
    title = _TITLE.search(text)
    if not re.search(r"^\W*\}\W*\Z", text[-64:], re.M):
        raise CutOffError if title or "digraph".startswith(text.strip()) else NotADrawingError
    boxes, edges, backward = [], [], False
    for first, second, written in _STATEMENT.findall(text):
        attributes = {name: _unquoted(value) for name, value in _ATTRIBUTE.findall(written)}
        if second:
            edges.append((int(first), int(second)))
            backward = attributes.get("dir") == "back"
        else:
            link = attributes.get("URL", "")
            label = markup.readable(attributes.get("label", ""))
            is_truncated = attributes.get("color") == "red"
            boxes.append(
                Box(int(first), key_of(link) or None, label, None, is_foreign(link), is_truncated)
            )
    return _drawing(Carrier.DOT, boxes, edges, backward if edges else None)


def _unquoted(value: str) -> str:
    """`\\l` folds a long label."""
    return _ESCAPE.sub(
        lambda match: "" if match[1] == "l" else match[1], value.removeprefix('"').removesuffix('"')
    )


def parse_svg(data: bytes) -> Drawing:
    if b"</svg>" not in data[-256:].lower():
        raise CutOffError
    boxes, edges = [], []
    # HTML's rules would move <title> out of its group.
    for group in markup.parse(re.sub(rb"<(/?)title\b", rb"<\1name", data, flags=re.I)).iter("g"):
        nodes = _NODES.fullmatch(group.findtext("name", ""))
        if nodes and nodes[2]:
            edges.append((int(nodes[1]), int(nodes[2])))
        elif nodes:
            boxes.append(_svg_box(int(nodes[1]), group))
    return _drawing(Carrier.SVG, boxes, edges, None)


def _svg_box(number: int, group: Element) -> Box:
    link = next((a for a in group.iter("a") if a.get("xlink:href")), None)
    href = "" if link is None else link.get("xlink:href", "")
    return Box(
        number,
        key_of(href) or None,
        "".join(markup.text_of(text) for text in group.iter("text")).replace("\xa0", " "),
        is_foreign=is_foreign(href) or (link is not None and bool(link.get("doxygen"))),
        is_truncated=any(
            shape.get("stroke") in ("red", "#ff0000") for shape in group.iter("polygon")
        ),
    )


def _drawing(
    carrier: Carrier, boxes: list[Box], edges: list[tuple[int, int]], backward: bool | None
) -> Drawing:
    """The root is the box with the lowest number."""
    if not boxes:
        raise NotADrawingError
    root, *others = sorted(boxes, key=lambda box: box.number or 0)
    title = (root.label or "").replace("\\", "/")
    return Drawing(carrier, title or None, root, tuple(others), tuple(edges), backward)
