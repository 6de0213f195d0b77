"""The data of the weight page's picture: each root's includes, as a compiler first meets them."""

from collections.abc import Mapping

from differ.analysis.chains import Search
from differ.weight.result import Weights

_HEAVIEST = 20  # roots
_BEST = 20  # cuts, each of which gets a root that it lightens


def flames(weights: Weights, usages: Mapping[tuple[str, str], str]) -> dict[str, object]:
    """A box is its node's number, its parent's place, its own weight, and its line."""
    includers = weights.graph.includers()
    order = {root.file: rank for rank, root in enumerate(weights.roots)}
    roots = dict.fromkeys(list(order)[:_HEAVIEST])
    for cut in weights.cuts[:_BEST]:
        above = (node for node in Search(includers, [cut.source]) if node in order)
        roots[min(above, key=order.__getitem__)] = None
    numbers: dict[str, int] = {}
    trees = [_boxes(weights, root, numbers) for root in sorted(roots, key=order.__getitem__)]
    cuts = {
        f"{numbers[cut.source]} {numbers[cut.target]}": (
            cut.saves,
            cut.roots,
            usages[cut[:2]],
            cut.unused,
        )
        for cut in weights.cuts
        if cut.source in numbers and cut.target in numbers
    }
    return {"unit": weights.unit, "nodes": list(numbers), "trees": trees, "cuts": cuts}


def _boxes(weights: Weights, root: str, numbers: dict[str, int]) -> list[tuple[int, int, int, int]]:
    scale, files = weights.scales.of(root), weights.graph.files
    boxes: list[tuple[int, int, int, int]] = []
    seen: set[str] = set()
    parts = 0
    pending = [(root, -1, 0)]
    while pending:
        node, parent, line = pending.pop()
        if node not in seen:
            seen.add(node)
            own = scale.own.get(node, 0) + scale.of_parts(scale.parts.get(node, 0) & ~parts)
            parts |= scale.parts.get(node, 0)
            lines = (
                ((i.target, len(boxes), i.line or 0) for i in files[node].includes)
                if node in files
                else ()
            )
            pending += sorted(lines, key=lambda each: each[2])[::-1]
            is_itself = node == root and weights.unit == "files"
            boxes.append((numbers.setdefault(node, len(numbers)), parent, own - is_itself, line))
    return boxes
