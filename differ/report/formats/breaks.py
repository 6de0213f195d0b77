"""The formats of `differ breaks`."""

from differ.breaks.finding import Breaks
from differ.report import markdown, patch, text
from differ.report.ci.breaks import review
from differ.report.formats import FormatTable, via_outline
from differ.report.formats.ci import ci_formats
from differ.report.json.breaks import render as render_json
from differ.report.outline.breaks import outline

BREAKS_FORMATS: FormatTable[Breaks] = {
    "text": via_outline(outline, text.render),
    "json": render_json,
    "markdown": via_outline(outline, markdown.render),
    "patch": patch.render,
    **ci_formats(review),
}
