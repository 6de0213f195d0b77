"""Opens a SOURCE, as commands and the API take it, and reads its graph."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from differ.config.places import COMPILER, PLAIN, Place, PlainSources, plain_sources
from differ.config.settings import Config
from differ.config.web import Address, is_address
from differ.doxygen.loader import ProgressCallback, ReadCache, ReadCounts
from differ.errors import SourceError
from differ.model.carriers import Carrier
from differ.model.graph import Graph
from differ.sources.files import LoadedSource, ReadOptions, read_tree, require_names
from differ.store.snapshot import LATEST
from differ.store.store import Store, UnknownSnapshotError
from differ.tree.open import names_files, open_tree

Source = str | os.PathLike[str] | Address | PlainSources


def configured_source(config: Config) -> Place:
    """Returns the place that an omitted SOURCE stands for."""
    if config.source.path is None:
        raise SourceError(
            "No source was given, and no configuration sets source.path.",
            "Name the Doxygen output folder or src:FOLDER, or run `differ init`.",
        )
    return config.source.path


def read_source(
    source: Source | None = None,
    config: Config | None = None,
    *,
    allow_empty: bool = False,
    carrier: Carrier | None = None,
    progress: ProgressCallback | None = None,
    cache: ReadCache | None = None,
    on_counts: Callable[[ReadCounts], None] | None = None,
    names: bool = False,
) -> Graph:
    """Reads Doxygen output, an archive, an address, `git:REV:PATH`, graph JSON or a snapshot.

    With `src:` before a folder, an archive or a commit, it reads the C and C++ files there, and
    with `compiler:PROGRAM`, the standard library of that GCC or Clang.

    Paths are as Doxygen wrote them. Output without any edge is refused, unless `allow_empty`.
    With `names`, the graph has the names that its files declare, or the source is refused.
    """
    options = ReadOptions(allow_empty, carrier, progress, cache, on_counts, names)
    return _load(source, config or Config(), options).graph


def load_one(
    source: Graph | Source | None, config: Config, progress: ProgressCallback | None, texts: bool
) -> LoadedSource:
    """Reads a source, and with `texts` the code of its files too, as far as it has that."""
    return _load(source, config, ReadOptions(progress=progress, texts=texts))


def _load(
    source: Graph | Source | None, config: Config, options: ReadOptions, store: Store | None = None
) -> LoadedSource:
    """Reads a source as `read_source` does. A graph stands for itself."""
    names = options.needs_names
    if isinstance(source, Graph):
        return LoadedSource(
            require_names(source, "differ.read_source(SOURCE, names=True)") if names else source
        )
    place = _place_or_name(source, config)
    if isinstance(place, str) and place.startswith(COMPILER):
        from differ.plain.compiler import read_library
        from differ.sources.plain import finished

        return LoadedSource(finished(read_library(place.removeprefix(COMPILER)), place, options))
    if isinstance(place, str | Path) and _is_snapshot_name(place):
        graph = _load_snapshot(str(place), store or Store(config.store.path), options.names)
        cure = f"differ snapshot SOURCE --names --name {graph.name} --replace"
        return LoadedSource(require_names(graph, cure) if names else graph)
    if source is None and config.source.layout == "releases":
        from differ.sources.releases import newest_release

        place, doubts = newest_release(configured_source(config), config)
        loaded = _read_place(place, config, options)
        warnings = (*doubts, *loaded.graph.warnings)
        return loaded._replace(graph=replace(loaded.graph, warnings=warnings))
    return _read_place(place, config, options)


def _read_place(place: str | Place, config: Config, options: ReadOptions) -> LoadedSource:
    if isinstance(place, PlainSources):
        from differ.sources.plain import PlainReader

        reader = PlainReader(config)
        if options.texts:
            return reader.read_with_texts(place, options)
        return LoadedSource(reader.read(place, options))
    if isinstance(place, Address):
        from differ.sources.address import read_address

        return read_address(place, config.web, options).loaded
    # A path that is not UTF-8 would not go into the database.
    name = os.fspath(place).encode(errors="backslashreplace").decode()
    with open_tree(place) as (tree, start):
        return read_tree(tree, start, name, options)


def load_pair(
    old: Graph | Source,
    new: Graph | Source | None,
    config: Config,
    progress: ProgressCallback | None = None,
    names: bool | None = False,
) -> tuple[LoadedSource, LoadedSource]:
    """Reads the two sides of a comparison. `names=None` reads those where both have them."""
    store = Store(config.store.path)  # one for both, since it reuses the files that it read last
    options = ReadOptions(progress=progress, names=names is not False, may_lack_names=not names)
    old, new = _aligned(old, new, config)
    before = _load(old, config, options, store)
    had_edges = before.graph.edge_count > 0  # then a side without any is a collapse
    options = options._replace(
        allow_empty=had_edges, names=options.names and bool(before.graph.names)
    )
    return before, _load(new, config, options, store)


def _aligned(
    old: Graph | Source, new: Graph | Source | None, config: Config
) -> tuple[Graph | Source, Graph | Source | None]:
    """Gives a commit of plain sources the folders of the other side, or else of the project."""
    one, other = (s if isinstance(s, Graph) else _place_or_name(s, config) for s in (old, new))
    if not (isinstance(one, PlainSources) and isinstance(other, PlainSources)):
        return old, new
    from differ.sources.plain import at_the_same_folders

    own = config.source.path
    if not (one.folders or other.folders) and isinstance(own, PlainSources) and own.folders:
        return at_the_same_folders(one, own), at_the_same_folders(other, own)
    if other.folders and not one.folders:
        return at_the_same_folders(one, other), new
    return old, at_the_same_folders(other, one) if one.folders and not other.folders else new


def _place_or_name(source: Source | None, config: Config) -> str | Place:
    if isinstance(source, str):
        if source.startswith(PLAIN):
            return plain_sources(source)
        if not is_address(source) and re.match(r"\w\w+://", source) and not names_files(source):
            # The rest is not repeated, since it may hold a password.
            scheme = source.partition(":")[0]
            raise SourceError(f"differ reads no {scheme}:// address.", "Give an http or https one.")
        return Address(source) if is_address(source) else source
    if source is not None:
        return source if isinstance(source, Address | PlainSources) else Path(source)
    return configured_source(config)


def _is_snapshot_name(place: str | Path) -> bool:
    return (isinstance(place, str) and place.startswith("@")) or not names_files(place)


def _load_snapshot(name: str, store: Store, names: bool) -> Graph:
    try:
        return store.load(name, names=names)
    except UnknownSnapshotError as error:
        if name.startswith("@") or LATEST.fullmatch(name):
            raise
        raise SourceError(
            f"{name} does not exist as a file or folder. {error.message}",
            "Check the path, or store a snapshot with `differ snapshot SOURCE --name NAME`. "
            "A commit's sources are src:git:REV.",
        ) from None
