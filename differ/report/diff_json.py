"""The JSON of `differ diff`: `differ.diff/1`."""

from typing import Literal

from msgspec import Struct

from differ.analysis.cycles import CycleChanges
from differ.analysis.diff import Diff
from differ.analysis.impact import Impact
from differ.model.side import SideLabel
from differ.notices import Notice
from differ.paths import Edge, bare, is_external
from differ.report.formats.json import (
    EdgeRecord,
    SideRecord,
    UnseenRecord,
    document,
    edge_order,
    side_record,
)
from differ.report.options import ReportOptions


class LineRecord(EdgeRecord):
    """`when` is the line's condition, as far as a listing shows one."""

    when: str | None


class ConditionRecord(EdgeRecord):
    """A line that both sides have, under conditions that differ. Null is no condition."""

    old: str | None
    new: str | None


class UndecidedRecord(EdgeRecord):
    proven_in: Literal["old", "new"]
    reason: str


class TargetRecord(Struct):
    target: str
    external: bool


class RetargetRecord(Struct):
    source: str
    spelling: str
    old: TargetRecord
    new: TargetRecord


class EdgesRecord(Struct):
    added: list[LineRecord]
    removed: list[LineRecord]
    undecided: list[UndecidedRecord]
    retargeted: list[RetargetRecord]
    conditions: list[ConditionRecord]


class MoveRecord(Struct):
    old: str
    new: str
    forwarder: bool


class FilesRecord(Struct):
    """An undecided file is on one side only, where the other may not list every file."""

    added: list[str]
    removed: list[str]
    moved: list[MoveRecord]
    undecided: list[str]


class ReachRecord(Struct):
    """The boxes that a lone map gained and lost. They are not edges."""

    file: str
    gained: list[str]
    lost: list[str]


class CostRecord(EdgeRecord):
    """`pairs` of a file and a header would go if this added edge alone were cut.

    Its source would lose `lines`, where the input has counts of them.
    """

    pairs: int
    files: int
    headers: int
    lines: int | None


class WeightChangeRecord(Struct):
    """The lines of a unit or a public header that reaches a changed edge."""

    file: str
    old: int
    new: int


class FateRecord(EdgeRecord):
    """Whether the source of this removed edge still reaches its target."""

    status: Literal["reached", "lost", "undecided"]
    chain: list[str] | None


class DependencyRecord(Struct):
    source: str
    target: str
    added: int
    removed: int
    status: Literal["new", "gone", "changed"]


class ImpactRecord(Struct):
    added: list[CostRecord]
    removed: list[FateRecord]
    components: list[DependencyRecord]
    weights: list[WeightChangeRecord]


class NamelessRecord(Struct):
    """A file includes `change` more headers that the maps do not name; if not `exact`, at least."""

    file: str
    change: int
    exact: bool


class DiffRecord(Struct):
    """The output of `differ diff`. `paths` are the globs of `--path`."""

    schema: Literal["differ.diff/1"]
    old: SideRecord
    new: SideRecord
    edges: EdgesRecord
    files: FilesRecord
    cycles: CycleChanges
    reach: list[ReachRecord]
    impact: ImpactRecord
    warnings: list[Notice]
    unseen: UnseenRecord
    nameless: list[NamelessRecord]
    paths: list[str]


def render(impact: Impact, options: ReportOptions) -> str:
    return document(diff_record(impact))


def diff_record(impact: Impact) -> DiffRecord:
    diff = impact.diff
    files = impact.diff.files
    costs = (
        CostRecord.of(*edge, c.pairs, len(c.files), len(c.headers), impact.lines_of(edge))
        for edge, c in impact.costs.items()
    )
    return DiffRecord(
        "differ.diff/1",
        side_record(diff.old),
        side_record(diff.new),
        _edges(diff),
        FilesRecord(
            files.added, files.removed, [MoveRecord(*m) for m in files.moved], files.undecided
        ),
        diff.cycles,
        [ReachRecord(*change) for change in diff.reach],
        ImpactRecord(
            sorted(costs, key=edge_order),
            sorted(
                (FateRecord.of(*edge, *fate) for edge, fate in impact.fates.items()), key=edge_order
            ),
            [DependencyRecord(*dependency) for dependency in impact.dependencies],
            [WeightChangeRecord(*change) for change in impact.weight_changes],
        ),
        diff.warnings,
        UnseenRecord(*diff.unseen),
        [NamelessRecord(*change) for change in diff.nameless],
        list(diff.paths),
    )


def _edges(diff: Diff) -> EdgesRecord:
    def target(node: str) -> TargetRecord:
        return TargetRecord(bare(node), is_external(node))

    def lines(changed: list[Edge], side: SideLabel) -> list[LineRecord]:
        records = (LineRecord.of(*edge, diff.condition_of(edge, side)) for edge in changed)
        return sorted(records, key=edge_order)

    edges = diff.edges
    return EdgesRecord(
        lines(edges.added, "new"),
        lines(edges.removed, "old"),
        sorted(
            (UndecidedRecord.of(*edge[:3], edge.reason.value) for edge in edges.undecided),
            key=edge_order,
        ),
        [
            RetargetRecord(e.source, e.spelling, target(e.old), target(e.new))
            for e in edges.retargeted
        ],
        sorted((ConditionRecord.of(*line) for line in edges.conditions), key=edge_order),
    )
