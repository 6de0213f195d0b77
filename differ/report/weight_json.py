"""The JSON of `differ weight`: `differ.weight/1`."""

from typing import Literal

from msgspec import Struct

from differ.analysis.scales import Unit
from differ.notices import Notice
from differ.paths import bare
from differ.report.formats.json import EdgeRecord, SideRecord, document, side_record
from differ.report.options import ReportOptions
from differ.weight.result import Cut, Weights


class RootRecord(Struct):
    """`files` leaves the root out, and `lines` has it. They are null without listings."""

    file: str
    files: int
    lines: int | None


class CutRecord(EdgeRecord):
    """`saves` is summed over the roots, of which `roots` get lighter."""

    line: int | None
    saves: int
    roots: int
    unused: bool | None  # null if the input cannot say
    uses: list[str]
    kept_for: str | None  # why it stays, if not for a name
    forward: bool  # a forward declaration would do


class WeightRecord(Struct):
    """The output of `differ weight`. `unused` has also the lines that save nothing."""

    schema: Literal["differ.weight/1"]
    source: SideRecord
    unit: Unit
    total: int
    roots: list[RootRecord]
    cuts: list[CutRecord]
    unused: list[CutRecord] | None
    unweighed: list[str]  # the files and externals whose lines are unknown, and count as none
    warnings: list[Notice]


def render(weights: Weights, options: ReportOptions) -> str:
    return document(
        WeightRecord(
            "differ.weight/1",
            side_record(weights.graph),
            weights.unit,
            weights.total,
            [RootRecord(*root) for root in weights.roots],
            list(map(_cut, weights.cuts)),
            None if weights.unused is None else list(map(_cut, weights.unused)),
            list(map(bare, sorted(weights.unweighed))),
            weights.warnings,
        )
    )


def _cut(cut: Cut) -> CutRecord:
    return CutRecord.of(*cut[:6], list(cut.uses), cut.reason, cut.is_forward)
