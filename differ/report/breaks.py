"""What an upgrade breaks in the user's code, file by file."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict

from differ.breaks.finding import Break, Breaks, Certainty, CodeLine, Fate, Lack, Uncertainty
from differ.notices import Notice
from differ.report.formats import markdown, patch, text
from differ.report.formats.ci import Annotation, Review, RuleText, ci_formats, fingerprint
from differ.report.formats.json import CauseRecord, SideRecord, document, side_record
from differ.report.options import ReportOptions
from differ.report.outline import (
    Code,
    FormatTable,
    Item,
    Node,
    Outline,
    Quiet,
    Section,
    Sign,
    Tone,
    first,
    first_few,
    via_outline,
)
from differ.report.titles import subject_of
from differ.wording import count, printable, some

_LACKS = {
    Lack.DEFINITION: "Only a forward declaration is left. ",
    Lack.OVERLOAD: "This overload is missing. ",
    Lack.SPECIALISATION: "This specialisation is missing. ",
    Lack.TEST: "The #if goes another way without this macro. ",
}
_CHANGES = {
    Lack.MEMBER: "The class no longer has this member.",
    Lack.SIGNATURE: "It no longer takes that many arguments.",
    Lack.CONST: "Its type has gained a const that this line does not fit.",
}
_DOUBTS = {
    Uncertainty.CONDITION: "It depends on an #if that differ cannot evaluate.",
    Uncertainty.NO_LISTING: "The docs have no listing, and may not show all that is declared.",
    Uncertainty.GENERAL: "The general template may do.",
    Uncertainty.DEPENDENT: "It breaks where this template is instantiated.",
    Uncertainty.UNLISTED: "The docs lack the header, but the library may still have it.",
    Uncertainty.TYPES: "It depends on types that differ does not work out.",
    Uncertainty.BASE: "A base class that differ could not read may have it.",
    Uncertainty.BRANCH: "The code may compile either way.",
}
_NAME, _PATH, _CHANGE = "lost-name", "gone-header", "changed-declaration"


def outline(result: Breaks, options: ReportOptions) -> Outline:
    sure = [each for each in result.findings if each.certainty == "breaks"]
    unsure = [each for each in result.findings if each.certainty == "may"]
    sections = [
        Section("Breaks", _files(sure, result, options), tone="danger"),
        Section("May break", _files(unsure, result, options), tone="caution"),
    ]
    verdict, tone = _verdict(result, sure, unsure)
    lead = [f"{count(result.units, 'unit')} judged; the library is included by {result.users:,}."]
    footer = [Item([Quiet(not_judged(result))])]
    if any(each.add for each in result.findings) and not options.is_page:
        footer.insert(0, Item([Code("--format patch"), " writes these includes for git apply."]))
    subject = subject_of(result.old, result.new)
    return Outline(subject, verdict, tone, lead, result.warnings, sections, footer)


def not_judged(result: Breaks) -> str:
    standards = " and ".join(each.upper() for each in result.standards)
    return (
        "Not judged: the types in signatures, operators and behaviour, or standard "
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
        through = [] if is_alone else [", included by ", *first_few(units, 2)]
        if others := sorted({unit for each in own for unit in each.may_units}.difference(units)):
            through += ["; it may also break ", *first_few(others, 2)]
        if way_in := own[0].included_at:
            through += [
                Quiet(" (another package's header, reached from "),
                Node(f"{way_in.file}:{way_in.line}"),
                Quiet(")"),
            ]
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
        others = [str(line) for line in each.lines if line != each.line]
        limit = len(others) if options.everything else 5
        also = [Quiet(f"  also at {some(others, limit)}")] if others else []
        return Item(
            [Node(f"{each.file}:{each.line}"), "  ", Code(each.symbol), *also], children=source
        )

    finding = findings[0]
    where = f" in {', '.join(finding.configurations)}" if finding.configurations else ""
    children = [*first(findings, 5, options, use), Item(explanation(finding, result))]
    sign: Sign = "!" if finding.certainty == "breaks" else "?"
    return Item([*cure(finding), *filter(None, [where])], sign, children)


def cure(finding: Break) -> list[str]:
    if finding.add:
        line = Code(f"#include {finding.add}")
        if finding.replaces:
            return ["Replace the line with ", line]
        above = [" above ", Node("{}:{}".format(*finding.site))]
        is_elsewhere = finding.header or finding.included_at
        return [
            "Add ",
            line,
            *[" inside ", Code('extern "C"')] * finding.is_of_c,
            *above * bool(is_elsewhere),
        ]
    if finding.lack is Lack.CLASH:
        return ["Rename or remove your own declaration"]
    if finding.lack is Lack.USING:
        return ["Write the name with its namespace"]
    if finding.held_by:
        return ["Do without ", Code(finding.held_by), ", and then remove the line"]
    return ["Remove the line" if finding.lack is Lack.PATH else "No include mends this"]


def explanation(finding: Break, result: Breaks) -> list[str]:
    """Says why the symbol no longer arrives, and why that may not matter."""
    parts = [*_in_header(finding, result), _LACKS.get(finding.lack, ""), *_fate(finding, result)]
    if finding.uncertainty is Uncertainty.UNREAD:
        might = " might prevent it." if finding.lack is Lack.ERROR else " might supply it."
        parts += [" ", *_some(finding.unread, result), might]
    elif finding.uncertainty:
        parts.append(f" {_DOUBTS[finding.uncertainty]}")
    return [part for part in parts if part]


def _in_header(finding: Break, result: Breaks) -> list[str]:
    if finding.header is None:
        return []
    file, line = finding.header
    said = "stops at line {}. " if finding.lack is Lack.ERROR else "itself needs it at line {}. "
    return [*_some([file], result), f" {said.format(line)}"]


def _fate(finding: Break, result: Breaks) -> list[str]:
    if finding.lack in _CHANGES:
        return [_CHANGES[finding.lack]]
    if finding.lack is Lack.ERROR:
        return ["The upgrade leads to ", Code(f"#error {finding.error}"), "."]
    if finding.lack is Lack.CLASH:
        return [
            "It clashes with the name in ",
            *(_some(finding.now_in, result) or ["the library"]),
            ".",
        ]
    if finding.header and not finding.was_in and finding.add:
        return ["Nothing before it declares that."]
    if finding.lack is Lack.USING:
        return ["The library no longer has the using-directive that made it visible."]
    if finding.lack is Lack.PATH:
        fates = {Fate.MOVED: " has moved.", Fate.INTERNAL: " is now an internal header."}
        return [Node(finding.symbol), fates.get(finding.fate, " is gone.")]
    if finding.fate is Fate.REMOVED:
        was_in = [" It was in ", *_some(finding.was_in, result), "."] if finding.was_in else []
        lacked = "its definition" if finding.lack is Lack.DEFINITION else "it"
        return [f"The new release does not have {lacked}.", *was_in]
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


class CodeLineRecord(Struct):
    file: str
    line: int


class BreakRecord(Struct):
    """A symbol in one file, at its first use. Paths of your code are from the current folder."""

    file: str
    line: int
    symbol: str
    certainty: Certainty
    add: str | None
    units: list[str]
    causes: list[CauseRecord]
    lack: Lack
    fate: Fate
    source: str
    was_in: list[str]
    condition: str | None
    uncertainty: Uncertainty | None
    unread: list[str]
    may_units: list[str]
    configurations: list[str]
    message: str
    lines: list[int]  # of each use in the file
    now_in: list[str]
    header: CodeLineRecord | None  # the library's line that fails, if this one is its #include
    error: str | None
    included_at: (
        CodeLineRecord | None
    )  # your line that leads here, if this is another package's file
    is_of_c: bool
    held_by: str | None


class BreaksRecord(Struct):
    """The output of `differ breaks`."""

    schema: Literal["differ.breaks/1"]
    old: SideRecord
    new: SideRecord
    findings: list[BreakRecord]
    warnings: list[Notice]
    units_judged: int
    units_with_library: int
    not_judged: str


def _render_json(result: Breaks, options: ReportOptions) -> str:
    return document(
        BreaksRecord(
            "differ.breaks/1",
            side_record(result.old),
            side_record(result.new),
            [_record(each, result) for each in result.findings],
            result.warnings,
            result.units,
            result.users,
            not_judged(result),
        )
    )


def _record(finding: Break, result: Breaks) -> BreakRecord:
    fields = asdict(finding)
    fields["causes"] = [CauseRecord(*edge) for edge in finding.causes]
    fields |= {
        key: CodeLineRecord(*site) for key, site in fields.items() if isinstance(site, CodeLine)
    }
    return BreakRecord(**fields, message="".join(explanation(finding, result)))


def _review(result: Breaks) -> Review:
    rules = {
        _NAME: RuleText("A name no longer arrives after the upgrade", not_judged(result)),
        _PATH: RuleText("An included header is gone after the upgrade", ""),
        _CHANGE: RuleText("A declaration no longer fits the code after the upgrade", ""),
    }
    found = [_annotation(each, result) for each in result.findings]
    return Review(found, result.warnings, rules, list(rules), category="differ-breaks/")


def _annotation(finding: Break, result: Breaks) -> Annotation:
    if finding.lack is Lack.PATH:
        rule, lead = _PATH, ""
    elif finding.lack in (*_CHANGES, Lack.CLASH, Lack.ERROR):
        rule, lead = _CHANGE, f"{finding.symbol}: "
    else:
        rule, lead = _NAME, f"{finding.symbol} no longer arrives. "
    details = [f"Fix: {''.join(cure(finding))}", f"Units: {some(finding.units, 5)}"]
    return Annotation(
        rule=rule,
        severity="error" if finding.certainty == "breaks" else "warning",
        message=printable(lead + "".join(explanation(finding, result))),
        details=list(map(printable, details)),
        path=finding.file,
        line=finding.line,
        subject=printable(f"{finding.file}: {finding.symbol}"),
        fingerprint=fingerprint(rule, finding.file, finding.symbol + (finding.error or "")),
    )


def _render_html(result: Breaks, options: ReportOptions) -> str:
    from differ.report.formats.html.pages import page_with_patch

    offered = patch.for_any_folder(result) if result.findings else None
    return page_with_patch(outline(result, options.for_page()), options, offered)


BREAKS_FORMATS: FormatTable[Breaks] = {
    "text": via_outline(outline, text.render),
    "json": _render_json,
    "markdown": via_outline(outline, markdown.render),
    "html": _render_html,
    "patch": patch.render,
    **ci_formats(_review),
}
