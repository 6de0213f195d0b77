"""The formats of `differ notes`."""

from differ.analysis.interface import Notes
from differ.report import markdown, text
from differ.report.formats import FormatTable, via_outline
from differ.report.json.notes import render as render_json
from differ.report.options import ReportOptions
from differ.report.outline.notes import outline


def _render_html(notes: Notes, options: ReportOptions) -> str:
    from differ.report.html import pages

    return pages.notes(notes, options)


NOTES_FORMATS: FormatTable[Notes] = {
    "text": via_outline(outline, text.render),
    "json": render_json,
    "markdown": via_outline(outline, markdown.render),
    "html": _render_html,
}
