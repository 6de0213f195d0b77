"""The JSON of `differ notes`: `differ.notes/1`."""

from collections.abc import Iterator
from operator import itemgetter
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from differ.analysis.advice import Advice, Affected
from differ.analysis.notes import Notes
from differ.analysis.reach_gap import Cause
from differ.analysis.shifts import Circumstances, Shifts
from differ.model.graph import unshadowed
from differ.notices import Notice
from differ.report.formats.json import CauseRecord, SideRecord, document, side_record
from differ.report.options import ReportOptions

_Row = tuple[str, str, list[CauseRecord]]


class GoneRecord(Struct):
    file: str
    moved_to: str | None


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


class HeaderRecord(Struct, gc=False):
    """`include` is how users write it, or null where nothing proves that."""

    file: str
    include: str | None


class NewHeaderRecord(HeaderRecord):
    needs: list[str]


class AdviceRecord(Struct):
    """A header that users must now include themselves. `when` is where it came before."""

    include: str
    no_longer_from: list[str]
    when: str | None
    unless: str | None
    configurations: tuple[str, ...]
    platform_may_bring_it: bool


class LostNameRecord(Struct, gc=False):
    """`add` is the header that gives it now. `declared` says that a forward declaration is left."""

    name: str
    add: str | None
    declared: bool


class HeaderNamesRecord(HeaderRecord):
    """`unread` are the headers that might still give some of the names."""

    lost: list[LostNameRecord]
    unread: list[str]


class StandardRecord(Struct):
    """A header that now needs a later standard, such as "c++14"."""

    file: str
    standard: str


class FlawRecord(Struct):
    """A line at which `file` newly fails when it is included alone."""

    file: str
    at: str
    line: int
    symbol: str
    error: str | None
    add: str | None


class NamesRecord(Struct):
    """`harmless` are the removed includes by which no public header loses a name."""

    headers: list[HeaderNamesRecord]
    harmless: list[CauseRecord]
    platform: str
    standards: list[StandardRecord]
    not_self_contained: list[FlawRecord]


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
    interface: list[HeaderRecord]
    advice: list[AdviceRecord]
    conditional_advice: list[AdviceRecord]
    still_brought: list[str]
    new_headers: list[NewHeaderRecord]
    names: NamesRecord | None  # where both sides have names
    possible_advice: list[AdviceRecord]


def render(notes: Notes, options: ReportOptions) -> str:
    diff = notes.diff
    advice = Advice(notes)
    return document(
        NotesRecord(
            "differ.notes/1",
            side_record(diff.old),
            side_record(diff.new),
            [GoneRecord(*gone) for gone in notes.gone],
            _proven(notes.losing, notes),
            _proven(notes.gaining, notes),
            [OpenPairRecord(*pair) for pair in notes.undecided],
            notes.warnings,
            _conditional(notes.losing),
            _conditional(notes.gaining),
            [HeaderRecord(*header) for header in advice.interface.items()],
            _advice(advice.lines),
            _advice(advice.conditional_lines),
            advice.still_brought,
            [NewHeaderRecord(*header[:3]) for header in advice.new_headers],
            _names(notes),
            _advice(advice.possible_lines),
        )
    )


def _names(notes: Notes) -> NamesRecord | None:
    if notes.names is None:
        return None
    headers = [
        HeaderNamesRecord(file, notes.spelling(file), [LostNameRecord(*n) for n in names], unread)
        for file, names, unread in notes.names.headers
    ]
    harmless = [CauseRecord(*edge) for edge in notes.harmless]
    standards = [
        StandardRecord(path, own.replace("gnu", "c")) for path, own in notes.names.standards
    ]
    flaws = [
        FlawRecord(each.header, *flaw[:3], flaw.error or None, add and notes.spelling(add))
        for each in notes.names.failures
        for flaw in each.flaws
        for add in [each.umbrella if flaw.error else flaw.add]
    ]
    return NamesRecord(headers, harmless, notes.names.platform, standards, flaws)


def _advice(rows: list[Affected]) -> list[AdviceRecord]:
    return [
        AdviceRecord(
            row.include,
            sorted(row.headers),
            row.when,
            row.unless,
            row.configurations,
            row.is_usually_brought,
        )
        for row in sorted(rows, key=itemgetter(0))
    ]


def _proven(shifts: Shifts, notes: Notes) -> list[PairRecord]:
    found = [
        PairRecord(*row, found.unless, found.configurations)
        for row, found in _rows(shifts.proven, shifts)
    ]
    if not notes.is_standard:
        return found
    spelled = (replace(each, target=unshadowed(each.target)) for each in found)
    return list({(each.file, each.target): each for each in spelled}.values())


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
