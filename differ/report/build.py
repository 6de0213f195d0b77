"""The daemon's report on one build: the diff, and what the rules made of it."""

from typing import NamedTuple

from differ.analysis.impact import Impact
from differ.report import markdown, text
from differ.report.formats import FormatTable, via_outline
from differ.report.json.build import json_line
from differ.report.options import ReportOptions
from differ.report.outline import check, diff
from differ.report.outline.model import Outline, Tone
from differ.report.outline.titles import subject_of
from differ.rules.finding import CheckResult


class BuildReport(NamedTuple):
    """What the daemon found in one build, before it has a format."""

    id: str
    impact: Impact
    check: CheckResult | None
    has_own_rules: bool

    @property
    def has_failed(self) -> bool:
        return self.check is not None and not self.check.passed

    @property
    def shows_rules(self) -> bool:
        """Whether the rules get sections. An alarming diff has what the default ones find."""
        is_alarming = diff.verdict(self.impact)[1] == "danger"
        return self.check is not None and (
            self.has_own_rules or (self.has_failed and not is_alarming)
        )

    @property
    def headline(self) -> tuple[str, Tone]:
        verdict, tone = diff.verdict(self.impact)
        if not (self.check and self.has_failed and self.shows_rules):
            return verdict, tone
        failure = f"RULES {check.verdict(self.check)[0]}"
        return f"{verdict}; {failure}" if tone == "danger" else failure, "danger"

    @property
    def verdict(self) -> str:
        return self.headline[0]

    @property
    def alarms(self) -> tuple[str, ...]:
        """The marks that the build gets in the history."""
        marks = {"breaking": diff.is_breaking(self.impact), "rules failed": self.has_failed}
        return tuple(mark for mark, holds in marks.items() if holds)

    @property
    def title(self) -> str:
        changes = self.impact.diff
        return f"{subject_of(changes.old, changes.new)}: {self.verdict}"


def render_build(report: BuildReport, format: str, options: ReportOptions) -> str:
    """Returns the report in one of the formats that a sink can ask for."""
    return _BUILD_FORMATS[format](report, options)


def _outline(report: BuildReport, options: ReportOptions) -> Outline:
    outline = diff.outline(report.impact, options)
    outline.verdict, outline.tone = report.headline
    if report.check and (report.has_own_rules or report.has_failed):
        outline.lead.append(f"Rules: {check.verdict(report.check)[0]}.")
    if report.check and report.shows_rules:
        outline.sections[:0] = check.rule_sections(report.check, options)
        outline.warnings = report.check.warnings
    return outline


def _render_json(report: BuildReport, options: ReportOptions) -> str:
    return json_line(report.id, report.impact, report.check)


def _render_html(report: BuildReport, options: ReportOptions) -> str:
    from differ.report.html.pages import as_page, page

    return page(_outline(report, as_page(options)), report.impact, options, report.check)


_BUILD_FORMATS: FormatTable[BuildReport] = {
    "text": via_outline(_outline, text.render),
    "json": _render_json,
    "markdown": via_outline(_outline, markdown.render),
    "html": _render_html,
}
