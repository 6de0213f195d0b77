"""What each file brings, as bit sets: surely, or only by a line that stays as it is."""

from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from operator import or_
from typing import NamedTuple

from differ.analysis.reach import Reach, marks, positions
from differ.cpp.names import Kind
from differ.model.graph import File, Graph
from differ.paths import basename, folder, is_fragment, is_header
from differ.weight.contents import Content, WrittenLine

_OF_AN_UMBRELLA = (Kind.NAMESPACE, Kind.USING)
_MANY = 3  # includes of its own folder


class Link(NamedTuple):
    """An edge. `tie` says why it is a part of its file, which no other line could stand in for."""

    target: str
    line: WrittenLine | None
    tie: str | None


class Closures:
    """`sure` follows the links without a tie, and `maybe` follows all. Each has its own file."""

    def __init__(self, graph: Graph, contents: Mapping[str, Content]) -> None:
        self._contents = contents
        targets = {
            path: list(dict.fromkeys(i.target for i in (*file.lines, *file.possible)))
            for path, file in graph.files.items()
        }
        self._reach = reach = Reach(targets)
        self.nodes = [node for nodes in reach.members for node in nodes]  # what is included first
        self.bit = marks(self.nodes)
        self.links = {path: self._links(graph.files[path], own) for path, own in targets.items()}
        free = {p: [k.target for k in own if not k.tie] for p, own in self.links.items()}
        tied = {p: [k.target for k in own if k.tie] for p, own in self.links.items()}
        self.maybe = reach.gather(self.bit)
        self.sure = Reach(free).gather(self.bit)
        self.exported = Reach(tied).gather(self.bit)
        # All that some file reads together with it.
        self.company = reach.spread({path: self.maybe[path] for path in targets})
        self._behind_ties = {
            path: reduce(or_, (self.maybe[t] for t in own)) for path, own in tied.items() if own
        }
        self._with_ties = self.mask(self._behind_ties)

    def mask(self, nodes: Iterable[str]) -> int:
        return reduce(or_, (self.bit.get(node, 0) for node in nodes), 0)

    def named(self, bits: int) -> Iterator[str]:
        return (self.nodes[position] for position in positions(bits)) if bits else iter(())

    def anchors(self, path: str, loose: int) -> Iterator[tuple[str, int]]:
        """Yields the files that a file surely reaches and whose ties lead to some of these."""
        for anchor in self.named(self.sure[path] & self._with_ties if loose else 0):
            if behind := self._behind_ties[anchor] & loose:
                yield anchor, behind

    def _links(self, file: File, targets: list[str]) -> list[Link]:
        content = self._contents.get(file.path)
        written: dict[str | None, list[WrittenLine]] = {}
        for line in content.lines if content else ():
            written.setdefault(line.header[1:-1].strip(), []).append(line)
        unsure = {include.spelling for include in file.possible}
        is_umbrella = content is not None and _is_umbrella(file, content)
        links = []
        for target in targets:
            include = file.line(target)
            lines = written.get(include.spelling, []) if include else []
            if include and include.when:
                tie: str | None = "conditional"
            elif include is None or not lines or include.spelling in unsure:
                tie = "unknown"
            else:
                tie = "umbrella" if is_umbrella else self._tie(file.path, target, lines)
            links.append(Link(target, lines[0] if lines else None, tie))
        return sorted(links, key=lambda link: link.line.number if link.line else 0)

    def _tie(self, source: str, target: str, lines: list[WrittenLine]) -> str | None:
        content = self._contents.get(target)
        if lines[0].pragma == "export" or (content and "private" in content.pragmas):
            return "pragma"
        is_part = is_fragment(target) or not is_header(target) or is_fragment(source)
        is_repeated = lines[1:] and not (content and content.is_read_once)
        if is_part or is_repeated or not lines[0].is_leading:
            return "fragment"
        if lines[1:]:
            return "repeated"
        return "cycle" if self._reach.component[source] == self._reach.component[target] else None


def _is_umbrella(file: File, content: Content) -> bool:
    """It has nothing of its own, or it is named after the folder whose headers it gathers."""
    is_bare = all(each.kind in _OF_AN_UMBRELLA for each in content.declarations)
    if not content.has_code or (is_bare and is_header(file.path) and not content.effect):
        return True
    stem, here = basename(file.path).partition(".")[0], folder(file.path)
    own = here if basename(here[:-1]).lower() == stem.lower() else f"{here}{stem}/"
    return is_header(file.path) and sum(i.target.startswith(own) for i in file.lines) >= _MANY
