"""Puts two sides on equal terms where one or both are plain sources.

A work tree has generated files that a commit lacks, and docs have only what a Doxyfile chose.
"""

import re
from collections.abc import Collection

from msgspec.structs import replace

from differ.compare.settings import is_excluded, lists_files, records_input
from differ.model.graph import File, Graph, by_target
from differ.model.layout import is_vendored, sounds_generated
from differ.model.rename import rename_file
from differ.paths import (
    bare,
    basename,
    ends_with,
    extension,
    external,
    folder,
    has_source_extension,
    is_external,
)

_BY_A_GENERATOR = re.compile(r"^(?:moc|ui|qrc)_|[._-](?:pb|gen|generated|tab|yy)\.|\.inc$")


def is_mixed(old: Graph, new: Graph) -> bool:
    return old.provenance.is_plain != new.provenance.is_plain


def without_untracked(graph: Graph, other: Graph) -> Graph:
    """Makes an external of each untracked file that the other side lacks, as it is there."""
    gone = {p for p, file in graph.files.items() if file.untracked and p not in other.files}
    if not gone:
        return graph

    def without(file: File) -> File:
        possible = tuple(i for i in file.possible if i.target not in gone or file.line(i.target))
        nodes = {i.target: external(i.spelling or i.target) for i in file.lines if i.target in gone}
        file = rename_file(replace(file, possible=possible), nodes)
        twin = other.files.get(file.path)
        # Two spellings of one such file are one edge here, and two externals there.
        more = [
            line
            for line in (twin.includes if twin and nodes else ())
            if is_external(line.target) and not file.line(line.target)
            if any(ends_with(path, bare(line.target)) for path in nodes)
        ]
        return replace(file, includes=by_target([*file.includes, *more])) if more else file

    files = {path: without(file) for path, file in graph.files.items() if path not in gone}
    names = graph.names and {path: own for path, own in graph.names.items() if path not in gone}
    return replace(graph, files=files, names=names)


def out_of_sight(graph: Graph, other: Graph, paths: Collection[str]) -> set[str]:
    """Returns those of the other side's files that this side may lack although they exist."""
    if not paths or not is_mixed(graph, other):
        return set()
    folders = set(map(folder, graph.files))
    lines = (line.target for file in graph.files.values() for line in file.lines)
    included = {basename(bare(target)) for target in lines if is_external(target)}
    if not graph.provenance.is_plain:
        is_told = records_input(graph) and not lists_files(graph)
        wanted = (p for p in paths if is_told and folder(p) in folders and graph.would_list(p))
        return set(paths).difference(p for p in wanted if not _is_kept_out(graph, p, included))
    return {p for p in paths if folder(p) not in folders or _may_be_generated(p, included)}


def no_longer_named(new: Graph, left: Collection[str]) -> set[str]:
    """Returns the files that sources list only while a line names them, and that none does now."""
    odd = [p for p in left if extension(p) and not has_source_extension(p)]
    if not (odd and new.provenance.is_plain) or new.provenance.compiler:
        return set()
    named = {basename(bare(line.target)) for file in new.files.values() for line in file.lines}
    return {path for path in odd if basename(path) not in named}


def _is_kept_out(docs: Graph, path: str, included: Collection[str]) -> bool:
    return basename(path) in included or is_excluded(docs, path) or is_vendored(path)


def _may_be_generated(path: str, included: Collection[str]) -> bool:
    name = basename(path)
    return name in included or sounds_generated(name) or _BY_A_GENERATOR.search(name) is not None
