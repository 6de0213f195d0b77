"""From a SOURCE, as commands and the API take it, to a graph."""

import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from differ.config.settings import Config
from differ.errors import SourceError
from differ.model.boxes import PlacedBox
from differ.model.carriers import Carrier
from differ.model.graph import Graph
from differ.store.store import Store, UnknownSnapshotError
from differ.tree.base import Tree
from differ.tree.open import names_files, open_tree

if TYPE_CHECKING:
    from differ.doxygen.visit import Counts, ReadCache

Source = str | os.PathLike[str]
Progress = Callable[[str, int, int], None]


def configured_source(config: Config) -> Path:
    """What an omitted SOURCE stands for."""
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
    progress: Progress | None = None,
    cache: "ReadCache | None" = None,
    on_counts: "Callable[[Counts], None] | None" = None,
) -> Graph:
    """Reads Doxygen output, an archive, `git:REV:PATH`, graph JSON or a stored snapshot.

    Paths are as Doxygen wrote them. Output without any edge is refused, unless `allow_empty`.
    """
    config = config or Config()
    place = _place(source, config)
    if _is_stored(place):
        return _stored(str(place), Store(config.store.path))
    with open_tree(place) as (tree, start):
        if _is_graph_json(tree, start):
            from differ.store.graph_json import decode_graph

            graph = decode_graph(tree.read(start), tree.describe(start))
        else:
            from differ.doxygen.output import read_output

            reading = read_output(
                tree,
                start,
                cache=cache,
                progress=progress,
                allow_empty=allow_empty,
                carrier=carrier,
            )
            graph = reading.graph
            if on_counts:
                on_counts(reading.counts)
    return replace(graph, name=os.fspath(place))


def source_lines(
    source: Source | None, config: Config, paths: Collection[str]
) -> dict[str, dict[str, int]]:
    """For those of the files whose listing the source has, the line of each spelling."""
    place = _place(source, config)
    if _is_stored(place) or not paths:
        return {}
    with open_tree(place) as (tree, start):
        if _is_graph_json(tree, start):
            return {}
        from differ.doxygen.lines import include_lines

        try:
            return include_lines(tree, start, paths)
        except SourceError:
            return {}  # a line is a courtesy, and never a reason to fail


def map_boxes(source: str) -> list[PlacedBox]:
    """The boxes of a SOURCE that is one map, the root first. Nothing for any other."""
    if _is_stored(source) or not (os.path.isfile(source) or os.path.isdir(source)):
        return []
    from differ.doxygen.drawn.loose import placed_boxes
    from differ.doxygen.locate import locate
    from differ.doxygen.visit import Visit

    with open_tree(source) as (tree, start):
        drawings = () if _is_graph_json(tree, start) else locate(tree, start).drawings
        return placed_boxes(Visit(tree), drawings[0]) if len(drawings) == 1 else []


def _place(source: Source | None, config: Config) -> str | Path:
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


def _is_stored(place: str | Path) -> bool:
    return (isinstance(place, str) and place.startswith("@")) or not names_files(place)


def _stored(name: str, store: Store) -> Graph:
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
    return tree.ends(start, 64, 1).head.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{")
