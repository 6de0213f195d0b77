"""The table of reports. A renderer takes a result and `ReportOptions`, and returns the text."""

from importlib import import_module

from differ.report.options import ReportOptions

# By kind of result, then by format. Modules load on demand, so no command pays for another's.
FORMATS: dict[str, dict[str, str]] = {
    "graph": {
        "text": "text.graph:render",
        "json": "json:graph",
        "dot": "dot:graph",
        "mermaid": "mermaid:graph",
        "graphml": "graphml:graph",
    },
    "diff": {
        "text": "text.diff:render",
        "json": "json:diff",
        "markdown": "markdown.diff:render",
        "html": "html.render:diff",
        "dot": "dot:diff",
        "mermaid": "mermaid:diff",
        "csv": "csv:diff",
        "svg": "svg:diff",
    },
    "notes": {
        "text": "text.notes:render",
        "json": "json:notes",
        "markdown": "markdown.notes:render",
        "html": "html.render:notes",
    },
    "check": {
        "text": "text.check:render",
        "json": "check_json:render",
        "markdown": "markdown.check:render",
        "html": "html.render:check",
        "sarif": "sarif:render",
        "junit": "junit:render",
        "gitlab": "gitlab:render",
        "github": "github:render",
    },
    "why": {"text": "text.queries:why", "json": "json:why"},
    "dependents": {"text": "text.queries:dependents", "json": "json:dependents"},
    "history": {"text": "text.queries:history", "json": "json:history"},
    "log": {"text": "text.store:log", "json": "store_json:log"},
    "snapshot": {"text": "text.store:snapshot", "json": "store_json:snapshot"},
    "verify": {"text": "text.store:verify", "json": "store_json:verify"},
    "status": {"text": "text.store:status", "json": "store_json:status"},
}


def render(kind: str, format: str, result: object, options: ReportOptions | None = None) -> str:
    module, _, function = FORMATS[kind][format].partition(":")
    renderer = getattr(import_module(f"differ.report.{module}"), function)
    text: str = renderer(result, options or ReportOptions())
    return text
