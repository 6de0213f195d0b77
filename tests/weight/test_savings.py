"""Savings against networkx, which takes each edge out and looks again."""

import random

import networkx
import pytest

from differ import weigh
from differ.analysis.dominators import dominator_tree
from differ.cpp.platform_sizes import usual_sizes
from differ.cpp.sizes import Size
from differ.model.graph import Coverage, File, Graph, Include, by_target

EXTERNALS = ["<vector>", "<string>", "<map>", "<stdio.h>", "<zlib.h>"]


def random_graph(rng, has_lines):
    paths = [f"{n}.{'cpp' if n < 3 else 'hpp'}" for n in range(rng.randint(3, 14))]
    files = {}
    for number, path in enumerate(paths):
        nodes = paths[number * (rng.random() < 0.7) :] + EXTERNALS
        includes = by_target(map(Include, rng.sample(nodes, rng.randint(0, 3))))
        size = Size(rng.randint(0, 50)) if has_lines else None
        files[path] = File(path, Coverage.COMPLETE, includes, size=size)
    return Graph(files)


def weight_of(graph, edges, root):
    nodes = networkx.descendants(edges, root)
    if graph.files[root].size is None:
        return len(nodes)
    table = usual_sizes(True)
    masks = [int(table.headers.get(node[1:-1], "0"), 16) for node in nodes]
    shared = sum(n for bit, n in enumerate(table.parts) if any(m >> bit & 1 for m in masks))
    return shared + sum(graph.files[p].size.lines for p in {root, *nodes} & graph.files.keys())


@pytest.mark.parametrize("has_lines", [True, False])
def test_a_cut_saves_what_the_roots_lose(has_lines):
    for seed in range(150):
        graph = random_graph(random.Random(seed), has_lines)
        edges = networkx.DiGraph(graph.adjacency())
        result = weigh(graph)
        whole = {root: weight_of(graph, edges, root) for root in ("0.cpp", "1.cpp", "2.cpp")}
        assert {root.file: root.weight for root in result.roots} == whole
        expected = {}
        for edge in edges.edges:
            rest = networkx.restricted_view(edges, [], [edge])
            lost = [weight - weight_of(graph, rest, root) for root, weight in whole.items()]
            expected |= {edge: (sum(lost), sum(map(bool, lost)))} if any(lost) else {}
        assert {cut[:2]: (cut.saves, cut.roots) for cut in result.cuts} == expected, seed
        assert [c.saves for c in result.cuts] == sorted(
            (s for s, _ in expected.values()), reverse=True
        )


def test_the_dominators_are_those_of_networkx():
    for seed in range(200):
        edges = networkx.gnm_random_graph(25, 20 + seed % 40, seed, directed=True)
        nodes, parents, _ = dominator_tree([list(edges[node]) for node in edges], 0)
        found = {node: nodes[parent] for node, parent in zip(nodes, parents, strict=True)}
        assert found == networkx.immediate_dominators(edges, 0) | {0: 0}
