"""The data that the report's script reads. Nodes go by number, to keep the file small."""

from collections.abc import Sequence
from pathlib import PurePath
from urllib.parse import quote

from differ.analysis.impact import Impact
from differ.model.nodes import Edge, is_external
from differ.report.html.layout import layered
from differ.report.html.views import GROUP, Picture, Views
from differ.report.marks import Mark, MarkedEdge
from differ.wording import count, printable


class _Numbers(dict[str, int]):
    def __missing__(self, node: str) -> int:
        number = self[node] = len(self)
        return number


def report_data(
    impact: Impact, chains: Sequence[tuple[str, Sequence[str]]], site_url: str | None
) -> dict[str, object]:
    """Returns the script's data. `chains` are cycles and findings' chains, each with a title."""
    views = Views(impact, [nodes for _, nodes in chains])
    numbers = _Numbers()

    def drawn(picture: Picture) -> dict[str, object]:
        focus = [picture.focus] if picture.focus else []
        nodes = list(dict.fromkeys([*focus, *(n for arrow in picture.arrows for n in arrow[:2])]))
        ends = [(nodes.index(arrow.source), nodes.index(arrow.target)) for arrow in picture.arrows]
        places, routes = layered(len(nodes), ends)
        return {
            "nodes": [(numbers[node], *place) for node, place in zip(nodes, places, strict=True)],
            "arrows": [
                (
                    *pair,
                    arrow.mark,
                    *(
                        [arrow.label, int(arrow.is_highlighted), route]
                        if arrow.label or arrow.is_highlighted or route
                        else []
                    ),
                )
                for pair, arrow, route in zip(ends, picture.arrows, routes, strict=True)
            ],
            "leftOut": picture.left_out,
        }

    dependencies = views.dependencies()
    pictures = {numbers[node]: drawn(views.neighbourhood(node)) for node in views.nodes()}
    pictures |= {numbers[name]: drawn(p) for name, p in views.groups(dependencies).items()}
    data: dict[str, object] = {
        "overview": drawn(views.overview(dependencies)),
        "pictures": pictures,
        "chains": [
            {"title": printable(title), **drawn(views.chain(nodes))} for title, nodes in chains
        ],
        "edges": [
            (numbers[e.source], numbers[e.target], e.mark, _remark(impact, e)) for e in views.edges
        ],
        "dependencies": [
            (numbers[a.source], numbers[a.target], a.mark, a.label) for a in dependencies if a.label
        ],
    }
    groups = {
        node: numbers[group]
        for node in list(numbers)
        if node[:1] != GROUP and (group := views.group(node))
    }
    data["nodes"] = [
        {
            "name": printable(node.removeprefix(GROUP)),
            "kind": "component"
            if node[:1] == GROUP
            else "external"
            if is_external(node)
            else "file",
            "mark": views.marks.get(node),
            "group": groups.get(node),
            "page": _page(impact, node, site_url),
        }
        for node in numbers
    ]
    return data


def _remark(impact: Impact, marked: MarkedEdge) -> str:
    edge = Edge(marked.source, marked.target)
    when = impact.diff.condition_of(edge, "old" if marked.mark == "removed" else "new")
    remarks = [printable(f"if {when}") if when else "", _consequence(impact, edge, marked.mark)]
    return "; ".join(filter(None, remarks))


def _consequence(impact: Impact, edge: Edge, mark: Mark) -> str:
    if mark == "added" and (cost := impact.edit_costs.get(edge)):
        return f"new to {count(len(cost.files), 'file')}" if cost.pairs else "was reached anyway"
    if mark == "removed" and (fate := impact.fates.get(edge)):
        if fate.chain:
            return printable(f"still reached through {' -> '.join(fate.chain[1:-1])}")
        return "no longer reached" if fate.status == "lost" else ""
    return ""


def _page(impact: Impact, node: str, site_url: str | None) -> str | None:
    for graph in (impact.diff.new, impact.diff.old):
        name = quote(PurePath(graph.name).name)
        site = site_url.replace("{name}", name) if site_url else graph.site
        if site and (file := graph.files.get(node)) and file.page:
            return f"{site.rstrip('/')}/{quote(file.page)}"
    return None
