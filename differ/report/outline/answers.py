"""The short reports: questions about a graph, and the store."""

from typing import TYPE_CHECKING

from rich.cells import cell_len

from differ.report.options import ReportOptions
from differ.report.outline.model import Code, Item, Node, Outline, Quiet, Section, Sign, first
from differ.store.snapshot import Snapshot, SnapshotKind, utc_name
from differ.wording import count, printable

if TYPE_CHECKING:
    from differ.analysis.queries import Dependents, Why
    from differ.store.health import DaemonHealth
    from differ.store.history import Event, History
    from differ.store.outbox import SetAside, Undelivered
    from differ.store.snapshot import StoredSnapshots
    from differ.store.verify import VerifiedStore


def why(answer: "Why", options: ReportOptions) -> Outline:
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


def dependents(answer: "Dependents", options: ReportOptions) -> Outline:
    def section(title: str, paths: list[str]) -> Section:
        return Section(
            title, first(paths, 20, options, lambda p: Item([Node(p)])), f"{len(paths):,}"
        )

    total = count(len(answer.direct) + len(answer.indirect), "file depends", "files depend")
    sections = [section("Directly", answer.direct), section("Through others", answer.indirect)]
    return Outline("", f"{total} on {answer.target}", sections=sections)


def history(answer: "History", options: ReportOptions) -> Outline:
    def show(event: "Event") -> Item:
        signs: dict[str, Sign] = {"added": "+", "removed": "-", "present": ""}
        remark = "there when first known" if event.change == "present" else event.change
        return Item([Node(event.target), Quiet(f"  {remark}")], signs[event.change])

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


def _size(snapshot: Snapshot) -> str:
    if snapshot.files is None or snapshot.edges is None:
        return "graph JSON"
    size = f"{count(snapshot.files, 'file')}, {count(snapshot.edges, 'edge')}"
    return size + (", scope collapsed" if snapshot.collapsed else "")


def log(snapshots: list[Snapshot], options: ReportOptions) -> Outline:
    # A rich table would cut a long name, and takes 0.4 s for a daemon's thousand snapshots.
    width = max((cell_len(printable(snapshot.name)) for snapshot in snapshots), default=0)
    has_several_timelines = len({snapshot.timeline for snapshot in snapshots}) > 1

    def show(snapshot: Snapshot) -> Item:
        # A build's name is its time.
        is_dated = snapshot.kind in (SnapshotKind.NAMED, SnapshotKind.RELEASE, SnapshotKind.BRANCH)
        time = f"  {utc_name(snapshot.created)}" if is_dated else ""
        padding = " " * (width - cell_len(printable(snapshot.name)))
        timeline = f"  {snapshot.timeline}" if has_several_timelines else ""
        return Item([Code(snapshot.name), f"{padding}  {_size(snapshot)}", Quiet(time + timeline)])

    verdict = count(len(snapshots), "snapshot") if snapshots else "No snapshots yet"
    return Outline("", verdict, sections=[Section("", list(map(show, snapshots)))])


def snapshot(stored: "StoredSnapshots", options: ReportOptions) -> Outline:
    from differ.report.outline.graph import coverage_of, origin_of

    graph = stored.graph
    snapshots = stored.snapshots
    lead = [f"Read from {origin_of(graph)}. Coverage: {coverage_of(graph)}."] if graph else []
    if len(snapshots) == 1:
        return Outline(
            "", f"Stored {snapshots[0].name}: {_size(snapshots[0])}", "good", lead, stored.warnings
        )
    sections = log(snapshots, options).sections
    return Outline(
        "", f"Stored {count(len(snapshots), 'snapshot')}", "good", lead, stored.warnings, sections
    )


def removed(snapshots: list[Snapshot], options: ReportOptions) -> Outline:
    return Outline("", f"Removed {', '.join(snapshot.name for snapshot in snapshots)}")


def _set_aside(each: "SetAside") -> Item:
    title = [Item([Quiet(each.report.title)])] if each.report else []
    return Item([each.summary, Quiet(f"  {utc_name(each.time)}")], "!", title)


def undelivered(answer: "Undelivered", options: ReportOptions) -> Outline:
    reports, fate = answer
    verdict = f"{count(len(reports), 'report')} {fate}"
    if fate == "queued again":
        return Outline("", verdict, lead=["A damaged one cannot be, and stays until --drop."])
    if fate == "dropped" or not reports:
        return Outline("", verdict)
    lead = ["--retry queues them again, and --drop forgets them."]
    return Outline("", verdict, lead=lead, sections=[Section("", list(map(_set_aside, reports)))])


def verify(verified: "VerifiedStore", options: ReportOptions) -> Outline:
    verdict = f"Sound, with {count(verified.snapshots, 'snapshot')}"
    set_aside = Section("Reports set aside", list(map(_set_aside, verified.set_aside)))
    return Outline(verified.folder, verdict, "good", sections=[set_aside])


def status(health: "DaemonHealth", options: ReportOptions) -> Outline:
    state = health.state
    waiting = sum(backlog.waiting for backlog in health.deliveries)
    lead = (
        [f"Watching {state.folder} by {state.mode}, as process {state.pid}."]
        if state and health.alive
        else []
    )
    last = health.last_build
    lead.append(
        f"Last build: {last.name} ({_size(last)}), stored {utc_name(last.created)}."
        if last
        else "No build yet."
    )
    if state and state.last_error:
        lead.append(f"Last error, at {utc_name(state.last_error_time)}: {state.last_error}")
    lead.append(f"Deliveries waiting: {waiting:,}.")
    problems = Section(
        "Problems", [Item([problem], "!") for problem in health.problems], tone="danger"
    )
    if health.is_well:
        return Outline("", "The daemon is running, and well", "good", lead)
    verdict = "The daemon is running, but unwell" if health.alive else "The daemon is not running"
    return Outline("", verdict, "danger", lead, sections=[problems])
