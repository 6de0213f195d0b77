"""Takes the unused includes out, and gives each file the lines that it then lacks."""

import posixpath
from collections.abc import Iterator, Set
from itertools import pairwise

from msgspec.structs import replace

from differ.analysis.chains import shortest_chain
from differ.model.globs import Globs
from differ.model.graph import Graph, Include, by_target
from differ.paths import Edge, external, folder, is_external
from differ.weight.needs import Wanted
from differ.weight.result import Edit
from differ.weight.unused import Usages


def edits_for(usages: Usages, frozen: Set[str], spared: Globs) -> dict[str, Edit]:
    """`frozen` files stay as they are, and hold all that they reach. `spared` ones lose no line."""
    planner = _Planner(usages, spared)
    edits = {}
    for path in filter(usages.closures.links.__contains__, usages.closures.nodes):
        edit = planner.plan(path, is_frozen=path in frozen or path not in usages.contents)
        if edit.removed or edit.added:
            edits[path] = edit
    return dict(sorted(edits.items()))


def edited(graph: Graph, edits: dict[str, Edit]) -> Graph:
    """Returns the graph as the patch leaves it."""
    files = dict(graph.files)
    for path, edit in edits.items():
        kept = [i for i in files[path].includes if i.target not in edit.removed.values()]
        added = [Include(node, header[1:-1]) for own in edit.added.values() for node, header in own]
        files[path] = replace(files[path], includes=by_target([*kept, *added]))
    return replace(graph, files=files)


class _Planner:
    """Goes from what is included to its includers, and keeps what each then surely brings."""

    def __init__(self, usages: Usages, spared: Globs) -> None:
        self._usages = usages
        self._spared = spared
        self._closures = closures = usages.closures
        self._brought = dict(closures.bit)
        self._free = {p: [k.target for k in own if not k.tie] for p, own in closures.links.items()}

    def plan(self, path: str, is_frozen: bool) -> Edit:
        edit = Edit()
        links = self._closures.links[path]
        is_spared = is_frozen or path in self._spared
        for target, line, tie in links:
            if line and not is_spared and self._usages.by_edge[Edge(path, target)].unused:
                edit.removed[line.number] = target
            elif not tie:
                self._brought[path] |= self._brought[target]
        sure = self._closures.sure
        for node, givers in () if is_frozen else self._lacking(path):
            ways = [k for k in links if not k.tie and sure[k.target] & givers]
            target, line, _ = next((link for link in ways if link.target == node), ways[0])
            assert line
            if target == node:
                del edit.removed[line.number]
            else:
                header = node if is_external(node) else self._spelled(node, path)
                edit.added.setdefault(line.number, []).append((node, header))
        return edit

    def _lacking(self, path: str) -> Iterator[tuple[str, int]]:
        """Yields each header to add, with the nodes that it stands in for.

        The outermost come first, since one may bring the others.
        """
        bit = self._closures.bit
        choices: dict[str, set[int]] = {}
        for each in self._usages.wanted[path]:
            if not each.nodes & self._brought[path]:
                choices.setdefault(self._header_for(each, path), set()).add(each.nodes)
        for node in sorted(choices, key=lambda n: (0 if is_external(n) else -bit[n], n)):
            if lacked := [nodes for nodes in choices[node] if not nodes & self._brought[path]]:
                self._brought[path] |= self._brought.get(node, 0)
                yield node, bit.get(node, 0) | min(lacked)

    def _header_for(self, wanted: Wanted, path: str) -> str:
        closures = self._closures
        options = wanted.nodes & closures.sure[path] & self._usages.addable
        if wanted.standard_home:
            return external(wanted.standard_home)
        return min(closures.named(options), key=lambda node: self._brought[node].bit_count())

    def _spelled(self, node: str, path: str) -> str:
        """Writes it as the line did by which it came, since the same folders are searched."""
        spelled = ""
        for source, target in pairwise(shortest_chain(self._free, path, node) or []):
            line = next(k.line for k in self._closures.links[source] if k.target == target)
            assert line
            name = line.header[1:-1]
            if line.header[0] == "<" or _joined(source, name) != target:
                spelled = line.header
            elif (found := _joined(spelled[1:-1], name)).startswith(".."):
                spelled = f'"{posixpath.relpath(target, folder(path) or ".")}"'
            else:  # it lies beside its includer, and so is found as that was
                spelled = f"<{found}>" if spelled[:1] == "<" else f'"{found}"'
        beside = _joined(path, spelled[1:-1])
        return f"<{spelled[1:-1]}>" if beside != node and beside in self._free else spelled


def _joined(file: str, name: str) -> str:
    return posixpath.normpath(folder(file) + name)
