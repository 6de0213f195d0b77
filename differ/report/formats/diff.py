"""The formats of `differ diff`."""

from differ.analysis.impact import Impact
from differ.report import csv, dot, markdown, mermaid, svg, text
from differ.report.formats import FormatTable, via_outline
from differ.report.json.diff import render as render_json
from differ.report.options import ReportOptions
from differ.report.outline.diff import outline


def _render_html(impact: Impact, options: ReportOptions) -> str:
    from differ.report.html import pages

    return pages.diff(impact, options)


DIFF_FORMATS: FormatTable[Impact] = {
    "text": via_outline(outline, text.render),
    "json": render_json,
    "markdown": via_outline(outline, markdown.render),
    "html": _render_html,
    "dot": dot.render_diff,
    "mermaid": mermaid.render_diff,
    "csv": csv.render_diff,
    "svg": via_outline(outline, svg.render),
}
