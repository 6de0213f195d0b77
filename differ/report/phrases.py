"""Words that several reports share: for conditions, for what is unseen, and for an input."""

import shlex
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from differ.cpp.conditions import implies
from differ.model.graph import FOUND_FOLDERS, GIVEN_FOLDERS, Coverage, Graph
from differ.paths import is_unit
from differ.report.options import ReportOptions
from differ.report.outline import Code, Fold, Item, Node, Quiet, Section, first
from differ.wording import count, some

if TYPE_CHECKING:  # `differ show` has no use for the comparison
    from differ.analysis.diff import Diff
    from differ.analysis.platforms import Platforms
    from differ.compare.changes import ConditionChange
    from differ.compare.comparison import NamelessChange

_LONGEST = 160  # characters of a condition that a sentence can hold
SOMETIMES = " in some configurations"


def is_short(when: str | None) -> bool:
    return when is None or len(when) <= _LONGEST


def condition(when: str | None, lead: str = " if ", instead: str = SOMETIMES) -> list[str]:
    """Returns a condition whole, or else words in its place: a part could say its opposite."""
    if when is None:
        return []
    return [lead, Code(when)] if is_short(when) else [Fold(instead, [lead, Code(when)])]


def unless(when: str | None, is_whole: bool) -> list[str]:
    return condition(when, " unless ") if is_whole else [SOMETIMES]


def where(when: str | None, configurations: Sequence[str]) -> list[str]:
    """Returns the words that follow a statement which holds only there."""
    named = ", ".join(configurations)
    if when is None or not is_short(when):
        return [f" (in {named})"] if named else condition(when)
    return [" (if ", Code(when), f"; in {named})" if named else ")"]


def configurations_line(platforms: "Platforms") -> list[str]:
    """Returns a line for the lead that names the declared configurations, if there are any."""
    names = ", ".join(each.name for each in platforms.declared)
    return [f"Configurations: {names}."] if names else []


def changed_conditions(diff: "Diff", options: ReportOptions) -> Section:
    def show(line: "ConditionChange") -> Item:
        now = [" now always"]
        if line.new is not None:
            is_narrower = implies(line.new, line.old)
            lead = " now only if " if is_narrower else " now if "
            kind = "a narrower" if is_narrower else "another"
            now = condition(line.new, lead, f" now under {kind} condition, a long one")
        before = (
            condition(line.old, Quiet("before, if "), "before, under a long one")
            if line.old
            else []
        )
        children = [Item(before)] if before else []
        return Item([Node(line.source), " -> ", Node(line.target), *now], "~", children)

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
            f"Not compared: {count(new_lines, 'include')} that Doxygen skipped, and that only the "
            "new side's listings show. A new baseline, with listings, would cover them."
        )
    if old_lines:
        lines = f"{count(old_lines, 'include')} that Doxygen skipped"
        remarks.append(f"Not compared: {lines}, and that only the old side's listings show.")
    return [Item([Quiet(remark)]) for remark in remarks]


def nameless_words(change: "NamelessChange") -> str:
    headers = count(abs(change.change), f"{'more' if change.change > 0 else 'fewer'} header")
    return f" includes {'' if change.is_exact else 'at least '}{headers} that the maps do not name"


def origin_of(graph: Graph) -> str:
    provenance = graph.provenance
    if provenance.compiler:
        return f"the headers of {provenance.compiler}"
    return provenance.carrier.words + (
        f", Doxygen {provenance.doxygen}" if provenance.doxygen else ""
    )


def departed(diff: "Diff") -> str:
    """Returns what is known of a file that the new side lacks.

    Only Doxygen's settings show that it was not just taken out of the docs.
    """
    from differ.compare.settings import records_input

    is_sure = diff.new.provenance.is_plain or records_input(diff.old, diff.new)
    return "gone" if is_sure else "gone from the docs"


def has_units(graph: Graph) -> bool:
    return any(map(is_unit, graph.files))


def search_path_of(graph: Graph) -> list[str]:
    """Returns a sentence on the -I folders with which plain sources were read."""
    settings = graph.provenance.settings
    if given := settings.get(GIVEN_FOLDERS):
        return [f"Searched, as source.include says: {', '.join(shlex.split(given))}."]
    if FOUND_FOLDERS not in settings:
        return []
    folders = some(shlex.split(settings[FOUND_FOLDERS]), 12) or "only the includer's own folder"
    return [f"Searched, as the includes show: {folders}."]


def coverage_of(graph: Graph) -> str:
    tally = Counter(file.coverage for file in graph.files.values())
    words = {Coverage.PROJECT: "with project includes only"}
    if len(tally) == 1:
        return f"all {words.get(*tally) or next(iter(tally))}"
    return ", ".join(f"{tally[c]:,} {words.get(c, c)}" for c in Coverage if tally[c]) or "none"


def standard_named(standard: str) -> str:
    """Returns "C++17" for "gnu++17"."""
    name = standard.replace("gnu", "C")
    return f"{name} with _GNU_SOURCE" if name == "C23" else name
