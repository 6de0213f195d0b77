"""Places the nodes of a small picture in layers, with igraph's Sugiyama layout."""

from collections.abc import Sequence
from itertools import pairwise

import igraph

Place = tuple[int, float]  # a layer, and a position in it


def layered(size: int, edges: Sequence[tuple[int, int]]) -> tuple[list[Place], list[list[Place]]]:
    """Places each node, and each edge where it passes the layers between its ends."""
    links = sorted({(a, b) for a, b in edges if a != b})
    if not links:
        return [(0, float(number)) for number in range(size)], [[] for _ in edges]
    first = igraph.Graph(size, links, directed=True).layout_sugiyama()
    layers = [round(layer) for _, layer in first.coords[:size]]
    # A long edge gets a node in each layer, so that it goes round the boxes there.
    ways: dict[tuple[int, int], list[int]] = {}
    for a, b in links:
        step = 1 if layers[b] > layers[a] else -1
        between = range(layers[a] + step, layers[b], step)
        ways[a, b] = [a, *range(len(layers), len(layers) + len(between)), b]
        layers += between
    if len(layers) > size:
        steps = [pair for way in ways.values() for pair in pairwise(way)]
        first = igraph.Graph(len(layers), steps, directed=True).layout_sugiyama(layers=layers)
    places = _compacted(layers, [position for position, _ in first.coords[: len(layers)]], size)
    return places[:size], [[places[node] for node in ways.get(edge, [])[1:-1]] for edge in edges]


def _compacted(layers: list[int], positions: list[float], size: int) -> list[Place]:
    """Keeps each layer's order, without the gaps that make a picture tall."""
    places: list[Place] = [(0, 0.0)] * len(layers)
    members: dict[int, list[int]] = {}
    for node in sorted(range(len(layers)), key=positions.__getitem__):
        members.setdefault(layers[node], []).append(node)
    heights = [1.0 if node < size else 0.4 for node in range(len(layers))]
    tallest = max(sum(heights[node] for node in nodes) for nodes in members.values())
    for layer, nodes in members.items():
        own = sum(heights[node] for node in nodes)
        stretch = min(tallest / own, 1.6)
        top = (tallest - own * stretch) / 2
        for node in nodes:
            places[node] = layer, round(top + heights[node] * stretch / 2 - 0.5, 2)
            top += heights[node] * stretch
    return places
