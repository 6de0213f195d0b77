"""The daemon's report on one build: the diff, and what the rules made of it."""

from importlib import import_module
from typing import NamedTuple

from differ.analysis.impact import Impact
from differ.report.json.build import line
from differ.report.options import ReportOptions
from differ.report.outline import check, diff
from differ.report.outline.model import Outline, subject_of
from differ.rules.finding import CheckResult


class BuildReport(NamedTuple):
    id: str
    impact: Impact
    check: CheckResult | None
    has_own_rules: bool  # what the default rules find is in the diff's report anyway

    @property
    def title(self) -> str:
        changes = self.impact.diff
        return f"{subject_of(changes.old, changes.new)}: {diff.verdict(self.impact)[0]}"


def render_build(report: BuildReport, format: str, options: ReportOptions) -> str:
    if format == "json":
        return line(report.id, report.impact, report.check)
    outline = _outline(report, options)
    if format == "html":
        from differ.report.html.pages import page

        return page(outline, report.impact, options, report.check)
    text: str = import_module(f"differ.report.{format}").render(outline, options)
    return text


def _outline(report: BuildReport, options: ReportOptions) -> Outline:
    outline, result = diff.outline(report.impact, options), report.check
    if result and report.has_own_rules:
        outline.lead.append(f"Rules: {check.verdict(result)[0]}.")
        outline.sections[:0] = check.rule_sections(result, options)
        outline.warnings = result.warnings
    return outline
