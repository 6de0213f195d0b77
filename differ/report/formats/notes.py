"""The formats of `differ notes`."""

from msgspec.structs import replace

from differ.analysis.notes import Notes
from differ.report import markdown, text
from differ.report.formats import FormatTable, via_outline
from differ.report.json.notes import render as render_json
from differ.report.options import ReportOptions
from differ.report.outline import upgrade
from differ.report.outline.model import Outline
from differ.report.outline.notes import outline


def _for_users(notes: Notes, options: ReportOptions) -> Outline:
    """Returns the notes to publish. With everything, the maintainer's view follows them."""
    published = upgrade.outline(notes, options)
    if not options.everything:
        return published
    own = outline(notes, options)
    shown = [section.items for section in published.sections]
    sections = [section for section in own.sections if section.items not in shown]
    return replace(
        published,
        warnings=own.warnings,
        sections=[*published.sections, *sections],
        footer=own.footer,
    )


def _render_html(notes: Notes, options: ReportOptions) -> str:
    from differ.report.html import pages

    return pages.notes(notes, options)


NOTES_FORMATS: FormatTable[Notes] = {
    "text": via_outline(outline, text.render),
    "json": render_json,
    "markdown": via_outline(_for_users, markdown.render),
    "html": _render_html,
}
