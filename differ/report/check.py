"""The report of a release check."""

from collections import Counter
from typing import Literal

from msgspec import Struct, convert

from differ import notices
from differ.analysis.components import Components
from differ.analysis.impact import Impact
from differ.analysis.notes import Notes
from differ.model.carriers import Listed
from differ.notices import Notice
from differ.report.diff import counts
from differ.report.findings import sentence
from differ.report.formats import markdown, text
from differ.report.formats.ci import Annotation, Review, RuleText, ci_formats, fingerprint
from differ.report.formats.json import SideRecord, UnseenRecord, document, side_record
from differ.report.options import ReportOptions
from differ.report.outline import (
    FormatTable,
    Item,
    Outline,
    Quiet,
    Section,
    Sign,
    Tone,
    chain,
    first,
    via_outline,
)
from differ.report.phrases import configurations_line, unseen_lines
from differ.report.titles import subject_of
from differ.rules.finding import CheckResult, Finding
from differ.rules.rule import Rule
from differ.rules.violation import Severity, Status
from differ.wording import count, printable

_WAIVERS = 5
_UNLISTED_SOURCES = "Not judged: source files without a page. SOURCE_BROWSER = YES gives each one."
_SIGNS: dict[Status, Sign] = {Status.NEW: "!", Status.EXPIRED: "!", Status.UNDECIDED: "?"}
_CONFIGURATION = "differ.toml"  # where a warning about the rules is pinned, as it needs some file


def outline(result: CheckResult, options: ReportOptions) -> Outline:
    diff = result.diff
    sections = rule_sections(result, options)
    footer = _rules_run(result)
    accepted = Counter(finding.status for finding in _not_excused(result))
    has_room = options.everything or options.is_page
    if accepted and not has_room:
        said = " and ".join(f"{number:,} {status}" for status, number in sorted(accepted.items()))
        footer.append(Item([Quiet(f"Not shown: {said} (--all).")]))
    footer += unseen_lines(diff)
    if diff.new.provenance.listed in (Listed.HEADERS, Listed.DOCUMENTED):
        footer.append(Item([Quiet(_UNLISTED_SOURCES)]))
    waived = [*result.errors, *(f for f in result.findings if f.severity != "error")]
    shown = waived if has_room else waived[:_WAIVERS]
    if shown:
        some = "these" if shown == waived else f"the first {len(shown)} (--all gives the rest)"
        footer.append(
            Item(
                [
                    Quiet(
                        f"To accept {'it' if len(waived) == 1 else some}, add to the configuration:"
                    )
                ]
            )
        )
    return Outline(
        subject_of(diff.old, diff.new),
        *verdict(result),
        [*counts(diff), *configurations_line(diff.platforms)],
        result.warnings,
        sections,
        footer,
        list(dict.fromkeys(finding.waiver_text for finding in shown)),
    )


def _not_excused(result: CheckResult) -> list[Finding]:
    return [finding for finding in result.accepted if not finding.is_excused]


def _rules_run(result: CheckResult) -> list[Item]:
    names = ", ".join(rule.name for rule in result.rules) or "no rule"
    reasons: dict[str, list[str]] = {}
    for name, reason in result.idle_rules:
        reasons.setdefault(reason, []).append(name)
    off = [f"Off, as {reason}: {', '.join(idle)}." for reason, idle in reasons.items()]
    return [Item([Quiet(line)]) for line in (f"Ran: {names}.", *off)]


def verdict(result: CheckResult) -> tuple[str, Tone]:
    errors = len(result.errors)
    warnings = len(result.findings) - errors
    tallies = [count(errors, "error")] if errors else []
    tallies += [count(warnings, "warning")] if warnings else []
    if failing := len(result.failing_warnings):
        tallies.append(f"{count(failing, 'configuration warning')} under --strict")
    said = ", ".join(tallies) or "no new violation"
    if not result.passed:
        return f"FAILED: {said}", "danger"
    if not result.rules:
        return "NOT JUDGED: no rule ran", "caution"
    if any(map(notices.empty_public.matches, result.warnings)):
        return f"PASSED, but no header is public: {said}", "caution"
    if excused := result.excused:
        waivers = count(len({finding.waiver for finding in excused}), "waiver")
        said = ", ".join([f"{count(len(excused), 'new error')} waived", *tallies])
        return f"PASSED only by {waivers}: {said}", "caution"
    return f"PASSED: {said}", "caution" if warnings else "good"


