"""`differ.notes/1`."""

from typing import Literal

from msgspec import Struct

from differ.analysis.interface import Notes
from differ.analysis.reach_gap import Cause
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


class PairRecord(Struct, gc=False):
    """A public header, and what it reaches on one side only. An external is written `<vector>`."""

    file: str
    target: str
    causes: list[CauseRecord]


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


def render(notes: Notes, options: ReportOptions) -> str:
    diff = notes.diff
    return document(
        NotesRecord(
            "differ.notes/1",
            side_record(diff.old),
            side_record(diff.new),
            [GoneRecord(*gone) for gone in notes.gone],
            _pairs(notes.lost),
            _pairs(notes.exposed),
            [OpenPairRecord(*pair) for pair in notes.undecided],
            diff.warnings,
        )
    )


def _pairs(causes: list[Cause]) -> list[PairRecord]:
    by_file: dict[str, list[tuple[CauseRecord, tuple[str, ...]]]] = {}
    for cause in sorted(causes, key=lambda cause: cause.edge):
        record = CauseRecord(*cause.edge)
        for file, targets in cause.files.items():
            by_file.setdefault(file, []).append((record, targets))
    pairs = []
    for file in sorted(by_file):
        by_target: dict[str, list[CauseRecord]] = {}
        for record, targets in by_file[file]:
            for target in targets:
                by_target.setdefault(target, []).append(record)
        pairs += [PairRecord(file, target, by_target[target]) for target in sorted(by_target)]
    return pairs
