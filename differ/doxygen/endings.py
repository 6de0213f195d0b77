"""Tells a whole page from one that is cut off, even if a minifier has dropped its last tags."""

import re
from collections.abc import Iterable

END_TAG = b"</html>"
PAGE_TAIL = 256  # the bytes at the end of a page in which its ending usually stands

_CONTENTS = re.compile(rb"""<div\s+class\s*=\s*["']?contents\b""", re.I)
_CONTENTS_AS_WRITTEN = re.compile(rb'<div class="contents">[\r\n]')
_DIV = re.compile(rb"<(/?)div\b[^>]*>", re.I)
_END_TAGS_ONLY = re.compile(rb"[\w/<]*>?(?:\s*</\w+>)*")
_SHORT_FOOTER = 12
_LONG_FOOTER = 32


def site_ending(index: bytes, siblings: Iterable[bytes]) -> bytes | None:
    """Returns what a site's finished pages have near their end, or None if the index is cut off.

    Where a footer has no `</html>`, other pages of the site show how it ends.
    """
    if END_TAG in index.lower():
        return END_TAG
    is_minified = _is_minified(index)
    # Without their spacing and comments, a few end tags could stand anywhere in a page.
    length = _LONG_FOOTER if is_minified else _SHORT_FOOTER
    footer = index.rstrip()[-length:]
    is_telling = len(footer) == length and not (is_minified and _END_TAGS_ONLY.fullmatch(footer))
    if is_telling and any(
        other.rstrip().endswith(footer) and END_TAG not in other.lower() for other in siblings
    ):
        return footer
    return END_TAG if is_minified and _is_closed(index) else None


def is_whole(page: bytes, ending: bytes) -> bool:
    """Tells whether a page is finished, on a site whose pages have that ending."""
    if ending in page[-PAGE_TAIL:]:
        return True
    lowered = page.lower()
    if ending.lower() in lowered or END_TAG in lowered:
        return True
    return _is_minified(page) and _is_closed(page)


def _is_minified(page: bytes) -> bool:
    """Tells whether a page lacks tags, quotes or spacing that Doxygen writes near its start."""
    if b"<title" in page and b"</head" not in page:
        return True
    return _CONTENTS.search(page) is not None and not _CONTENTS_AS_WRITTEN.search(page)


def _is_closed(page: bytes) -> bool:
    """Tells whether a page has an end tag that comes after its content, and that none may drop."""
    end = page.rstrip()[-16:].lower()
    if end.endswith(b"</address>"):  # the usual footer
        return True
    contents = _CONTENTS.search(page)
    if contents is None or not end.endswith(b">"):
        return False
    depth = 0
    for tag in _DIV.finditer(page, contents.start()):
        depth += -1 if tag[1] else 1
        if depth == 0:
            return True
    return False