def rule_sections(result: CheckResult, options: ReportOptions) -> list[Section]:
    def section(rule: Rule, findings: list[Finding], label: str, tone: Tone) -> Section:
        own = [finding for finding in findings if finding.rule == rule.name]
        # On a page, one rule's many findings must not push another's out of sight.
        is_brief = options.is_page and (tone == "plain" or len(own) < len(findings))
        items = first(own, 3 if is_brief else 20, options, _finding)
        if items and rule.why:
            items.insert(0, Item([Quiet(rule.why)]))
        return Section(
            label,
            items,
            f"{rule.name}: {count(len(own), 'finding')}",
            tone,
            label=f"{label}: {rule.name}",
        )

    warnings = [finding for finding in result.findings if finding.severity == "warning"]
    accepted = _not_excused(result) if options.everything or options.is_page else []
    groups: list[tuple[list[Finding], str, Tone]] = [
        (result.errors, "Error", "danger"),
        (warnings, "Warning", "caution"),
        (result.excused, "Waived error", "caution"),
        (accepted, "Known or waived", "plain"),
    ]
    return [section(rule, *group) for group in groups for rule in result.rules]


def _finding(finding: Finding) -> Item:
    parts = sentence(finding)
    if finding.has_line:
        parts.append(Quiet(f"  ({finding.path}:{finding.line})"))
    children = [Item(chain(finding.chain))] if len(finding.chain) > 2 else []
    children += [Item([Quiet(finding.fix)])] if finding.status.is_active else []
    return Item(parts, _SIGNS.get(finding.status, ""), children)


class FindingRecord(Struct):
    """`path` is that of the source in the repository, and `when` the condition of the chain."""

    rule: str
    severity: Severity
    status: Status
    source: str
    target: str
    message: str
    why: str
    chain: tuple[str, ...]
    path: str
    line: int
    when: str | None
    configurations: tuple[str, ...]
    fix: str
    waiver_text: str


class RuleRecord(Struct):
    """`reason` says why a default rule did not run."""

    name: str
    ran: bool
    reason: str | None = None


class CheckRecord(Struct):
    """The output of `differ check`. With `--all`, `findings` has the known and waived too."""

    schema: Literal["differ.check/1"]
    passed: bool
    old: SideRecord
    new: SideRecord
    findings: list[FindingRecord]
    warnings: list[Notice]
    rules: list[RuleRecord]
    unseen: UnseenRecord


def _render_json(result: CheckResult, options: ReportOptions) -> str:
    return document(check_record(result, options))


def check_record(result: CheckResult, options: ReportOptions) -> CheckRecord:
    findings = result.findings + (result.accepted if options.everything else [])
    findings.sort(key=lambda finding: (finding.rule, finding.source, finding.target))
    records = [convert(finding, FindingRecord, from_attributes=True) for finding in findings]
    sides = side_record(result.diff.old), side_record(result.diff.new)
    rules = [RuleRecord(rule.name, True) for rule in result.rules]
    rules += [RuleRecord(name, False, reason) for name, reason in result.idle_rules]
    unseen = UnseenRecord(*result.diff.unseen)
    return CheckRecord(
        "differ.check/1", result.passed, *sides, records, result.warnings, rules, unseen
    )


def _review(result: CheckResult) -> Review:
    """Returns all that a service should show, so that every failure is explained."""
    found = [
        *map(_finding_annotation, result.findings),
        *map(_warning_annotation, result.failing_warnings),
    ]
    rules = {
        printable(rule.name): RuleText(f"The {rule.kind} rule {rule.name}", rule.why)
        for rule in result.rules
    }
    upkeep = RuleText("The rules or waivers need upkeep", "")
    texts = rules | {warning.code: upkeep for warning in result.failing_warnings}
    return Review(found, result.warnings, texts, list(rules), result.failing_warnings)


def _finding_annotation(finding: Finding) -> Annotation:
    details = []
    if len(finding.chain) > 2:
        details.append(f"Chain: {' -> '.join(finding.chain)}")
    if finding.why:
        details.append(f"Why: {finding.why}")
    details += [f"Fix: {finding.fix} Or waive it:", *finding.waiver_text.splitlines()]
    return Annotation(
        rule=printable(finding.rule),
        severity=finding.severity,
        message=printable(finding.message),
        details=list(map(printable, details)),
        path=finding.path,
        line=finding.line,
        subject=printable(" -> ".join(filter(None, (finding.source, finding.target)))),
        fingerprint=fingerprint(finding.rule, finding.source, finding.target),
    )


def _warning_annotation(warning: Notice) -> Annotation:
    message = printable(warning.message)
    return Annotation(
        rule=warning.code,
        severity="error",
        message=message,
        details=[],
        path=_CONFIGURATION,
        line=1,
        subject=message,
        fingerprint=fingerprint(message),
    )


def _render_html(result: CheckResult, options: ReportOptions) -> str:
    from differ.report.formats.html.pages import page

    impact = Impact(result.diff, Notes(result.diff), Components(options.components))
    return page(outline(result, options.for_page()), impact, options, result, losses=0)


CHECK_FORMATS: FormatTable[CheckResult] = {
    "text": via_outline(outline, text.render),
    "json": _render_json,
    "markdown": via_outline(outline, markdown.render),
    "html": _render_html,
    **ci_formats(_review),
}
