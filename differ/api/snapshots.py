"""Storing snapshots."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from differ.config.settings import Config
from differ.doxygen.progress import ProgressCallback
from differ.errors import SourceError, StoreError
from differ.model.graph import Graph, Notice, same_content
from differ.sources import Source, read_source
from differ.store.snapshot import Kind, Stored, check_name
from differ.store.store import Store

if TYPE_CHECKING:
    from differ.doxygen.progress import ReadCounts


def open_store(config: Config | None = None) -> Store:
    """The configured store. `Store(folder)` opens any other."""
    return Store((config or Config()).store.path)


def snapshot(
    source: Source | None = None,
    name: str | None = None,
    config: Config | None = None,
    *,
    replace: bool = False,
    accept_scope: bool = False,
    progress: ProgressCallback | None = None,
    on_counts: "Callable[[ReadCounts], None] | None" = None,
) -> Stored:
    """Stores a source's graph. For `git:A..B:PATH`, that of each commit that changed it."""
    config = config or Config()
    store = open_store(config)
    if isinstance(source, str) and source.startswith("git:"):
        from differ.tree.git import is_range

        if is_range(source):
            if name is not None:
                raise StoreError(
                    "A range gives many snapshots, named by tag or commit.", "Leave out --name."
                )
            return _store_history(source, store, config, progress)
    if name is not None:
        check_name(name)
    graph = read_source(
        source, config, allow_empty=accept_scope, progress=progress, on_counts=on_counts
    )
    collapse = [] if accept_scope else list(_collapse(graph, store, config))
    with store.change() as change:
        stored = change.add(graph, name, replace=replace, collapsed=bool(collapse))
        change.retain(config.store.keep, config.store.keep_days)
    return Stored([stored], graph, [*collapse, *graph.warnings])


def _collapse(graph: Graph, store: Store, config: Config) -> Iterator[Notice]:
    whole = [s for s in store.snapshots() if not s.collapsed and s.kind is not Kind.BASELINE]
    if whole and len(graph.files) < (whole[-1].files or 0) * 0.9:
        from differ.api.compare import diff

        changes = diff(store.load(whole[-1]), graph, config)
        yield from changes.warnings[: changes.collapsed]


def _store_history(
    source: str, store: Store, config: Config, progress: ProgressCallback | None
) -> Stored:
    from differ.doxygen.loader import ReadCache
    from differ.tree.git import commits

    cache, found = ReadCache(), commits(source)
    names = {existing.name for existing in store.snapshots()}
    stored, warnings = [], []
    previous = None
    for done, commit in enumerate(found):
        if progress:
            progress("Reading commits", done, len(found))
        try:
            graph = read_source(commit.source, config, cache=cache)
        except SourceError as error:
            warnings.append(Notice("skipped-commit", f"Skipped {commit.name}: {error.message}"))
            continue
        if commit.name not in names and not (previous and same_content(previous, graph)):
            with store.change() as change:
                stored.append(change.add(graph, commit.name, created=commit.time))
        previous = graph
    if previous is None:
        reason = warnings[-1].message if warnings else "No commit in it touches that path."
        raise SourceError(f"{source} holds no readable Doxygen output. {reason}")
    return Stored(stored, previous, warnings)
