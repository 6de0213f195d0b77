"""Whether a side has an edge, lacks it, or leaves it open. Every command asks here."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import Literal, NamedTuple

from msgspec import Struct, field

from differ.cpp.headers import is_standard
from differ.model.answers import Answer, Certainty, Doubt
from differ.model.carriers import Listed
from differ.model.graph import EXTRACT_ALL, Coverage, File, Graph, Include, Inventory, Provenance
from differ.model.resolve import may_name_one_file
from differ.paths import Adjacency, Edge, PathsByEnding, bare, basename, is_external

SideLabel = Literal["old", "new"]


class Wildcard(Enum):
    """What a file may include, beyond the targets that the input names."""

    ANYTHING = auto()
    ANY_EXTERNAL = auto()

    def covers(self, target: str) -> bool:
        return self is Wildcard.ANYTHING or is_external(target)


class EdgeSet:
    """The edges that a side surely has, or all that it might: named ones, and wildcards."""

    def __init__(self, edges: Adjacency, wildcards: Mapping[str, Wildcard] | None = None) -> None:
        self.edges = edges
        self.wildcards = wildcards or {}

    def has(self, source: str, target: str) -> bool:
        wildcard = self.wildcards.get(source)
        return target in self.edges.get(source, ()) or bool(wildcard and wildcard.covers(target))

    def is_unbounded(self, path: str) -> bool:
        return self.wildcards.get(path) is Wildcard.ANYTHING

    def widened(
        self, edges: Iterable[tuple[str, str]], wildcards: Mapping[str, Wildcard]
    ) -> "EdgeSet":
        """Returns this set with more in it, or this very object if there is nothing to add."""
        more: dict[str, list[str]] = {path: [] for path in wildcards}
        for source, target in edges:
            more.setdefault(source, []).append(target)
        if not more:
            return self
        merged = {p: list(dict.fromkeys([*self.edges.get(p, ()), *more[p]])) for p in more}
        return EdgeSet({**self.edges, **merged}, {**self.wildcards, **wildcards})


class LinesByName:
    """A file's lines, among which to find those that could be another way to write a given one."""

    def __init__(self, lines: Iterable[Include]) -> None:
        self._by_name: dict[str, list[Include]] = {}
        for line in lines:
            for name in _loose_names(line):
                self._by_name.setdefault(name, []).append(line)

    def of(self, include: Include) -> list[Include]:
        """Returns the lines that have a name in common with it."""
        names = _loose_names(include) if self._by_name else ()
        return [line for name in names for line in self._by_name.get(name, ())]


class Witness(NamedTuple):
    """How the other side proves an edge. It may have seen what this side's carrier cannot."""

    file: File
    include: Include
    unmatched: Sequence[Include] = ()  # this side's lines that the other side's file lacks


