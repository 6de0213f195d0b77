"""The answers of `differ why`, `dependents` and `history`."""

from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from differ.report.formats.json import document
from differ.report.formats.text import text_and_json
from differ.report.options import ReportOptions
from differ.report.outline import (
    Code,
    Item,
    Node,
    Outline,
    Quiet,
    Section,
    Sign,
    chain,
    first,
)
from differ.store.snapshot import ReachEvent, Snapshot, utc_name
from differ.wording import count

if TYPE_CHECKING:
    from differ.analysis.queries import Dependents, Why
    from differ.store.snapshot import Event, History


def _why_outline(answer: "Why", options: ReportOptions) -> Outline:
    source = answer.source
    target = answer.target
    steps = len(answer.chain) - 1
    through = "directly" if steps == 1 else f"through {count(steps - 1, 'file')}"
    verdicts = {
        "proven": f"{source} includes {target} {through}",
        "possible": f"{source} may include {target} {through}; the input does not prove it",
        "undecided": f"No chain from {source} to {target} is known, and the input rules none out",
        "none": f"{source} does not reach {target}",
    }
    items = [Item(["-> " if n else "", Node(node)]) for n, node in enumerate(answer.chain)]
    if answer.elsewhere:
        items.append(Item(["In another configuration it does, if ", Code(answer.elsewhere)]))
    return Outline("", verdicts[answer.status], sections=[Section("", items)])


def _dependents_outline(answer: "Dependents", options: ReportOptions) -> Outline:
    def section(title: str, paths: list[str]) -> Section:
        return Section(
            title, first(paths, 20, options, lambda p: Item([Node(p)])), f"{len(paths):,}"
        )

    total = count(len(answer.direct) + len(answer.indirect), "file depends", "files depend")
    sections = [section("Directly", answer.direct), section("Through others", answer.indirect)]
    return Outline("", f"{total} on {answer.target}", sections=sections)


def _history_outline(answer: "History", options: ReportOptions) -> Outline:
    def show(event: "Event | ReachEvent") -> Item:
        signs: dict[str, Sign] = {"added": "+", "removed": "-", "present": ""}
        remark = "there when first known" if event.change == "present" else event.change
        if not isinstance(event, ReachEvent):
            return Item([Node(event.target), Quiet(f"  {remark}")], signs[event.change])
        said = {"added": "reaches it: ", "removed": "no longer reaches it: "}.get(event.change)
        if said is None or event.edge is None:
            return Item([*chain(event.chain), Quiet(f"  {remark}")], signs[event.change])
        verb = " now includes " if event.change == "added" else " no longer includes "
        way = [Item(chain(event.chain))] if len(event.chain) > 2 else []
        parts = [said, Node(event.edge.source), verb, Node(event.edge.target)]
        return Item(parts, signs[event.change], way)

    by_snapshot: dict[Snapshot, list[Item]] = {}
    for event in answer.events:
        by_snapshot.setdefault(event.snapshot, []).append(show(event))
    items = [Item(_name_and_time(snapshot), "", shown) for snapshot, shown in by_snapshot.items()]
    changes = sum(event.change != "present" for event in answer.events)
    subject = f"{answer.file} -> {answer.target}" if answer.target else answer.file
    return Outline(subject, count(changes, "change"), sections=[Section("", items)])


def _name_and_time(snapshot: Snapshot) -> list[str]:
    time = utc_name(snapshot.created)
    return [Code(snapshot.name), Quiet("" if snapshot.name.startswith(time) else f"  {time}")]


class WhyRecord(Struct):
    schema: Literal["differ.why/1"]
    source: str
    target: str
    status: Literal["proven", "possible", "undecided", "none"]
    chain: list[str]
    elsewhere: str | None


class DependentsRecord(Struct):
    schema: Literal["differ.dependents/1"]
    target: str
    direct: list[str]
    indirect: list[str]


class StepRecord(Struct):
    source: str
    target: str


class EventRecord(Struct, omit_defaults=True):
    """With --reach, it has the `chain`, and the `edge` in it that came or went."""

    snapshot: str
    change: Literal["present", "added", "removed"]
    target: str
    edge: StepRecord | None = None
    chain: list[str] | None = None


class HistoryRecord(Struct):
    schema: Literal["differ.history/1"]
    file: str
    target: str | None
    events: list[EventRecord]


def _why_json(answer: "Why", options: ReportOptions) -> str:
    return document(WhyRecord("differ.why/1", *answer, answer.elsewhere))


def _dependents_json(answer: "Dependents", options: ReportOptions) -> str:
    return document(
        DependentsRecord("differ.dependents/1", answer.target, answer.direct, answer.indirect)
    )


def _history_json(answer: "History", options: ReportOptions) -> str:
    events = [EventRecord(e.snapshot.name, e.change, e.target) for e in answer.events]
    for record, event in zip(events, answer.events, strict=True):
        if isinstance(event, ReachEvent):
            record.edge, record.chain = event.edge and StepRecord(*event.edge), event.chain
    return document(HistoryRecord("differ.history/1", answer.file, answer.target, events))


WHY_FORMATS = text_and_json(_why_outline, _why_json)


DEPENDENTS_FORMATS = text_and_json(_dependents_outline, _dependents_json)


HISTORY_FORMATS = text_and_json(_history_outline, _history_json)
