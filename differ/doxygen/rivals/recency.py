"""Tells which of two outputs is from the later build, where anything shows it.

A checkout or a plain copy gives files the time of copying, in an order of its own. So times count
only if they are far apart, or follow the order in which Doxygen writes.
"""

import re
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from differ.doxygen.draft import GraphDraft
from differ.doxygen.loader import join
from differ.doxygen.names import decode_key, key_of, without_listing
from differ.doxygen.readers.base import OpenOutput
from differ.doxygen.rivals.difference import source_names, would_list
from differ.doxygen.stale import stale_names

_START_UP = 0.02  # seconds; Doxygen takes longer to start, and a copy less to go on to a folder
_WIDE_GAP = 600.0  # seconds, more than a copy takes
_MONTHS = b"Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
_FOOTER_DATE = re.compile(
    rb"Generated on \w{3} (%b) +(\d\d?) (?:\d\d:\d\d:\d\d )?(\d{4})\b" % b"|".join(_MONTHS)
)


class Rival(NamedTuple):
    """An output that has been read, and may be the live one."""

    output: OpenOutput
    draft: GraphDraft

    @property
    def is_xml(self) -> bool:
        return self.draft.site is None

    @property
    def index_path(self) -> str:
        """The path of the index that lists its files."""
        parts = self.output.parts
        return join(parts.xml or "", "index.xml") if self.is_xml else parts.html or ""

    @property
    def folder(self) -> str:
        return self.index_path.rpartition("/")[0]


class Later(NamedTuple):
    """The later of two outputs, and the sign of it in words about the other."""

    rival: Rival
    sign: str


class _WritingTimes(NamedTuple):
    """When an output's files were written."""

    started: float | None  # known only if they are in the order of a run
    ended: float
    newest: float


def later_of(one: Rival, other: Rival) -> Later | None:
    """Returns the output that the signs show to be later, or None if they are absent or split."""
    signs = [_sign_of_being_later(one, other), _sign_of_being_later(other, one)]
    if all(signs) or not any(signs):
        return None
    return Later(one, signs[0]) if signs[0] else Later(other, signs[1] or "")


def ran_after(one: Rival, other: Rival) -> bool:
    """Tells whether the times show a whole run of Doxygen that began after the other's end."""
    own = _writing_times(one)
    others = _writing_times(other)
    if own is None or own.started is None or others is None:
        return False
    return own.started - others.ended > _START_UP


def is_being_rebuilt(site: Rival, xml: Rival) -> bool:
    """Tells whether Doxygen has begun the site anew since it wrote the XML, and not ended it."""
    modified = site.output.loader.tree.modified
    first = modified(join(site.folder, "tabs.css"))
    index = modified(site.index_path)
    xml_ended = modified(xml.index_path)
    if first is None or index is None or xml_ended is None:
        return False
    return index <= xml_ended < first - _START_UP


def _sign_of_being_later(one: Rival, other: Rival) -> str | None:
    if path := _dropped_file(one, other):
        return f"still has {path}, which has since left the docs"
    own_date = _footer_date(one)
    other_date = _footer_date(other)
    if own_date and other_date and own_date > other_date:
        return f"is dated {other_date}"
    own = _writing_times(one)
    others = _writing_times(other)
    is_far_later = own and others and own.newest - others.newest > _WIDE_GAP
    return "is older" if is_far_later or ran_after(one, other) else None


def _dropped_file(one: Rival, other: Rival) -> str | None:
    """Returns a file of the other's of which this one's folder has only leftovers."""
    if one.folder == other.folder:
        return None  # each one's files are the other's leftovers
    leftovers = stale_names(one.output.loader, one.folder, one.draft.catalog)
    endings = (decode_key(without_listing(key_of(name))) for name in leftovers)
    gone = source_names(filter(None, endings)) - source_names(one.draft.files)
    paths = (path for path in other.draft.files if gone and source_names([path]) & gone)
    return next((path for path in paths if would_list(one.draft, path)), None)


def _footer_date(rival: Rival) -> date | None:
    if rival.is_xml:
        return None
    match = _FOOTER_DATE.search(rival.output.loader.ends(rival.index_path, 1, 4096).tail)
    try:
        return date(int(match[3]), _MONTHS.index(match[1]) + 1, int(match[2])) if match else None
    except ValueError:
        return None


def _writing_times(rival: Rival) -> _WritingTimes | None:
    """Returns the times, or None if the tree has none."""
    tree = rival.output.loader.tree

    def times(paths: Iterable[str]) -> list[float]:
        return [time for time in map(tree.modified, paths) if time is not None]

    index = tree.modified(rival.index_path)
    if index is None:
        return None
    entries = rival.draft.catalog.entries
    if site := rival.draft.site:
        first = tree.modified(join(rival.folder, "tabs.css"))
        before_index = times(site.path(entry.listing) for entry in entries if entry.listing)
        # A page with a graph is written again at the end.
        rest = times(site.path(entry.page) for entry in entries if entry.page)
    else:
        first = tree.modified(join(rival.folder, "index.xsd"))
        names = ((entry.page or "").removesuffix(".html") + ".xml" for entry in entries)
        before_index = times(join(rival.folder, name) for name in names)
        rest = []
    written = [index, *before_index, *rest]
    is_a_run = first is not None and first <= min(written) and max([index, *before_index]) == index
    ended = index if rival.is_xml else max(written)
    return _WritingTimes(first if is_a_run else None, ended, max(written))
