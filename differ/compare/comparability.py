"""Warnings that the two sides of a diff were not made alike."""

from collections.abc import Iterator

from differ import notices
from differ.compare.changes import EdgeChanges
from differ.compare.comparison import Comparison
from differ.model.graph import FOUND_FOLDERS, OF_A_COMPILER, PROJECT_NUMBER, Graph
from differ.notices import Notice
from differ.paths import is_external

# What the first two change shows as files that came or left.
_UNTELLING = {"INPUT", "RECURSIVE", PROJECT_NUMBER, FOUND_FOLDERS, *OF_A_COMPILER}


def provenance_notices(old: Graph, new: Graph) -> Iterator[Notice]:
    before, after = old.provenance, new.provenance
    doxygen = carrier = listed = None
    if before.doxygen and after.doxygen and before.doxygen != after.doxygen:
        doxygen = before.doxygen, after.doxygen
    if not before.carrier.traits.is_unstated and not after.carrier.traits.is_unstated:
        if before.carrier is not after.carrier:
            carrier = before.carrier.words, after.carrier.words
        elif before.listed is not after.listed:
            listed = before.listed.words, after.listed.words
    settings = {
        option: (before.settings[option], after.settings[option])
        for option in sorted(before.settings.keys() & after.settings.keys() - _UNTELLING)
        if before.settings[option] != after.settings[option]
    }
    if doxygen or carrier or listed or settings:
        yield notices.provenance(doxygen, carrier, listed, settings)


def own_notices(old: Graph, new: Graph) -> Iterator[Notice]:
    """Yields what the readers had to say of each side."""
    for notice in dict.fromkeys((*new.warnings, *old.warnings)):
        side = "New side" if notice in new.warnings else "Old side"
        if notice in old.warnings and notice in new.warnings:
            side = "Both sides"
        yield notice.about(side)


def computed_notices(comparison: Comparison) -> Iterator[Notice]:
    computed = comparison.read.newly_computed
    if lines := [(path, macro) for path, macro in computed if path not in comparison.ignored]:
        yield notices.computed_include(lines)


def unbalanced_notices(comparison: Comparison) -> Iterator[Notice]:
    new = comparison.read.new
    files = () if new.provenance.compiler else new.files.items()
    if paths := sorted(p for p, file in files if file.unbalanced and p not in comparison.ignored):
        yield notices.unbalanced_if(paths)


def nameless_notices(old: Graph, new: Graph, edges: EdgeChanges) -> Iterator[Notice]:
    """Warns of edges that may be unchanged: a map draws a file outside the docs as nameless."""
    targets = [
        edge.target
        for graph, changes in ((old, edges.added), (new, edges.removed))
        for edge in changes
        if edge.target not in graph.files and not is_external(edge.target)
        if edge.source in graph.files and graph.files[edge.source].nameless_direct
    ]
    if targets:
        yield notices.nameless_box(targets)
