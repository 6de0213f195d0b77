"""Parses every dialect of Graphviz image map that Doxygen has written."""

import html
import re
from array import array
from collections.abc import Sequence
from functools import lru_cache

import msgspec

from differ.doxygen import charset, markup
from differ.doxygen.deduce.drawing import (
    Box,
    CutOffError,
    Drawing,
    NotADrawingError,
    Rect,
    drawing_of,
    is_foreign,
)
from differ.doxygen.markup import Element
from differ.doxygen.names import key_of
from differ.model.carriers import Carrier

_NODE = re.compile(r"node0*(\d{1,9})", re.I)
_EDGE = re.compile(r"edge\d+_node0*(\d{1,9})_node0*(\d{1,9})", re.I)
_NUMBER = re.compile(r"-?\d{1,9}")
_SERVER_SIDE = re.compile(r"^[^\w\n]*+rect[^\S\n]++(\S++)[^\S\n]++(.*)", re.M)
# A map of Doxygen 1.8.16 to 1.9.6, exactly as Graphviz writes it.
_PLAIN_START = re.compile(
    rb'<map id="([\w/.+-]++)" name="[^"<]*+">\s*+'
    rb'<area shape="rect" id="node1" title="[^"<]*+" alt="" coords="((?:\d{1,9},){3}\d{1,9})"/>\s*+'
)
_PLAIN_BOX = re.compile(
    rb'<area shape="rect" id="node(\d++)"(?: href="([^"]*+)")? title="[^"]*+" alt="" '
    rb'coords="(\d++,\d++,\d++,\d++)"/>\s*+'
)


def parse_map_columns(data: bytes) -> Drawing:
    """Parses a map among many. One that is exactly as usual needs no parser, and has no `boxes`."""
    start = _PLAIN_START.match(data)
    if start is None or start[1] == b"G":
        return parse_map(data)
    *parts, end = _PLAIN_BOX.split(data[start.end() :])
    if any(parts[::4]) or end.strip() != b"</map>":
        return parse_map(data)
    try:
        numbers, corners = _integers(parts[1::4]), _integers(parts[3::4])
    except (ValueError, OverflowError):
        return parse_map(data)
    links = list(map(_own_page, parts[2::4]))
    root = Box(1, None, None, Rect(*map(int, start[2].split(b","))))
    columns = links, numbers, corners[1::4], corners[3::4]
    return Drawing(Carrier.MAPS, start[1].decode(), root, *columns, frozenset(filter(None, links)))


def _integers(lists: list[bytes]) -> Sequence[int]:
    """Returns the numbers in all those lists. As JSON, they are read several times as fast."""
    return array("i", msgspec.json.decode(b"[%b]" % b",".join(lists)))


@lru_cache(1 << 16)
def _own_page(href: bytes | None) -> str | None:
    link = html.unescape(charset.to_text(href or b""))
    return None if is_foreign(link) else key_of(link) or None


def parse_map(data: bytes) -> Drawing:
    """Parses a client-side or a server-side image map."""
    lowered = data.lower()
    if b"base referer" in lowered and b"<area" not in lowered:
        return _server_side(charset.to_text(data).replace("\r", "\n"))
    start = lowered.find(b"<map")
    if start < 0 and b"<area" not in lowered and lowered.strip():
        raise CutOffError if b"<area".startswith(lowered.strip()[:2]) else NotADrawingError
    is_cut_off = (
        b"</map" not in lowered if start >= 0 else lowered.rfind(b"<") > lowered.rfind(b">")
    )
    if is_cut_off:
        raise CutOffError
    if lowered.count(b"<map") > 1 or (start < 0 and b"</map" in lowered):
        raise NotADrawingError
    root = markup.parse(data[max(start, 0) :])
    element = next(root.iter("map"), None)
    title = None if element is None else element.get("id") or element.get("name")
    return _drawing(None if title == "G" else title, list(root.iter("area")))


def parse_embedded_map(data: bytes) -> Drawing:
    """Parses a page's copy of a map, whose name is not the root's path."""
    return parse_map(data)._replace(title=None)


def _server_side(text: str) -> Drawing:
    rows = _SERVER_SIDE.findall(text)
    if not all(_rect(corners) for _, corners in rows):
        raise CutOffError
    boxes = (
        Box(None, key_of(link), None, _rect(corners), is_foreign(link)) for link, corners in rows
    )
    return drawing_of(Carrier.MAPS, None, None, list(boxes))


def _drawing(title: str | None, areas: list[Element]) -> Drawing:
    boxes: list[Box] = []
    edges = []
    arrow_tops: dict[int, int] = {}  # of the arrow that follows each box
    for area in areas:
        name = area.get("id", "")
        coordinates = area.get("coords", "")
        if edge := _EDGE.match(name):
            edges.append((int(edge[1]), int(edge[2])))
        elif area.get("shape", "rect").lower() == "poly" and not _NODE.match(name):
            heights = [int(number) for number in _NUMBER.findall(coordinates)[1::2]]
            arrow_tops.setdefault(len(boxes) - 1, min(heights, default=0))
        else:
            boxes.append(_box(area, name, coordinates))
    has_root = bool(boxes) and boxes[0].number in (None, 1) and boxes[0].link is None
    root = boxes[0] if has_root else None
    others = boxes[1:] if has_root else boxes
    title = title and charset.readable(title).replace("\\", "/")
    if edges:
        return drawing_of(Carrier.EDGE_MAPS, title, root, others)._replace(edges=tuple(edges))
    direct = _reached_by_root(others, arrow_tops) if root and arrow_tops else None
    return drawing_of(Carrier.MAPS, title, root, others)._replace(direct=direct)


def _box(area: Element, name: str, coordinates: str) -> Box:
    node = _NODE.match(name)
    href = area.get("href")
    return Box(
        int(node[1]) if node else None,
        key_of(href) if href else None,
        charset.readable(area.get("title", "")).strip() or None,
        _rect(coordinates),
        bool(href) and (is_foreign(href or "") or area.get("doxygen") is not None),
    )


def _rect(coordinates: str) -> Rect | None:
    numbers = [int(number) for number in _NUMBER.findall(coordinates)]
    if len(numbers) != 4:
        return None
    left, right = sorted(numbers[::2])
    top, bottom = sorted(numbers[1::2])
    return Rect(left, top, right, bottom)


def _reached_by_root(boxes: list[Box], arrow_tops: dict[int, int]) -> int | None:
    """Counts the root's arrows in a page's copy of a map. Only they start above every other box."""
    tops = [box.rect.top for box in boxes if box.rect]
    if len(tops) < len(boxes) or any(n not in arrow_tops for n in range(1, len(boxes) + 1)):
        return None
    first_row = min(tops, default=0)
    return sum(arrow_tops[position] < first_row - 8 for position in range(1, len(boxes) + 1))
