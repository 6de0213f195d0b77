"""The formats of `differ breaks`."""

from differ.breaks.finding import Breaks
from differ.report import markdown, patch, text
from differ.report.ci.breaks import review
from differ.report.formats import FormatTable, via_outline
from differ.report.formats.ci import ci_formats
from differ.report.json.breaks import render as render_json
from differ.report.options import ReportOptions
from differ.report.outline.breaks import outline


def _render_html(result: Breaks, options: ReportOptions) -> str:
    from differ.report.html import pages

    return pages.breaks(result, options)


BREAKS_FORMATS: FormatTable[Breaks] = {
    "text": via_outline(outline, text.render),
    "json": render_json,
    "markdown": via_outline(outline, markdown.render),
    "html": _render_html,
    "patch": patch.render,
    **ci_formats(review),
}
