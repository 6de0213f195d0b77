"""The report of a release check."""

from collections import Counter

from differ.analysis.diff import Diff
from differ.model.graph import Coverage
from differ.report.options import ReportOptions
from differ.report.outline.conditions import unseen_lines
from differ.report.outline.diff import counts
from differ.report.outline.findings import sentence
from differ.report.outline.model import (
    Item,
    Outline,
    Quiet,
    Section,
    Sign,
    Tone,
    chain,
    first,
    subject_of,
)
from differ.rules.finding import CheckResult, Finding
from differ.rules.rule import Rule
from differ.rules.violation import Status
from differ.wording import count

_SIGNS: dict[Status, Sign] = {Status.NEW: "!", Status.EXPIRED: "!", Status.UNDECIDED: "?"}


def outline(result: CheckResult, options: ReportOptions) -> Outline:
    diff = result.diff
    sections = rule_sections(result, options)
    quiet = [
        rule.name for rule in result.rules if all(f.rule != rule.name for f in result.findings)
    ]
    footer = [Item([Quiet(f"Nothing new for: {', '.join(quiet)}.")])] if quiet else []
    accepted = Counter(finding.status for finding in result.accepted)
    if accepted and not options.everything:
        said = " and ".join(f"{number:,} {status}" for status, number in sorted(accepted.items()))
        footer.append(Item([Quiet(f"Not shown: {said} (--all).")]))
    if shared := _open_on_both_sides(diff):
        files = count(shared, "file has", "files have")
        said = f"Not judged: {files} includes that both sides leave open. XML would show them."
        footer.append(Item([Quiet(said)]))
    footer += unseen_lines(diff)
    if any(f.is_beyond and f.severity == "warning" for f in result.findings):
        said = "Outside Doxygen's own configuration, only --strict or a [[configuration]] fails."
        footer.append(Item([Quiet(said)]))
    if result.errors:
        footer.append(
            Item([Quiet("To let one pass, add a [[waiver]]: rule, source, target and reason.")])
        )
    return Outline(
        subject_of(diff.old, diff.new),
        *verdict(result),
        counts(diff),
        result.warnings,
        sections,
        footer,
    )


def _open_on_both_sides(diff: Diff) -> int:
    old = diff.old.files
    return sum(
        path in old and Coverage.COMPLETE not in (file.coverage, old[path].coverage)
        for path, file in diff.new.files.items()
    )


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
    return f"PASSED: {said}", "caution" if warnings else "good"


def rule_sections(result: CheckResult, options: ReportOptions) -> list[Section]:
    def section(rule: Rule, findings: list[Finding], label: str, tone: Tone) -> Section:
        own = [finding for finding in findings if finding.rule == rule.name]
        items = first(own, 20, options, _finding)
        if items and rule.why:
            items.insert(0, Item([Quiet(rule.why)]))
        return Section(
            label, items, f"{rule.name}: {count(len(own), 'finding')}", tone, label=rule.name
        )

    warnings = [finding for finding in result.findings if finding.severity == "warning"]
    accepted = result.accepted if options.everything else []
    groups: list[tuple[list[Finding], str, Tone]] = [
        (result.errors, "Error", "danger"),
        (warnings, "Warning", "caution"),
        (accepted, "Known or waived", "plain"),
    ]
    return [section(rule, *group) for group in groups for rule in result.rules]


def _finding(finding: Finding) -> Item:
    parts = sentence(finding)
    if finding.line > 1:
        parts.append(Quiet(f"  ({finding.path}:{finding.line})"))
    children = [Item(chain(finding.chain))] if len(finding.chain) > 2 else []
    return Item(parts, _SIGNS.get(finding.status, ""), children)