class Side(Struct, frozen=True, eq=False, dict=True):
    """A graph, and what follows from the graph that it is compared with, if there is one."""

    graph: Graph
    label: SideLabel = "new"
    lacked: frozenset[str] = frozenset()  # the other side's files that this one is known to lack
    unplaced: Mapping[str, Doubt] = field(default_factory=dict)  # those that it may have or lack
    # Its own files that the other side cannot place.
    unpaired: Mapping[str, Doubt] = field(default_factory=dict)
    confused_names: Collection[str] = ()  # in lower case; Doxygen let them collide on some side
    lost_every_edge: bool = False
    has_other_macros: bool = False  # Doxygen may have skipped what it took on the other side

    def answer(self, source: str, target: str, witness: Witness | None = None) -> Answer:
        """Says whether `source` directly includes `target` here, or why that is open."""
        file = self.graph.files.get(source)
        if file and file.include(target):
            return Certainty.PROVEN
        if self._is_mixed_up(source, target, witness):
            return Doubt.NAME_COLLISION
        if witness and self._lacks_includer(source, witness):
            return Certainty.RULED_OUT
        if file is None:
            return self.unplaced.get(source, Certainty.RULED_OUT)
        witness = witness or Witness(file, Include(target))
        doubt = self._stated_doubt(file, target) or self._blind_spot(file, witness)
        doubt = doubt or self._out_of_scope(file, witness)
        return doubt or self._namesake_doubt(file, witness) or Certainty.RULED_OUT

    def wildcard_doubt(self, path: str) -> Doubt:
        """Says why a file may include what the input does not name."""
        file = self.graph.files.get(path)
        if file is None:
            return self.unplaced[path]
        if file.collides:
            return Doubt.NAME_COLLISION
        if file.coverage is Coverage.UNKNOWN:
            return Doubt.SCOPE_COLLAPSED if self.lost_every_edge else Doubt.UNKNOWN_FILE
        return Doubt.PARTLY_KNOWN_FILE if file.unbounded else Doubt.NAMELESS_EXTERNALS

    def is_vague(self, node: str) -> bool:
        """Tells whether the two sides may have this one file under different names."""
        return node in self.unplaced or node in self.unpaired or self._is_confused(node)

    @cached_property
    def proven(self) -> EdgeSet:
        return EdgeSet(self.graph.adjacency())

    @cached_property
    def possible(self) -> EdgeSet:
        """All that this side has or leaves open by itself. If nothing is open, it is `proven`."""
        wildcards = dict.fromkeys(self.unplaced, Wildcard.ANYTHING)
        for path, file in self.graph.files.items():
            if file.may_include_anything:
                wildcards[path] = Wildcard.ANYTHING
            elif not file.names_externals:
                wildcards[path] = Wildcard.ANY_EXTERNAL
        return self.proven.widened(self._open_edges(), wildcards)

    @property
    def may_hide_files(self) -> bool:
        """Tells whether it may have files that neither side lists."""
        return self.graph.inventory is Inventory.OPEN

    @property
    def is_exact(self) -> bool:
        return self.possible is self.proven and not self.may_hide_files

    @cached_property
    def names_any_external(self) -> bool:
        return any(file.names_externals for file in self.graph.files.values())

    @cached_property
    def maybe_files(self) -> dict[str, list[str]]:
        """The externals that may be files which only the other side lists, with those files."""
        unplaced = PathsByEnding(self.unplaced)
        files = self.graph.files.values() if self.unplaced else ()
        externals = {i.target for file in files for i in file.includes if is_external(i.target)}
        found = {
            node: [p for p in unplaced.named(_name(node)) if may_name_one_file(node, p)]
            for node in externals
        }
        return {node: paths for node, paths in found.items() if paths}

    def _open_edges(self) -> Iterator[Edge]:
        for path, file in self.graph.files.items():
            for include in file.possible:
                yield Edge(path, include.target)
            for include in file.includes if self.maybe_files else ():
                yield from (Edge(path, other) for other in self.maybe_files.get(include.target, ()))
            if file.carrier.traits.names_only_documented:
                yield from (Edge(path, target) for target in self._undocumented)

    def _is_confused(self, node: str) -> bool:
        return bool(self.confused_names) and _name(node).lower() in self.confused_names

    def _is_mixed_up(self, source: str, target: str, witness: Witness | None) -> bool:
        if self._is_confused(source):
            files = self.graph.files.get(source), witness and witness.file
            if not all(file and file.coverage is Coverage.COMPLETE for file in files):
                return True
        return self._is_confused(target)

    def _lacks_includer(self, source: str, witness: Witness) -> bool:
        """Tells whether the target's own graph rules out a file of which little else is known."""
        file = self.graph.files.get(source)
        if not (
            file.may_include_anything if file else self.unplaced.get(source) is Doubt.UNLISTED_FILE
        ):
            return False
        return is_ruled_out_by_target(self.graph, witness.file, witness.include)

    def _stated_doubt(self, file: File, target: str) -> Doubt | None:
        """Returns the doubt that the file's own coverage states."""
        if file.possible_include(target):
            if file.carrier.traits.is_plain:
                return Doubt.OPEN_CONDITION if file.line(target) else Doubt.SEVERAL_FILES
            if file.has_listing and self.graph.configuration:
                return Doubt.OPEN_CONDITION
            return Doubt.CONDITIONAL if file.carrier.traits.shows_source_text else Doubt.POSSIBLE
        if file.may_include_anything or (is_external(target) and not file.names_externals):
            return self.wildcard_doubt(file.path)
        return None

    def _blind_spot(self, file: File, witness: Witness) -> Doubt | None:
        """Returns why the file's carrier would not show the line even if it were there."""
        if file.computed and _may_be_computed(file, witness):
            return Doubt.COMPUTED
        if file.has_listing or file.carrier.traits.shows_source_text:
            return None
        if witness.include.maybe_hidden:
            return Doubt.MAYBE_HIDDEN
        if self.has_other_macros and (witness.include.when or not witness.file.has_listing):
            return Doubt.OTHER_MACROS
        if file.coverage is Coverage.COMPLETE:
            return None
        target = witness.include.target
        if is_external(target):
            # What looks external to the witness may be an undocumented file, which graphs drop.
            may_be_a_file = witness.file.carrier.traits.unlinks_undocumented
            return Doubt.UNLINKABLE if may_be_a_file and not is_standard(target) else None
        return None if self._would_link(file, witness) else Doubt.UNLINKABLE

    def _would_link(self, file: File, witness: Witness) -> bool:
        traits = file.carrier.traits
        include = witness.include
        if traits.names_only_documented and include.target not in self._documented:
            return False
        if traits.hides_self_include and include.target == file.path:
            return False
        if file.carrier.links_like(witness.file.carrier):
            return not include.inferred or file.names_externals
        # Doxygen itself did not resolve an inferred include, so it has no link to draw or tag.
        if include.inferred and (file.nameless_direct or traits.names_only_documented):
            return False
        return include.target in self._linked

    def _out_of_scope(self, file: File, witness: Witness) -> Doubt | None:
        """Returns the doubt about a file that a collapse has left nameless, or made an external."""

        def is_lost(node: str) -> bool:
            return Doubt.SCOPE_COLLAPSED in (self.unplaced.get(node), self.unpaired.get(node))

        target = witness.include.target
        if is_lost(target) and not file.names_externals:
            return Doubt.SCOPE_COLLAPSED
        if is_external(target):
            namesakes = self._lost_files.named(_name(target))
            if any(may_name_one_file(target, path) for path in namesakes):
                return Doubt.SCOPE_COLLAPSED
        for line in witness.unmatched:
            if (is_lost(target) or is_lost(line.target)) and _name(line.target) == _name(target):
                return Doubt.SCOPE_COLLAPSED  # it may have moved, where no docs show it
        return None

    @cached_property
    def _lost_files(self) -> PathsByEnding:
        """Its own files that the other side has lost in a collapse."""
        unpaired = self.unpaired.items()
        return PathsByEnding(path for path, doubt in unpaired if doubt is Doubt.SCOPE_COLLAPSED)

    def _namesake_doubt(self, file: File, witness: Witness) -> Doubt | None:
        """Returns the doubt that arises when the file may have the line under another name."""
        include = witness.include
        if file.possible and file.path not in self._possible_lines:
            self._possible_lines[file.path] = LinesByName(file.possible)
        possible = self._possible_lines[file.path].of(include) if file.possible else ()
        for line in (*witness.unmatched, *possible):
            if include.spelling and line.spelling:
                if include.spelling == line.spelling:
                    return Doubt.NAMESAKE
            elif may_name_one_file(include.target, line.target):
                nodes = include.target, line.target
                if any(is_external(node) or self.is_vague(node) for node in nodes):
                    return Doubt.NAMESAKE
        return None

    @cached_property
    def _possible_lines(self) -> dict[str, LinesByName]:
        """The possible includes of each file that has been asked about."""
        return {}

    @cached_property
    def _linked(self) -> set[str]:
        linked: set[str] = set()
        for file in self.graph.files.values():
            linked.update(i.target for i in file.includes + file.possible if not i.inferred)
            linked.update(file.reaches)
        return linked

    @cached_property
    def _documented(self) -> set[str]:
        """The files that a carrier which names only documented ones has named."""
        files = (f for f in self.graph.files.values() if f.carrier.traits.names_only_documented)
        return {node for f in files for node in (f.path, *(i.target for i in f.includes))}

    @cached_property
    def _undocumented(self) -> list[str]:
        return sorted(self.graph.files.keys() - self._documented)


