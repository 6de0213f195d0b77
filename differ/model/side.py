"""What one side of a diff rules out. Whatever it cannot rule out is never called a change."""

from collections.abc import Collection
from functools import cached_property

from differ.model.carriers import DRAWN, Carrier, Listed
from differ.model.graph import Coverage, File, Graph, Include, Inventory
from differ.model.nodes import is_external
from differ.model.paths import extension
from differ.model.standard import is_standard

# Nodes of `Side.widest` that stand for includes which the input does not name. No path has a NUL.
ANYTHING, ANY_EXTERNAL = "\0anything", "\0any external"

_ALWAYS_LISTED = frozenset({"h", "hh", "hpp", "hxx", "h++"})
_USE_XML = "XML output (GENERATE_XML = YES) would decide it"


def is_wildcard(node: str) -> bool:
    return node in (ANYTHING, ANY_EXTERNAL)


def provably_lacked(graph: Graph, other: Graph, ambiguous: Collection[str]) -> set[str]:
    """The files of `other` that `graph` would list if it had them, and does not."""
    if graph.inventory is Inventory.OPEN:
        return set()
    missing = (other.files.keys() - graph.files.keys()).difference(ambiguous)
    listed = graph.provenance.listed
    if listed in (Listed.ALL, other.provenance.listed):
        return missing
    if listed is Listed.HEADERS:
        return {path for path in missing if extension(path) in _ALWAYS_LISTED}
    return set()


class Side:
    def __init__(self, label: str, graph: Graph, lacked: set[str]) -> None:
        self.label = label  # "old" or "new"
        self.graph = graph
        self.lacked = lacked

    def cannot_place(self, node: str) -> bool:
        """Whether a file of the other side is neither known here nor known to be absent."""
        return node not in self.graph.files and node not in self.lacked and not is_external(node)

    def doubt(self, file: File | None, prover: File, include: Include) -> str | None:
        """Why `file` here might have an include that `prover` has on the other side.

        None means that the include is ruled out.
        """
        side = f"the {self.label} side"
        if file is None:
            if prover.path in self.lacked:
                return None
            return f"{side} does not list the file, and may not list every file; {_USE_XML}"
        if file.coverage is Coverage.UNKNOWN:
            return f"{side} has nothing on the file's includes; {_USE_XML}"
        if any(possible.target == include.target for possible in file.possible):
            if file.carrier is Carrier.LISTINGS:
                return f"it is under an #if in {side}'s listing; {_USE_XML}"
            return f"{side} leaves it possible; the file pages or the XML would decide it"
        if file.unbounded:
            return f"{side} has only some of the file's includes; {_USE_XML}"
        if include.maybe_hidden and file.carrier is not Carrier.LISTINGS:
            return f"only a listing shows it, and \\cond may hide it from {side}; {_USE_XML}"
        if file.coverage is Coverage.COMPLETE or file.carrier is Carrier.LISTINGS:
            return None
        if is_external(include.target):
            if self._rules_out_external(file, prover, include):
                return None
            return f"{side} does not name external headers; the file pages or XML would decide it"
        if self._rules_out_file(file, prover, include):
            return None
        return f"{side} may not be able to link the target; the same carrier would decide it"

    def _rules_out_external(self, file: File, prover: File, include: Include) -> bool:
        # What a page leaves unlinked may be an undocumented file, which graphs drop.
        may_be_dropped = prover.carrier in (Carrier.PAGES, Carrier.LISTINGS)
        return file.names_externals and (not may_be_dropped or is_standard(include.target))

    def _rules_out_file(self, file: File, prover: File, include: Include) -> bool:
        if file.carrier is Carrier.TAGFILE and include.target not in self._tagged:
            return False
        if file.carrier is Carrier.MAPS and include.target == prover.path:
            return False  # an include of itself adds no box
        if file.carrier is prover.carrier or (file.carrier in DRAWN and prover.carrier in DRAWN):
            return not include.inferred or file.names_externals
        # Doxygen itself did not resolve an inferred include, so it has no link to draw or tag.
        if include.inferred and (file.nameless_direct or file.carrier is Carrier.TAGFILE):
            return False
        return include.target in self._linked

    @cached_property
    def _linked(self) -> set[str]:
        linked: set[str] = set()
        for file in self.graph.files.values():
            linked.update(i.target for i in file.includes + file.possible if not i.inferred)
            linked.update(file.reaches)
        return linked

    @cached_property
    def _tagged(self) -> set[str]:
        """The files that are documented, and so can be named by the tag file."""
        files = [file for file in self.graph.files.values() if file.carrier is Carrier.TAGFILE]
        return {node for f in files for node in (f.path, *(i.target for i in f.includes))}

    @cached_property
    def proven(self) -> dict[str, list[str]]:
        return self.graph.adjacency()

    def widest(self, undecided: Collection[tuple[str, str]]) -> dict[str, list[str]]:
        """Every edge that this side might have. It is `proven` itself if there are no others."""
        more: dict[str, list[str]] = {}
        for path, file in self.graph.files.items():
            if file.may_include_anything:
                more[path] = [ANYTHING]
            elif file.coverage is not Coverage.COMPLETE:
                more[path] = [include.target for include in file.possible]
                if not file.names_externals:
                    more[path].append(ANY_EXTERNAL)
        for source, target in undecided:
            more.setdefault(source, []).append(target)
            if target not in self.graph.files and not is_external(target):
                more.setdefault(target, []).append(ANYTHING)
        if not more:
            return self.proven
        return self.proven | {path: self.proven.get(path, []) + more[path] for path in more}
