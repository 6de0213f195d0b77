"""The HTML reports of `diff`, `check` and `notes`."""

from collections.abc import Sequence

from differ.analysis.components import Components
from differ.analysis.impact import Impact
from differ.analysis.notes import Notes
from differ.model.boxes import PlacedBox
from differ.model.nodes import is_external
from differ.model.paths import basename, share_ending
from differ.report.html.data import report_data
from differ.report.html.templating import fill
from differ.report.options import ReportOptions
from differ.report.outline import check as check_outline
from differ.report.outline import diff as diff_outline
from differ.report.outline import notes as notes_outline
from differ.report.outline.model import Outline
from differ.rules.finding import CheckResult

_MOST_CHAINS = 100


def diff(impact: Impact, options: ReportOptions) -> str:
    return page(diff_outline.outline(impact, options), impact, options)


def notes(notes: Notes, options: ReportOptions) -> str:
    impact = Impact(notes.diff, notes, Components(options.components))
    return page(notes_outline.outline(notes, options), impact, options, losses=40)


def check(result: CheckResult, options: ReportOptions) -> str:
    impact = Impact(result.diff, Notes(result.diff), Components(options.components))
    return page(check_outline.outline(result, options), impact, options, result, losses=0)


def page(
    outline: Outline,
    impact: Impact,
    options: ReportOptions,
    result: CheckResult | None = None,
    losses: int = 5,
) -> str:
    changes = impact.diff
    chains: list[tuple[str, Sequence[str]]] = []
    for finding in result.findings if result else ():
        if len(finding.chain) > 1:
            chains.append((f"{finding.rule}: {basename(finding.source)}", finding.chain))
    for way in (cycle.chain for cycle in changes.cycles.conditions):
        if not any(set(way) == set(chain) for _, chain in chains):
            chains.append((f"Cycle through {basename(way[0])}", way))
    for cause in impact.notes.may_break[:losses] if losses else ():
        file, target = cause.example
        chains.append(
            (
                f"{basename(file)} lost {target if is_external(target) else basename(target)}",
                impact.notes.old_chain(cause, file, target),
            )
        )
    data = report_data(impact, chains[:_MOST_CHAINS], options.site_url)
    return fill("report.html", data=data, outline=outline, maps=_maps(options.maps, impact))


def _maps(maps: Sequence[Sequence[PlacedBox]], impact: Impact) -> list[dict[str, object]]:
    """Returns two versions of one map, with the boxes that only one has marked."""
    if not maps:
        return []
    old, new = maps

    def marked(
        boxes: Sequence[PlacedBox], others: Sequence[PlacedBox], mark: str
    ) -> list[tuple[PlacedBox, str]]:
        names = [box.name for box in others if box.name]
        return [
            (b, mark if b.name and not any(share_ending(b.name, n) for n in names) else "same")
            for b in boxes
        ]

    sides = (
        (f"Old: {impact.diff.old.name}", marked(old, new, "removed")),
        (f"New: {impact.diff.new.name}", marked(new, old, "added")),
    )
    return [
        {
            "title": title,
            "boxes": boxes,
            "width": max(box.right for box, _ in boxes) + 10,
            "height": max(box.bottom for box, _ in boxes) + 10,
        }
        for title, boxes in sides
    ]
