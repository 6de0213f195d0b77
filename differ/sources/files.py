"""Reads the graph in a tree of files: Doxygen output, or graph JSON."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from differ.doxygen.loader import ProgressCallback, ReadCache, ReadCounts
from differ.encoding import decode
from differ.errors import NoNamesError
from differ.model.carriers import Carrier, PlacedBox
from differ.model.graph import Graph
from differ.model.original import Original
from differ.paths import is_header
from differ.tree.base import Tree

if TYPE_CHECKING:
    from differ.doxygen.contents import Contents
    from differ.doxygen.draft import MapSet


class LoadedSource(NamedTuple):
    graph: Graph
    boxes: Sequence[PlacedBox] = ()  # of a source that is one map, the root first
    html_folder: str | None = None  # in its tree
    maps: "MapSet | None" = None
    texts: Mapping[str, str] = {}  # of its files, if they were asked for
    originals: Mapping[str, Original] = {}  # likewise, if they are plain sources


class ReadOptions(NamedTuple):
    allow_empty: bool = False
    carrier: Carrier | None = None
    progress: ProgressCallback | None = None
    cache: ReadCache | None = None
    on_counts: Callable[[ReadCounts], None] | None = None
    names: bool = False
    may_lack_names: bool = False  # then they are read only where the source has them
    texts: bool = False

    @property
    def needs_names(self) -> bool:
        return self.names and not self.may_lack_names


def read_tree(tree: Tree, start: str, name: str, options: ReadOptions) -> LoadedSource:
    """Reads what the tree holds, or the one file of it that `start` names."""
    if _is_graph_json(tree, start):
        from differ.store.graph_json import decode_graph

        graph = decode_graph(tree.read(start), tree.describe(start), options.names)
        graph = replace(graph, name=name)
        cure = "differ show SOURCE --names --format json"
        return LoadedSource(require_names(graph, cure) if options.needs_names else graph)
    from differ.doxygen.output import read_output

    reading = read_output(
        tree,
        start,
        cache=options.cache,
        progress=options.progress,
        allow_empty=options.allow_empty,
        carrier=options.carrier,
        contents_of=named_files if options.names else _listed_files if options.texts else None,
    )
    if options.on_counts:
        options.on_counts(reading.counts)
    graph = replace(reading.graph, name=name)
    texts = reading.contents.texts if reading.contents and options.texts else {}
    if reading.contents and options.names:
        graph = _with_extracted_names(graph, reading.contents, options)
    return LoadedSource(graph, reading.boxes, reading.output.html_folder, reading.maps, texts)


def _listed_files(graph: Graph) -> list[str]:
    return [path for path, file in graph.files.items() if file.has_listing]


def named_files(graph: Graph) -> list[str]:
    """Returns the files that could give names to a user's code."""
    included = {line.target for file in graph.files.values() for line in file.lines}
    return [path for path in graph.files if is_header(path) or path in included]


def _with_extracted_names(graph: Graph, contents: "Contents", options: ReadOptions) -> Graph:
    from differ.sources.names import release_names

    if not contents.texts and not any(contents.recorded.values()):
        if options.may_lack_names:
            return graph
        raise NoNamesError(
            f"The Doxygen output in {graph.name} has no names: no listing, and no member.",
            "Use all of its HTML or XML, built with VERBATIM_HEADERS = YES or XML_PROGRAMLISTING = "
            "YES, as they are by default.",
        )
    return replace(graph, names=release_names(graph, *contents, options.progress))


def require_names(graph: Graph, cure: str) -> Graph:
    if not graph.names:
        raise NoNamesError(
            f"{graph.name or 'The graph'} was made without the names that its files declare.",
            f"Give the Doxygen output itself, or keep them with `{cure}`.",
        )
    return graph


def _is_graph_json(tree: Tree, start: str) -> bool:
    if not start or start.lower().endswith(".json"):
        return bool(start)
    return decode(tree.ends(start, 256, 1).head, "replace").lstrip().startswith("{")
