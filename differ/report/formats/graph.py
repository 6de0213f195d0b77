"""The formats of `differ show`."""

from differ.model.graph import Graph
from differ.report import dot, graphml, mermaid, text
from differ.report.formats import FormatTable, via_outline
from differ.report.json.graph import render as render_json
from differ.report.outline.graph import outline

GRAPH_FORMATS: FormatTable[Graph] = {
    "text": via_outline(outline, text.render),
    "json": render_json,
    "dot": dot.render_graph,
    "mermaid": mermaid.render_graph,
    "graphml": graphml.render_graph,
}
