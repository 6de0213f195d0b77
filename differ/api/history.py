"""When a file's edges came and went."""

import sqlite3
from bisect import bisect
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from differ.config.settings import Config
from differ.errors import QueryError, StoreError
from differ.model.graph import Coverage, File, Graph
from differ.model.lookup import find_node
from differ.model.nodes import bare, is_external
from differ.model.paths import basename, ends_with, is_absolute
from differ.model.prefix import strip
from differ.store import rows
from differ.store.history import Event, History
from differ.store.seals import TableGroup
from differ.store.snapshot import Snapshot, SnapshotKind
from differ.store.store import Store


class _State(NamedTuple):
    """A file as one snapshot has it."""

    file: File | None
    proven: frozenset[str]
    possible: frozenset[str]


def history(file: str, target: str | None = None, config: Config | None = None) -> History:
    """A snapshot that cannot say whether an edge is there is passed over."""
    config = config or Config()
    store = Store(config.store.path)
    snapshots = [
        snapshot for snapshot in store.snapshots() if snapshot.kind is not SnapshotKind.BASELINE
    ]
    if not snapshots:
        raise StoreError(f"The store {store.folder} has no history.", "Run `differ snapshot`.")
    with store.database.reading(TableGroup.GRAPHS) as connection:
        stored = rows.stored_paths(connection)
        names = _shown_names(
            [p for p in stored if basename(p) == basename(file)] or list(stored),
            file,
            config.source.strip,
        )
        name = find_node(file, set(names.values()), "The store")
        spans = {
            path: rows.file_spans(connection, path, stored[path])
            for path in names
            if names[path] == name
        }
        events = list(_events(snapshots, spans, name, connection))
    if target is not None:
        targets = {event.target for event in events}
        if not any(ends_with(bare(node), bare(target)) for node in targets):
            raise QueryError(
                f"In no snapshot does {name} include {target} directly.",
                f"For a chain, run: differ why {file} {target}",
            )
        target = find_node(target, targets, name)
    return History(name, target, [event for event in events if target in (None, event.target)])


def _shown_names(paths: Sequence[str], typed: str, patterns: Sequence[str]) -> dict[str, str]:
    """Builds in different folders store one file under several absolute paths."""
    names = {}
    for path in paths:
        (name,) = strip(Graph({path: File(path, Coverage.UNKNOWN)}), patterns).files
        is_guessed = is_absolute(name) and ends_with(name, typed)
        names[path] = typed if is_guessed else name
    return names


def _state(spans: dict[str, rows.FileSpans], name: str, snapshot: Snapshot) -> _State:
    for path, own in spans.items():
        for span, file in own.files:
            if span.holds(snapshot.id):
                prefix = path.removesuffix(name)
                proven, possible = (
                    frozenset(s.node.removeprefix(prefix) for s in edges if s.holds(snapshot.id))
                    for edges in (own.proven, own.possible)
                )
                return _State(file, proven, possible)
    return _State(None, frozenset(), frozenset())


def _events(
    snapshots: Sequence[Snapshot],
    spans: dict[str, rows.FileSpans],
    name: str,
    connection: sqlite3.Connection,
) -> Iterator[Event]:
    """Only a snapshot in which some span starts or ends can hold an event."""
    every = [
        s
        for own in spans.values()
        for s in (*(f for f, _ in own.files), *own.proven, *own.possible)
    ]
    borders = sorted({s.first for s in every} | {s.last + 1 for s in every if s.last is not None})
    states: list[tuple[Snapshot, _State]] = []
    era = None
    for snapshot in snapshots:
        if era != (era := (bisect(borders, snapshot.id), snapshot.collapsed)):
            states.append((snapshot, _state(spans, name, snapshot)))
    targets = sorted({target for _, state in states for target in state.proven})
    last: dict[str, bool] = {}
    for snapshot, state in states:
        is_absent = (
            state.file is None
            and not snapshot.collapsed
            and rows.is_closed(connection, snapshot.id)
        )
        for target in targets:
            if target in state.proven:
                if not last.get(target):
                    yield Event(snapshot, "added" if target in last else "present", target)
                last[target] = True
            elif is_absent or (not snapshot.collapsed and _rules_out(state, target)):
                if last.get(target):
                    yield Event(snapshot, "removed", target)
                last[target] = False


def _rules_out(state: _State, target: str) -> bool:
    if state.file is None or state.file.may_include_anything or target in state.possible:
        return False
    return state.file.names_externals or not is_external(target)
