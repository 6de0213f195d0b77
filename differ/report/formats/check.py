"""The formats of `differ check`."""

from differ.report import markdown, text
from differ.report.ci import github, gitlab, junit, sarif
from differ.report.formats import FormatTable, via_outline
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
    "sarif": sarif.render,
    "junit": junit.render,
    "gitlab": gitlab.render,
    "github": github.render,
}
