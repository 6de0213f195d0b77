"""Opens a SOURCE, as commands and the API take it, and reads its graph."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from differ.config.settings import Config
from differ.decoding import decode
from differ.doxygen.progress import ProgressCallback, ReadCounts
from differ.errors import NoNamesError, NoOutputError, SourceError
from differ.model.boxes import PlacedBox
from differ.model.carriers import Carrier
from differ.model.graph import Graph
from differ.model.paths import is_header
from differ.store.store import Store, UnknownSnapshotError
from differ.tree.base import Tree
from differ.tree.open import names_files, open_tree
from differ.wording import some

if TYPE_CHECKING:
    from differ.doxygen.contents.reading import Contents
    from differ.doxygen.loader import ReadCache

Source = str | os.PathLike[str]


class LoadedSource(NamedTuple):
    graph: Graph
    boxes: Sequence[PlacedBox] = ()  # of a source that is one map, the root first


def configured_source(config: Config) -> Path:
    """Returns the path that an omitted SOURCE stands for."""
    if config.source.path is None:
        raise SourceError(
            "No source was given, and no configuration sets source.path.",
            "Name the Doxygen output folder, or run `differ init`.",
        )
    return config.source.path


def read_source(
    source: Source | None = None,
    config: Config | None = None,
    *,
    allow_empty: bool = False,
    carrier: Carrier | None = None,
    progress: ProgressCallback | None = None,
    cache: "ReadCache | None" = None,
    on_counts: Callable[[ReadCounts], None] | None = None,
    names: bool = False,
) -> Graph:
    """Reads Doxygen output, an archive, `git:REV:PATH`, graph JSON or a stored snapshot.

    Paths are as Doxygen wrote them. Output without any edge is refused, unless `allow_empty`.
    With `names`, the graph has the names that its files declare, or the source is refused.
    """
    return load_source(
        source,
        config,
        allow_empty=allow_empty,
        carrier=carrier,
        progress=progress,
        cache=cache,
        on_counts=on_counts,
        names=names,
    ).graph


def load_source(
    source: Graph | Source | None = None,
    config: Config | None = None,
    *,
    allow_empty: bool = False,
    carrier: Carrier | None = None,
    progress: ProgressCallback | None = None,
    cache: "ReadCache | None" = None,
    on_counts: Callable[[ReadCounts], None] | None = None,
    store: Store | None = None,
    names: bool = False,
) -> LoadedSource:
    """Reads a source as `read_source` does. A graph stands for itself."""
    if isinstance(source, Graph):
        return LoadedSource(
            require_names(source, "differ.read_source(SOURCE, names=True)") if names else source
        )
    config = config or Config()
    place = _path_or_name(source, config)
    if _names_snapshot(place):
        graph = _load_snapshot(str(place), store or Store(config.store.path), names)
        cure = f"differ snapshot SOURCE --names --name {graph.name} --replace"
        return LoadedSource(require_names(graph, cure) if names else graph)
    # A path that is not UTF-8 would not go into the database.
    name = os.fspath(place).encode(errors="backslashreplace").decode()
    with open_tree(place) as (tree, start):
        if _is_graph_json(tree, start):
            from differ.store.graph_json import decode_graph

            graph = replace(decode_graph(tree.read(start), tree.describe(start), names), name=name)
            cure = "differ show SOURCE --names --format json"
            return LoadedSource(require_names(graph, cure) if names else graph)
        from differ.doxygen.output import read_output

        reading = read_output(
            tree,
            start,
            cache=cache,
            progress=progress,
            allow_empty=allow_empty,
            carrier=carrier,
            contents_of=_headers if names else None,
        )
    if on_counts:
        on_counts(reading.counts)
    graph = replace(reading.graph, name=name)
    if reading.contents:
        graph = _with_extracted_names(graph, reading.contents, progress)
    return LoadedSource(graph, reading.boxes)


def _headers(graph: Graph) -> list[str]:
    """Returns the files that could give names to a user's code."""
    included = {line.target for file in graph.files.values() for line in file.lines}
    return [path for path in graph.files if is_header(path) or path in included]


def _with_extracted_names(
    graph: Graph, contents: "Contents", progress: ProgressCallback | None
) -> Graph:
    from differ.breaks.extract import release_names

    if not contents.texts and not any(contents.recorded.values()):
        raise NoNamesError(
            f"The Doxygen output in {graph.name} has no names: no listing, and no member.",
            "Use all of its HTML or XML, built with VERBATIM_HEADERS = YES or XML_PROGRAMLISTING = "
            "YES, as they are by default.",
        )
    return replace(graph, names=release_names(graph, *contents, progress))


def require_names(graph: Graph, cure: str) -> Graph:
    if not graph.names:
        raise NoNamesError(
            f"{graph.name or 'The graph'} was made without the names that its files declare.",
            f"Give the Doxygen output itself, or keep them with `{cure}`.",
        )
    return graph


def load_pair(
    old: Graph | Source,
    new: Graph | Source | None,
    config: Config,
    progress: ProgressCallback | None = None,
    names: bool = False,
) -> tuple[LoadedSource, LoadedSource]:
    """Reads the two sides of a comparison."""
    store = Store(config.store.path)  # one for both, since it reuses the files that it read last
    before = load_source(old, config, progress=progress, store=store, names=names)
    had_edges = before.graph.edge_count > 0  # then a side without any is a collapse
    return before, load_source(
        new, config, progress=progress, store=store, allow_empty=had_edges, names=names
    )


def _path_or_name(source: Source | None, config: Config) -> str | Path:
    if source is not None:
        return source if isinstance(source, str) else Path(source)
    folder = configured_source(config)
    if config.source.layout == "releases":
        return _newest_release(folder, config.source.releases)
    return folder


def _newest_release(folder: Path, globs: Sequence[str]) -> Path:
    from differ.store.subfolders import subfolders

    releases, branches = subfolders(folder, globs)
    if newest := next((name for name in reversed(releases) if _has_output(folder / name)), None):
        return folder / newest
    if branches := [name for name in branches if _has_output(folder / name)]:
        raise SourceError(
            f"There is no release in {folder}, only branches: {some(branches, 5)}.",
            "Name the folder to read, or say which are releases with source.releases.",
        )
    return folder


def _has_output(folder: Path) -> bool:
    """Tells whether a folder has any Doxygen output, even one that cannot be read."""
    from differ.doxygen.locate import locate
    from differ.tree.folder import FolderTree

    try:
        locate(FolderTree(folder))
    except SourceError as error:
        return not isinstance(error, NoOutputError)
    return True


def _names_snapshot(place: str | Path) -> bool:
    return (isinstance(place, str) and place.startswith("@")) or not names_files(place)


def _load_snapshot(name: str, store: Store, names: bool) -> Graph:
    try:
        return store.load(name, names=names)
    except UnknownSnapshotError as error:
        if name.startswith(("@", "latest")):
            raise
        raise SourceError(
            f"{name} does not exist as a file or folder. {error.message}",
            "Check the path, or store a snapshot with `differ snapshot SOURCE --name NAME`.",
        ) from None


def _is_graph_json(tree: Tree, start: str) -> bool:
    if not start or start.lower().endswith(".json"):
        return bool(start)
    return decode(tree.ends(start, 256, 1).head, "replace").lstrip().startswith("{")
