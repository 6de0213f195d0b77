"""The words for conditions and configurations, and for the lines that are unseen."""

from collections.abc import Sequence
from itertools import takewhile
from operator import eq
from typing import TYPE_CHECKING

from differ.model.conditions.logic import implies
from differ.report.options import ReportOptions
from differ.report.outline.model import Code, Item, Node, Quiet, Section, first
from differ.wording import count

if TYPE_CHECKING:  # `differ show` has no use for the comparison
    from differ.analysis.diff import Diff
    from differ.analysis.platforms import Platforms
    from differ.compare.changes import ConditionChange

_LONGEST = 160  # characters of a condition; the end of an #elif's has its own test


def condition(when: str | None, lead: str = " if ") -> list[str]:
    if when is None:
        return []
    if len(when) > _LONGEST:
        end = when[-_LONGEST // 2 :]
        when = f"... {end.partition(' ')[2] or end}"
    return [lead, Code(when)]


def where(when: str | None, configurations: Sequence[str]) -> list[str]:
    """Returns the words that follow a statement which holds only there."""
    parts = condition(when, " (if ")
    if configurations:
        parts.append(f"{'; ' if parts else ' ('}in {', '.join(configurations)}")
    return [*parts, ")"] if parts else []


def configurations_line(platforms: "Platforms") -> list[str]:
    """Returns a line for the lead that names the declared configurations, if there are any."""
    names = ", ".join(each.name for each in platforms.declared)
    return [f"Configurations: {names}."] if names else []


def _from_first_difference(when: str, other: str | None) -> str:
    """Shortens a long condition so that what sets it apart from the other shows."""
    if len(when) <= _LONGEST:
        return when
    shared = sum(takewhile(bool, map(eq, when, other or "")))
    start = when.rfind(" ", 0, max(shared - 20, 0)) + 1
    end = start + _LONGEST - 10
    return "... " * bool(start) + when[start:end] + " ..." * (end < len(when))


def changed_conditions(diff: "Diff", options: ReportOptions) -> Section:
    def show(line: "ConditionChange") -> Item:
        old = line.old and _from_first_difference(line.old, line.new)
        new = line.new and _from_first_difference(line.new, line.old)
        if line.new is None:
            now = [" now always"]
        else:
            is_narrower = implies(line.new, line.old)
            now = condition(new, " now only if " if is_narrower else " now if ")
        before = [Item(condition(old, Quiet("before, if ")))] if line.old else []
        return Item([Node(line.source), " -> ", Node(line.target), *now], "~", before)

    items = first(diff.edges.conditions, 10, options, show)
    return Section("Conditions", items, "the #include stays, under another #if")


def unseen_lines(diff: "Diff") -> list[Item]:
    """Returns the remarks on what the listings, or their absence, keep from the report."""
    files, old_lines, new_lines = diff.unseen
    remarks = []
    if files:
        have = (
            "No file has a"
            if files == len(diff.new.files)
            else f"{count(files, 'file has', 'files have')} no"
        )
        remarks.append(f"{have} source listing, so conditional lines are unseen there.")
    if new_lines:
        remarks.append(
            f"Not compared: {count(new_lines, 'unrecorded line')} that only the new side's "
            "listings show. A new baseline, with listings, would cover them."
        )
    if old_lines:
        lines = count(old_lines, "unrecorded line")
        remarks.append(f"Not compared: {lines} that only the old side's listings show.")
    return [Item([Quiet(remark)]) for remark in remarks]
