"""Parses the `.dot` files that Doxygen hands to Graphviz."""

import re
from collections.abc import Iterator

from differ.doxygen import charset
from differ.doxygen.deduce.drawing import (
    Box,
    CutOffError,
    Drawing,
    NotADrawingError,
    is_foreign,
    labelled_drawing,
)
from differ.doxygen.names import key_of
from differ.model.carriers import Carrier

_QUOTED = r'"(?>[^"\\]|\\.)*+"'
_TITLE = re.compile(rf"digraph\s+({_QUOTED})?")
_SUBJECT = re.compile(r"^[^\S\n]*+Node(\d{1,9})(?:\s*+->\s*+Node(\d{1,9}))?\s*+\[", re.M)
_ATTRIBUTE_LIST = re.compile(rf'((?>[^"\]]++|{_QUOTED})*+)\]')
_ATTRIBUTE = re.compile(rf"\b(\w++)\s*+=\s*({_QUOTED}|[^\s,]*)")
_ESCAPE = re.compile(r"\\(.)")


def parse_dot(data: bytes) -> Drawing:
    text = charset.to_text(data).replace("\r", "\n")
    title = _TITLE.search(text)
    if not re.search(r"^\W*\}\W*\Z", text[-64:], re.M):
        raise CutOffError if title or "digraph".startswith(text.strip()) else NotADrawingError
    boxes = []
    edges = []
    backward = False
    for first, second, written in _statements(text):
        attributes = {name: _unquoted(value) for name, value in _ATTRIBUTE.findall(written)}
        if second:
            edges.append((int(first), int(second)))
            backward = attributes.get("dir") == "back"
        else:
            link = attributes.get("URL", "")
            label = charset.readable(attributes.get("label", ""))
            is_truncated = attributes.get("color") == "red"
            boxes.append(
                Box(int(first), key_of(link) or None, label, None, is_foreign(link), is_truncated)
            )
    return labelled_drawing(Carrier.DOT, boxes, edges, backward if edges else None)


def _statements(text: str) -> Iterator[tuple[str, str | None, str]]:
    """Yields the nodes and the attributes of each. One that is not closed ends at the next."""
    subjects = list(_SUBJECT.finditer(text))
    ends = [*(subject.start() for subject in subjects), len(text)][1:]
    for subject, end in zip(subjects, ends, strict=True):
        if written := _ATTRIBUTE_LIST.match(text, subject.end(), end):
            yield subject[1], subject[2], written[1]


def _unquoted(value: str) -> str:
    """Returns an attribute's text, without the `\\l` that folds a long label."""
    return _ESCAPE.sub(
        lambda match: "" if match[1] == "l" else match[1], value.removeprefix('"').removesuffix('"')
    )
