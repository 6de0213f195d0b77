"""The formats of the short results: questions about a graph, and the store."""

from collections.abc import Callable

from differ.report import text
from differ.report.formats import FormatTable, Renderer, Result, via_outline
from differ.report.json import answers as json
from differ.report.options import ReportOptions
from differ.report.outline import answers as outlines
from differ.report.outline.model import Outline


def _text_and_json(
    outline: Callable[[Result, ReportOptions], Outline], render_json: Renderer[Result]
) -> FormatTable[Result]:
    return {"text": via_outline(outline, text.render), "json": render_json}


WHY_FORMATS = _text_and_json(outlines.why, json.why)
DEPENDENTS_FORMATS = _text_and_json(outlines.dependents, json.dependents)
HISTORY_FORMATS = _text_and_json(outlines.history, json.history)
LOG_FORMATS = _text_and_json(outlines.log, json.log)
SNAPSHOT_FORMATS = _text_and_json(outlines.snapshot, json.snapshot)
REMOVE_FORMATS = _text_and_json(outlines.removed, json.log)
VERIFY_FORMATS = _text_and_json(outlines.verify, json.verify)
STATUS_FORMATS = _text_and_json(outlines.status, json.status)
UNDELIVERED_FORMATS = _text_and_json(outlines.undelivered, json.undelivered)
