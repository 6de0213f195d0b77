"""`differ.graph/1`, which the store also reads."""

from differ.model.graph import Graph
from differ.report.options import ReportOptions
from differ.store.graph_json import encode_graph


def render(graph: Graph, options: ReportOptions) -> str:
    """Returns the graph as JSON that can serve as a baseline."""
    return encode_graph(graph, lines=options.lines)
