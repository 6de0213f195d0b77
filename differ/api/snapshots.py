"""Storing snapshots."""

from collections.abc import Callable

from differ.api.recording import Submission, record
from differ.config.places import GIT, PLAIN, PlainSources, plain_sources
from differ.config.settings import Config
from differ.doxygen.loader import ProgressCallback, ReadCounts
from differ.errors import StoreError
from differ.sources.files import ReadOptions
from differ.sources.load import Source, read_source
from differ.store.snapshot import StoredSnapshots, check_name
from differ.store.store import Store


def open_store(config: Config | None = None) -> Store:
    """Returns the configured store. `Store(folder)` opens any other."""
    return Store((config or Config()).store.path)


def snapshot(
    source: Source | None = None,
    name: str | None = None,
    config: Config | None = None,
    *,
    replace: bool = False,
    accept_scope: bool = False,
    progress: ProgressCallback | None = None,
    on_counts: Callable[[ReadCounts], None] | None = None,
    names: bool = False,
) -> StoredSnapshots:
    """Stores a source's graph. With `git:A..B:PATH` or `src:git:A..B`, that of each commit which
    changed it.

    With `names`, it also stores the names that the files declare, which `breaks` needs.
    """
    config = config or Config()
    store = open_store(config)
    if commits := _range_in(source):
        if name is not None:
            raise StoreError(
                "A range gives many snapshots, named by tag or commit.", "Leave out --name."
            )
        from differ.api.commits import store_commits

        return store_commits(
            commits, store, config, ReadOptions(accept_scope, names=names), progress
        )
    if name is not None:
        check_name(name)
    graph = read_source(
        source,
        config,
        allow_empty=accept_scope,
        progress=progress,
        on_counts=on_counts,
        names=names,
    )
    submission = Submission(graph, name, replace, accept_scope)
    recorded = record(submission, store, config)
    assert recorded is not None
    collapse = [recorded.collapse] if recorded.collapse else []
    return StoredSnapshots([recorded.snapshot], graph, [*collapse, *graph.warnings])


def _range_in(source: Source | None) -> str | PlainSources | None:
    """Returns the source, if it is a range of commits."""
    if not isinstance(source, str) or not source.startswith((GIT, PLAIN + GIT)):
        return None
    from differ.tree.git import is_range

    if source.startswith(GIT):
        return source if is_range(source) else None
    place = plain_sources(source)
    return place if is_range(str(place.layers[0])) else None