def is_ruled_out_by_target(graph: Graph, source: File, include: Include) -> bool:
    """Tells whether a target's included-by graph lacks the source, which another side has drawn."""
    target = graph.files.get(include.target)
    if target is None or target.possible_includers is None or target.path == source.path:
        return False
    if include.inferred or not source.carrier.traits.is_drawn:
        return False  # Doxygen may have had no link to draw
    if source.path not in graph.files and _may_be_undrawn(graph.provenance, source.path):
        return False
    return source.path not in target.possible_includers and not graph.include(
        source.path, target.path
    )


def _may_be_computed(file: File, witness: Witness) -> bool:
    """Tells whether the other side's line may be the one whose macro this file leaves unknown."""
    is_mixed = file.carrier.traits.is_plain and not witness.file.carrier.traits.is_plain
    # Doxygen records the header that a macro names as if it were spelled out.
    return witness.include.spelling in file.computed or (is_mixed and not witness.file.computed)


def _may_be_undrawn(provenance: Provenance, path: str) -> bool:
    """Tells whether a file could be missing only because it has neither a page nor a listing."""
    if provenance.listed is not Listed.DRAWN:
        return True  # or the index would have settled it
    return provenance.settings.get(EXTRACT_ALL) == "NO" and not Listed.HEADERS.surely_has(path)


def _name(node: str) -> str:
    return basename(bare(node))


def _loose_names(include: Include) -> tuple[str, ...]:
    own = _loose_name(bare(include.target))
    spelled = _loose_name(include.spelling) if include.spelling else own
    return (own,) if spelled == own else (own, spelled)


def _loose_name(path: str) -> str:
    """Returns a name that all ways to write one file have."""
    return basename(path.replace("\\", "/").rstrip("/.")).lower()
