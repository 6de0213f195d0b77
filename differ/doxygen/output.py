"""Reads the include graph of a Doxygen output. Each file gets the best carrier that it has."""

from collections.abc import Callable, Collection, Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from differ import notices
from differ.cache import ContentCache
from differ.doxygen.draft import DEFAULT_PROJECT, GraphDraft, MapSet
from differ.doxygen.live import Verdict, Watch, judge
from differ.doxygen.loader import FileLoader, ProgressCallback, ReadCache, ReadCounts
from differ.doxygen.locate import OutputParts, locate, names_one_output
from differ.doxygen.readers.base import OpenOutput
from differ.doxygen.refusals import with_true_cause
from differ.doxygen.search_path import without_unsure_links
from differ.errors import NoIncludeDataError, SourceError
from differ.model.carriers import Carrier, PlacedBox
from differ.model.graph import File, Graph
from differ.paths import is_c_family
from differ.tree.base import Tree

if TYPE_CHECKING:
    from differ.doxygen.contents import Contents


class OutputReading(NamedTuple):
    """The graph of an output, and what else was learned while it was read."""

    graph: Graph
    output: OutputParts
    counts: ReadCounts
    stamps: dict[str, Hashable | None]  # of every file that the graph depends on
    verdict: Verdict
    boxes: Sequence[PlacedBox]  # of an output that is one map, the root first
    contents: "Contents | None" = None
    maps: MapSet | None = None  # of an output that is loose graphs


def read_output(
    tree: Tree,
    start: str = "",
    *,
    cache: ReadCache | None = None,
    progress: ProgressCallback | None = None,
    allow_empty: bool = False,
    carrier: Carrier | None = None,
    contents_of: Callable[[Graph], Collection[str]] | None = None,
    watch: Watch | None = None,
) -> OutputReading:
    """Reads the output that is in a tree, or in the one file of it that `start` names.

    An index that `start` names is read without a look at any output beside or below it.
    `allow_empty` lets a graph without edges through, for a caller that will call it collapsed.
    `carrier` reads that one alone, to check one carrier against another.
    `contents_of` chooses the files whose code is read too.
    An unfinished build is refused, unless it can be read and the caller gives a `watch`. That
    caller acts on the verdict itself.
    """
    kept = ContentCache()
    loader = FileLoader(tree, cache, progress, kept)
    output = OpenOutput(loader, locate(tree, start), carrier)
    try:
        is_chosen = carrier is not None or names_one_output(start)
        (output, draft), verdict = judge(output, is_chosen, watch)
        if verdict.unfinished and watch is None:
            raise verdict.unfinished
        graph = _finished_graph(draft)
        contents = None
        if contents_of:
            from differ.doxygen.contents import read_contents

            contents = read_contents(output, draft, contents_of(graph))
        output.loader.finish()
        loader.forget_unused()
        _require_includes(graph, tree.describe(start), allow_empty or bool(output.parts.drawings))
    except SourceError as error:
        raise with_true_cause(error, output) from error.__cause__
    finally:
        kept.close()
    loader = output.loader
    return OutputReading(
        graph,
        output.parts,
        loader.counts,
        loader.stamps,
        verdict,
        draft.boxes,
        contents,
        draft.maps,
    )


def _require_includes(graph: Graph, place: str, allow_empty: bool) -> None:
    files = graph.files.values()
    has_data = any(file.lines or file.possible or file.nameless_direct for file in files)
    if has_data or (files and allow_empty):
        return
    foreign = next((w.message for w in graph.warnings if notices.foreign_page.matches(w)), None)
    raise NoIncludeDataError(
        f"The Doxygen output in {place} records no #include.",
        foreign
        or "Set GENERATE_XML = YES in the Doxyfile, or else EXTRACT_ALL = YES and "
        "SHOW_INCLUDE_FILES = YES. ENABLE_PREPROCESSING must be YES.",
    )


def _finished_graph(draft: GraphDraft) -> Graph:
    files = {p: without_unsure_links(file) for p, file in _source_files(draft.files).items()}
    provenance = draft.provenance
    if provenance.project == DEFAULT_PROJECT:
        provenance = replace(provenance, project=None)
    return Graph(files, draft.inventory, provenance, tuple(sorted(draft.warnings)))


def _source_files(files: dict[str, File]) -> dict[str, File]:
    """Leaves out documentation and other languages' files, unless C or C++ includes them."""
    others = {path for path in files if not is_c_family(path)}
    if not others:
        return files
    pending = [file for path, file in files.items() if path not in others]
    while pending:
        file = pending.pop()
        for target in others & {*(i.target for i in file.includes + file.possible), *file.reaches}:
            others.remove(target)
            pending.append(files[target])
    return {path: file for path, file in files.items() if path not in others}
