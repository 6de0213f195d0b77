"""The table of reports. Modules load on demand, so that no command pays for another's."""

from importlib import import_module
from typing import Any

from differ.report.options import ReportOptions

_OUTLINED = ""  # the module named after the format shows the result's outline

# For each kind of result, what makes its outline.
_OUTLINES = {
    "graph": "graph:outline",
    "diff": "diff:outline",
    "notes": "notes:outline",
    "check": "check:outline",
    **{
        kind: f"answers:{kind}"
        for kind in "why dependents history log snapshot removed verify status".split()
    },
}
# By kind of result, then by format: a function of the result and the options that gives the text.
FORMATS: dict[str, dict[str, str]] = {
    kind: {"text": _OUTLINED, "json": f"json.answers:{kind}"} for kind in _OUTLINES
}
FORMATS["graph"] |= {
    "json": "json.graph:render",
    "dot": "dot:graph",
    "mermaid": "mermaid:graph",
    "graphml": "graphml:graph",
}
FORMATS["diff"] |= {
    "json": "json.diff:render",
    "markdown": _OUTLINED,
    "html": "html.pages:diff",
    "dot": "dot:diff",
    "mermaid": "mermaid:diff",
    "csv": "csv:diff",
    "svg": _OUTLINED,
}
FORMATS["notes"] |= {"json": "json.notes:render", "markdown": _OUTLINED, "html": "html.pages:notes"}
FORMATS["check"] |= {
    "json": "json.check:render",
    "markdown": _OUTLINED,
    "html": "html.pages:check",
    "sarif": "ci.sarif:render",
    "junit": "ci.junit:render",
    "gitlab": "ci.gitlab:render",
    "github": "ci.github:render",
}


def render(kind: str, format: str, result: object, options: ReportOptions | None = None) -> str:
    options = options or ReportOptions()
    renderer = FORMATS[kind][format]
    if renderer == _OUTLINED:
        result, renderer = _load(f"outline.{_OUTLINES[kind]}")(result, options), f"{format}:render"
    text: str = _load(renderer)(result, options)
    return text


def _load(name: str) -> Any:
    module, _, function = name.partition(":")
    return getattr(import_module(f"differ.report.{module}"), function)
