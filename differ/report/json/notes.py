"""`differ.notes/1`."""

from collections.abc import Iterator
from operator import itemgetter
from typing import Literal

from msgspec import Struct

from differ.analysis.interface import Notes
from differ.analysis.reach_gap import Cause
from differ.analysis.shifts import Circumstances, Shifts
from differ.model.graph import Notice
from differ.report.json.diff import SideRecord, side_record
from differ.report.json.encoding import document
from differ.report.options import ReportOptions


class GoneRecord(Struct):
    file: str
    moved_to: str | None


class CauseRecord(Struct, gc=False):
    source: str
    target: str


_Row = tuple[str, str, list[CauseRecord]]


class PairRecord(Struct, gc=False):
    """A public header, and what it reaches on one side only. An external is written `<vector>`.

    `unless` is the condition under which the other side reaches it too.
    """

    file: str
    target: str
    causes: list[CauseRecord]
    unless: str | None
    configurations: tuple[str, ...]


class ConditionalPairRecord(Struct, gc=False):
    """The same, for a pair that needs a line outside Doxygen's configuration."""

    file: str
    target: str
    causes: list[CauseRecord]
    when: str | None


class OpenPairRecord(Struct, gc=False):
    file: str
    target: str


class NotesRecord(Struct):
    """The output of `differ notes`."""

    schema: Literal["differ.notes/1"]
    old: SideRecord
    new: SideRecord
    gone: list[GoneRecord]
    lost: list[PairRecord]
    exposed: list[PairRecord]
    undecided: list[OpenPairRecord]
    warnings: list[Notice]
    conditionally_lost: list[ConditionalPairRecord]
    conditionally_exposed: list[ConditionalPairRecord]


def render(notes: Notes, options: ReportOptions) -> str:
    diff = notes.diff
    return document(
        NotesRecord(
            "differ.notes/1",
            side_record(diff.old),
            side_record(diff.new),
            [GoneRecord(*gone) for gone in notes.gone],
            _proven(notes.losing),
            _proven(notes.gaining),
            [OpenPairRecord(*pair) for pair in notes.undecided],
            diff.warnings,
            _conditional(notes.losing),
            _conditional(notes.gaining),
        )
    )


def _proven(shifts: Shifts) -> list[PairRecord]:
    return [
        PairRecord(*row, found.unless, found.configurations)
        for row, found in _rows(shifts.proven, shifts)
    ]


def _conditional(shifts: Shifts) -> list[ConditionalPairRecord]:
    rows = _rows(shifts.conditional, shifts)
    return [ConditionalPairRecord(*row, found.when) for row, found in rows]


def _rows(causes: list[Cause], shifts: Shifts) -> Iterator[tuple[_Row, Circumstances]]:
    rows = list(_pairs(causes))
    # The conditions of all the files that reach one target are found together.
    by_target = sorted(rows, key=itemgetter(1)) if shifts.has_circumstances else ()
    found = {row[:2]: shifts.circumstances(*row[:2]) for row in by_target}
    everywhere = Circumstances()
    return ((row, found.get(row[:2], everywhere)) for row in rows)


def _pairs(causes: list[Cause]) -> Iterator[_Row]:
    by_file: dict[str, list[tuple[CauseRecord, tuple[str, ...]]]] = {}
    for cause in sorted(causes, key=lambda cause: cause.edge):
        record = CauseRecord(*cause.edge)
        for file, targets in cause.files.items():
            by_file.setdefault(file, []).append((record, targets))
    for file in sorted(by_file):
        by_target: dict[str, list[CauseRecord]] = {}
        for record, targets in by_file[file]:
            for target in targets:
                by_target.setdefault(target, []).append(record)
        yield from ((file, target, by_target[target]) for target in sorted(by_target))
