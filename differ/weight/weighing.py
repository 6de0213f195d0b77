"""Weighs the roots, and ranks the cuts."""

from collections.abc import Callable, Mapping, Sequence

from differ.analysis.reach import Reach, reach_sizes
from differ.analysis.savings import Saving, Savings
from differ.analysis.scales import Scales
from differ.model.graph import Graph
from differ.paths import Edge
from differ.weight.result import Cut, Root, Usage


def roots_of(graph: Graph, scales: Scales, paths: Sequence[str]) -> list[Root]:
    """Returns the heaviest first."""
    reach = Reach(graph.adjacency())
    files = reach_sizes(reach, paths)
    lines = scales.totals(reach, paths) if scales.has_lines else {}
    roots = (Root(path, files[path], lines.get(path)) for path in paths)
    return sorted(roots, key=lambda root: (-root.weight, root.file))


def savings_of(
    scales: Scales, paths: Sequence[str], progress: Callable[[str, int, int], None] | None
) -> dict[Edge, Saving]:
    return Savings(scales.graph.adjacency(), scales).over(paths, progress)


def cuts_of(
    scales: Scales, savings: Mapping[Edge, Saving], usages: Mapping[Edge, Usage]
) -> list[Cut]:
    """Returns the largest first."""

    def cut(edge: Edge, saving: Saving) -> Cut:
        line, usage = scales.graph.line(*edge), usages.get(edge) or Usage()
        return Cut(*edge, line.line if line else None, *saving, **usage._asdict())

    cuts = (cut(edge, saving) for edge, saving in savings.items())
    return sorted(cuts, key=lambda each: (-each.saves, each.source, each.target))
