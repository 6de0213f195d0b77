"""The description of one graph."""

from collections import Counter

from differ.analysis.reach import Reach
from differ.model.carriers import DRAWN
from differ.model.graph import Coverage, File, Graph, Inventory
from differ.paths import is_external
from differ.report.formats import dot, graphml, mermaid, text
from differ.report.options import ReportOptions
from differ.report.outline import (
    FormatTable,
    Item,
    Node,
    Outline,
    Quiet,
    Section,
    first,
    first_few,
    via_outline,
)
from differ.report.phrases import condition, coverage_of, origin_of, search_path_of
from differ.report.titles import subject_of_one
from differ.store.graph_json import encode_graph
from differ.wording import count

_FEW_MAPS = 5  # up to this many are each described in full


def outline(graph: Graph, options: ReportOptions) -> Outline:
    includers = Counter(edge.target for edge in graph.edges())
    externals = sum(number for node, number in includers.items() if is_external(node))
    verdict = f"{count(len(graph.files), 'file')}, {count(graph.edge_count, 'proven edge')}"
    verdict += f" ({externals:,} to external headers)" if externals else ""
    if possible := sum(len(file.possible) for file in graph.files.values()):
        verdict += f", {possible:,} possible"
    lead = [
        f"Read from {origin_of(graph)}. Coverage: {coverage_of(graph)}.",
        *search_path_of(graph),
    ]
    if graph.configuration:
        lead.append(f"In the configuration {graph.configuration}.")
    unrecorded = ((file, line) for file in graph.files.values() for line in file.unrecorded or ())
    if others := sum(not file.possible_include(line.target) for file, line in unrecorded):
        more = count(others, "more #include line")
        lead.append(
            f"The sources have {more} for other configurations."
            if graph.provenance.is_plain
            else f"The listings show {more}, which it does not count."
        )
    if graph.inventory is Inventory.OPEN:
        lead.append("The input does not list every file, so one that it lacks counts as unknown.")
    files = [graph.files[path] for path in sorted(graph.files)]
    roots = [file for file in files if file.carrier in DRAWN and not file.may_include_anything]
    if 0 < len(roots) <= _FEW_MAPS and (graph.inventory is Inventory.OPEN or len(files) == 1):
        sections = [_map(file, options) for file in roots]
    else:
        sections = _overview(graph, includers, options)
        sections.append(
            Section(
                "Files", list(map(_file, files)) if options.everything or len(files) <= 12 else []
            )
        )
    return Outline(subject_of_one(graph), verdict, "plain", lead, graph.warnings, sections)


def _map(file: File, options: ReportOptions) -> Section:
    def group(title: str, nodes: list[str], limit: int) -> Item:
        return Item(
            [f"{title}: {len(nodes):,}"],
            "",
            first(nodes, limit, options, lambda n: Item([Node(n)])),
        )

    items = [
        Item(["Root: ", Node(file.path)]),
        group("Direct includes, proven", [include.target for include in file.includes], 100),
        group("Possible direct includes", [include.target for include in file.possible], 100),
        group("Other files that it reaches, not directly", list(file.reaches), 12),
        Item(
            [
                f"Nameless boxes: {file.nameless:,}",
                Quiet(" (system headers, and others outside the docs)"),
            ]
        ),
    ]
    return Section("Include map", items)


def _overview(graph: Graph, includers: Counter[str], options: ReportOptions) -> list[Section]:
    def most_included(external: bool) -> list[Item]:
        nodes = sorted(
            (n for n in includers if is_external(n) == external and includers[n] > 1),
            key=lambda n: (-includers[n], n),
        )
        return [Item([Node(n), Quiet(f"  by {count(includers[n], 'file')}")]) for n in nodes[:5]]

    cycles = sorted(Reach(graph.adjacency()).cycles(), key=len, reverse=True)
    return [
        Section("Most included", most_included(False)),
        Section("Most included externals", most_included(True)),
        Section(
            "Cycles",
            first(cycles, 5, options, lambda c: Item(first_few(c, 4), "!")),
            tone="caution",
        ),
    ]


def _file(file: File) -> Item:
    possible = {include.target for include in file.possible}
    children = [Item([Node(i.target), *condition(i.when)]) for i in file.includes]
    children += [Item([Node(i.target), *condition(i.when)], "?") for i in file.possible]
    children += [
        Item([Node(i.target), *condition(i.when), Quiet("  (not counted)")])
        for i in file.unrecorded or ()
        if i.target not in possible
    ]
    remark = "" if file.coverage is Coverage.COMPLETE else f"  ({file.coverage})"
    return Item([Node(file.path), Quiet(remark)], "", children)


def _render_json(graph: Graph, options: ReportOptions) -> str:
    """Returns the graph as JSON that can serve as a baseline."""
    return encode_graph(graph, lines=options.lines)


GRAPH_FORMATS: FormatTable[Graph] = {
    "text": via_outline(outline, text.render),
    "json": _render_json,
    "dot": dot.render_graph,
    "mermaid": mermaid.render_graph,
    "graphml": graphml.render_graph,
}
