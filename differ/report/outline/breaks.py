"""What an upgrade breaks in the user's code, file by file."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

from differ.breaks.finding import Break, Breaks, Fate, Lack, Uncertainty
from differ.report.options import ReportOptions
from differ.report.outline.model import (
    Code,
    Item,
    Node,
    Outline,
    Quiet,
    Section,
    Sign,
    Tone,
    first,
    first_few,
    listing,
)
from differ.report.outline.titles import subject_of
from differ.wording import count

_LACKS = {
    Lack.DEFINITION: "Only a forward declaration is left. ",
    Lack.OVERLOAD: "This overload is missing. ",
    Lack.SPECIALISATION: "This specialisation is missing. ",
}
_DOUBTS = {
    Uncertainty.CONDITION: "It depends on an #if that differ cannot evaluate.",
    Uncertainty.NO_LISTING: "The docs have no listing, and may not show all that is declared.",
    Uncertainty.GENERAL: "The general template may do.",
    Uncertainty.DEPENDENT: "It breaks where this template is instantiated.",
    Uncertainty.UNLISTED: "The header may only have left the docs.",
}


def outline(result: Breaks, options: ReportOptions) -> Outline:
    sure = [each for each in result.findings if each.certainty == "breaks"]
    unsure = [each for each in result.findings if each.certainty == "may"]
    sections = [
        Section("Breaks", _files(sure, result, options), tone="danger"),
        Section("May break", _files(unsure, result, options), tone="caution"),
    ]
    verdict, tone = _verdict(result, sure, unsure)
    lead = [f"{count(result.units, 'unit')} judged, {result.users:,} of them with the library."]
    footer = [Item([Quiet(not_judged(result))])]
    if any(each.add for each in result.findings) and not options.is_page:
        footer.insert(0, Item([Code("--format patch"), " writes these includes for git apply."]))
    subject = subject_of(result.old, result.new)
    return Outline(subject, verdict, tone, lead, result.warnings, sections, footer)


def not_judged(result: Breaks) -> str:
    standards = " and ".join(each.upper() for each in result.standards)
    return (
        "Not judged: changed signatures, class members, operators and behaviour, or standard "
        f"headers other than those of {result.platform} in {standards}."
    )


def _verdict(result: Breaks, sure: list[Break], unsure: list[Break]) -> tuple[str, Tone]:
    broken = {unit for each in sure for unit in each.units}
    doubtful = {unit for each in result.findings for unit in each.units + each.may_units} - broken
    if broken:
        more = f", and may break {len(doubtful):,} more" if doubtful else ""
        return f"BREAKS {count(len(broken), 'unit')}{more}", "danger"
    if unsure:
        return f"MAY BREAK {count(len(doubtful), 'unit')}", "caution"
    return "No lost name was found", "plain" if result.warnings else "good"


def _files(findings: list[Break], result: Breaks, options: ReportOptions) -> list[Item]:
    def of_file(own: list[Break]) -> Item:
        units = sorted({unit for each in own for unit in each.units})
        is_alone = units == [own[0].file]
        through = [] if is_alone else [", included by ", *listing(units, 2, options)]
        by_cure: dict[tuple[object, ...], list[Break]] = {}
        for each in own:
            key = each.add, *explanation(each, result), *each.configurations
            by_cure.setdefault(key, []).append(each)
        cures = [_cure(group, result, options) for group in by_cure.values()]
        return Item([Node(own[0].file), *through], children=cures)

    files = [list(group) for _, group in groupby(findings, attrgetter("file"))]
    return first(files, 100, options, of_file)


def _cure(findings: list[Break], result: Breaks, options: ReportOptions) -> Item:
    def use(each: Break) -> Item:
        source = [Item([Code(each.source)])]
        return Item([Node(f"{each.file}:{each.line}"), "  ", Code(each.symbol)], children=source)

    finding = findings[0]
    where = f" in {', '.join(finding.configurations)}" if finding.configurations else ""
    children = [*first(findings, 5, options, use), Item(explanation(finding, result))]
    sign: Sign = "!" if finding.certainty == "breaks" else "?"
    return Item([*cure(finding), *filter(None, [where])], sign, children)


def cure(finding: Break) -> list[str]:
    if finding.add:
        verb = "Write " if finding.lack is Lack.PATH else "Add "
        return [verb, Code(f"#include {finding.add}")]
    if finding.lack is Lack.USING:
        return ["Write the name with its namespace"]
    return ["Remove the line" if finding.lack is Lack.PATH else "No include cures this"]


def explanation(finding: Break, result: Breaks) -> list[str]:
    """Says why the symbol no longer arrives, and why that may not matter."""
    parts = [_LACKS.get(finding.lack, ""), *_fate(finding, result)]
    if finding.uncertainty is Uncertainty.UNREAD:
        parts += [" ", *_some(finding.unread, result), " might supply it."]
    elif finding.uncertainty:
        parts.append(f" {_DOUBTS[finding.uncertainty]}")
    return [part for part in parts if part]


def _fate(finding: Break, result: Breaks) -> list[str]:
    if finding.lack is Lack.USING:
        return ["The library no longer has the using-directive that made it visible."]
    if finding.lack is Lack.PATH:
        fates = {Fate.MOVED: " has moved.", Fate.INTERNAL: " is now an internal header."}
        return [Node(finding.symbol), fates.get(finding.fate, " is gone.")]
    if finding.fate is Fate.REMOVED:
        was_in = [" It was in ", *_some(finding.was_in, result), "."] if finding.was_in else []
        return ["The new release does not have it.", *was_in]
    if finding.condition:
        return ["The new release has it only if ", Code(finding.condition), "."]
    if finding.fate is Fate.INTERNAL:
        return ["Only an internal header has it now, or one whose spelling is not known."]
    if not finding.causes:
        return [
            "It no longer comes with ",
            *(_some(finding.was_in, result) or ["the library"]),
            ".",
        ]
    # The line that named the very header says the most.
    source, target = min(
        finding.causes,
        key=lambda edge: result.spellings.get(edge.target, edge.target) != finding.add,
    )
    others = len(finding.causes) - 1
    more = f", and {count(others, 'other such line')} went too" if others else ""
    return [*_some([source], result), " no longer includes ", *_some([target], result), f"{more}."]


def _some(nodes: Sequence[str], result: Breaks) -> list[str]:
    return first_few([result.spellings.get(node, node) for node in nodes], 2)
