"""Stores each commit of a range that changed the graph."""

import gc
from collections.abc import Callable, Iterator, Sequence

from differ import notices
from differ.api.recording import Submission, record_commits
from differ.config.places import PlainSources
from differ.config.settings import Config
from differ.doxygen.loader import ProgressCallback, ReadCache
from differ.errors import SourceError, StoreError
from differ.model.graph import Graph, same_content
from differ.notices import Notice
from differ.sources.files import ReadOptions
from differ.sources.load import read_source
from differ.store.snapshot import StoredSnapshots, is_valid_name
from differ.store.store import Store, encode_memo
from differ.tree.git import Commit, commits

_FOLLOWS = "follows"  # a memo of a snapshot: the commits between that one and it changed nothing


def store_commits(
    source: str | PlainSources,
    store: Store,
    config: Config,
    options: ReadOptions,
    progress: ProgressCallback | None,
) -> StoredSnapshots:
    """Goes on from what an earlier run of the range has stored."""
    is_plain = isinstance(source, PlainSources)
    # Without its parent, what the first commit changed would not show.
    found = commits(source if isinstance(source, str) else str(source.layers[0]), is_plain)
    done = _done_before(found, store)
    if is_plain and done and found[0].source not in done:
        _refuse_older(found, done, _reader(source, config, options))
    changes = _Changes(_reader(source, config, options), done)
    submissions = changes.among(found, options.allow_empty, progress)
    recorded = list(record_commits(submissions, store, config))
    warnings = changes.warnings
    if changes.last is None:
        reason = warnings[-1].message if warnings else "No commit in it touches that path."
        what = "Doxygen output" if isinstance(source, str) else "sources"
        raise SourceError(
            f"{source} holds no readable {what}. {reason}",
            "Check the range, and the path after it.",
        )
    warnings += [each.collapse.about(each.snapshot.name) for each in recorded if each.collapse]
    return StoredSnapshots([each.snapshot for each in recorded], changes.graph, warnings)


class _Changes:
    """`done` has the commits that need no reading, and whether each is stored."""

    def __init__(self, read: Callable[[Commit], Graph], done: dict[str, bool]) -> None:
        self._read = read
        self._done = done
        self.warnings: list[Notice] = []
        self.last: Commit | None = None  # that changed the graph
        self.graph: Graph | None = None

    def among(
        self, found: Sequence[Commit], accept_scope: bool, progress: ProgressCallback | None
    ) -> Iterator[Submission]:
        for number, commit in enumerate(found):
            if progress:
                progress("Reading commits", number, len(found))
            if number % 32 == 31:
                gc.collect()  # commands turn the collector off, and a range can be long
            if commit.lacks_parents:
                self.warnings.append(notices.shallow_clone(_name_of(commit)))
            if commit.source in self._done:
                self.last, self.graph = commit if self._done[commit.source] else self.last, None
            elif graph := self._changed_graph(commit):
                memo = encode_memo(self.last and self.last.source)
                self.last = commit
                yield Submission(
                    graph,
                    _name_of(commit),
                    accept_scope=accept_scope,
                    created=commit.time,
                    is_commit=True,
                    memos={f"snapshot/{{id}}/{_FOLLOWS}": memo},
                )

    def _changed_graph(self, commit: Commit) -> Graph | None:
        try:
            previous = self.graph or (self._read(self.last) if self.last else None)
            self.graph = self._read(commit)
        except SourceError as error:
            self.warnings.append(notices.skipped_commit(_name_of(commit), error.message))
            return None
        return None if previous and same_content(previous, self.graph) else self.graph


def _refuse_older(
    found: Sequence[Commit], done: dict[str, bool], read: Callable[[Commit], Graph]
) -> None:
    """Raises if a commit would be stored after a later one, which would turn history around."""
    stored = next(commit for commit in found if commit.source in done)
    for commit in found[: found.index(stored)]:
        try:
            read(commit)
        except SourceError:
            continue  # so the earlier run passed over it too
        raise StoreError(
            f"{_name_of(commit)} is older than {_name_of(stored)}, which is stored already.",
            "Store the longer range in a new store, with another store.path.",
        )


def _name_of(commit: Commit) -> str:
    return next(filter(is_valid_name, commit.names))


def _reader(
    source: str | PlainSources, config: Config, options: ReadOptions
) -> Callable[[Commit], Graph]:
    if isinstance(source, str):
        cache, allow_empty, names = ReadCache(), options.allow_empty, options.names
        return lambda commit: read_source(
            commit.source, config, allow_empty=allow_empty, cache=cache, names=names
        )
    from differ.sources.plain import PlainReader

    reader = PlainReader(config)
    return lambda commit: reader.read(PlainSources((commit.source, *source.layers[1:])), options)


def _done_before(found: Sequence[Commit], store: Store) -> dict[str, bool]:
    ids = {snapshot.name: snapshot.id for snapshot in store.ledger().snapshots}
    memos = store.memos("snapshot/")
    positions = {encode_memo(commit.source): n for n, commit in enumerate(found)}
    done: dict[str, bool] = {}
    for number, commit in enumerate(found):
        if snapshot := ids.get(_name_of(commit)):
            start = positions.get(memos.get(f"{snapshot}/{_FOLLOWS}", b""), number)
            for each in found[start + 1 : number]:
                done.setdefault(each.source, False)
            done[commit.source] = True
    return done
