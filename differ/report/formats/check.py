"""The formats of `differ check`."""

from differ.report import markdown, text
from differ.report.ci.check import review
from differ.report.formats import FormatTable, via_outline
from differ.report.formats.ci import ci_formats
from differ.report.json.check import render as render_json
from differ.report.options import ReportOptions
from differ.report.outline.check import outline
from differ.rules.finding import CheckResult


def _render_html(result: CheckResult, options: ReportOptions) -> str:
    from differ.report.html import pages

    return pages.check(result, options)


CHECK_FORMATS: FormatTable[CheckResult] = {
    "text": via_outline(outline, text.render),
    "json": render_json,
    "markdown": via_outline(outline, markdown.render),
    "html": _render_html,
    **ci_formats(review),
}
