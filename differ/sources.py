"""Opens a SOURCE, as commands and the API take it, and reads its graph."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from differ.config.settings import Config
from differ.decoding import decode
from differ.doxygen.progress import ProgressCallback, ReadCounts
from differ.errors import SourceError
from differ.model.boxes import PlacedBox
from differ.model.carriers import Carrier
from differ.model.graph import Graph
from differ.store.store import Store, UnknownSnapshotError
from differ.tree.base import Tree
from differ.tree.open import names_files, open_tree

if TYPE_CHECKING:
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
) -> Graph:
    """Reads Doxygen output, an archive, `git:REV:PATH`, graph JSON or a stored snapshot.

    Paths are as Doxygen wrote them. Output without any edge is refused, unless `allow_empty`.
    """
    return load_source(
        source,
        config,
        allow_empty=allow_empty,
        carrier=carrier,
        progress=progress,
        cache=cache,
        on_counts=on_counts,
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
) -> LoadedSource:
    """Reads a source as `read_source` does. A graph stands for itself."""
    if isinstance(source, Graph):
        return LoadedSource(source)
    config = config or Config()
    place = _path_or_name(source, config)
    if _names_snapshot(place):
        return LoadedSource(_load_snapshot(str(place), store or Store(config.store.path)))
    # A path that is not UTF-8 would not go into the database.
    name = os.fspath(place).encode(errors="backslashreplace").decode()
    with open_tree(place) as (tree, start):
        if _is_graph_json(tree, start):
            from differ.store.graph_json import decode_graph

            graph = decode_graph(tree.read(start), tree.describe(start))
            return LoadedSource(replace(graph, name=name))
        from differ.doxygen.output import read_output

        reading = read_output(
            tree, start, cache=cache, progress=progress, allow_empty=allow_empty, carrier=carrier
        )
    if on_counts:
        on_counts(reading.counts)
    return LoadedSource(replace(reading.graph, name=name), reading.boxes)


def load_pair(
    old: Graph | Source,
    new: Graph | Source | None,
    config: Config,
    progress: ProgressCallback | None = None,
) -> tuple[LoadedSource, LoadedSource]:
    """Reads the two sides of a comparison."""
    store = Store(config.store.path)  # one for both, since it reuses the files that it read last
    before = load_source(old, config, progress=progress, store=store)
    had_edges = before.graph.edge_count > 0  # then a side without any is a collapse
    return before, load_source(new, config, progress=progress, store=store, allow_empty=had_edges)


def _path_or_name(source: Source | None, config: Config) -> str | Path:
    if source is None:
        return (
            _newest_release(configured_source(config))
            if config.source.layout == "releases"
            else configured_source(config)
        )
    return source if isinstance(source, str) else Path(source)


def _newest_release(folder: Path) -> Path:
    from differ.store.releases import release_folders

    releases = release_folders(folder)
    return folder / releases[-1] if releases else folder


def _names_snapshot(place: str | Path) -> bool:
    return (isinstance(place, str) and place.startswith("@")) or not names_files(place)


def _load_snapshot(name: str, store: Store) -> Graph:
    try:
        return store.load(name)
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
