"""Reading the one graph that a command describes or asks, and a file's history."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from differ.analysis.queries import find_node, tidied
from differ.config.settings import Config
from differ.doxygen.loader import ProgressCallback
from differ.errors import QueryError, SourceError, StoreError
from differ.model.graph import Graph, Stage
from differ.model.prefix import without_prefix
from differ.paths import bare, basename, ends_with
from differ.sources.load import Source, read_source
from differ.store.snapshot import Event, History, ReachEvent, Snapshot
from differ.store.store import Store

if TYPE_CHECKING:
    from differ.analysis.history import Thread


def show(
    source: Source | None = None,
    config: Config | None = None,
    *,
    configuration: str | None = None,
    progress: ProgressCallback | None = None,
    names: bool = False,
) -> Graph:
    """Returns a source's graph without the builder's folder, in a configuration if one is named.

    Otherwise its edges are those that Doxygen recorded.
    """
    config = config or Config()
    chosen = None if configuration is None else config.read_configuration(configuration)
    graph = without_prefix(
        read_source(source, config, progress=progress, names=names), config.source.strip
    )
    if chosen is None:
        return graph
    from differ.analysis.presence import in_configuration

    return in_configuration(graph, chosen)


def default_source(config: Config) -> str | None:
    """Returns the configured output if it is there, and otherwise the latest snapshot."""
    place = config.source.path
    if place is not None and (not isinstance(place, Path) or place.exists()):
        return None
    if not Store(config.store.path).snapshots():
        raise SourceError(
            "There is no graph to ask.", "Name a source with --in, or store a snapshot."
        )
    return "@latest"


def history(
    file: str,
    target: str | None = None,
    config: Config | None = None,
    *,
    timeline: str | None = None,
    reach: bool = False,
    progress: ProgressCallback | None = None,
) -> History:
    """Returns the snapshots in which a file gained and lost its includes, or just one of them.

    With `reach`, it is those in which it began or ceased to reach the target by any chain.
    """
    from differ.analysis.history import Follower

    config = config or Config()
    store = Store(config.store.path)
    typed = tidied(file)
    if reach and target is None:
        raise QueryError("--reach needs a TARGET.", f"Run: differ history {file} TARGET --reach")
    points = store.change_points(lambda path: reach or basename(path) == basename(typed), timeline)
    snapshots = list(points)
    if not snapshots:
        raise StoreError(f"The store {store.folder} has no history.", "Run `differ snapshot`.")
    if reach and target is not None:
        return _reach_history(file, target, points, config, progress)
    stages = list(points.values())
    threads = Follower(stages, config.source.strip, typed).threads()
    thread = _meant_thread(typed, threads, store)
    name = thread.names[-1]
    ordered = sorted(thread.events, key=lambda event: (event[0], event[2]))
    events = [Event(snapshots[stage], change, node) for stage, change, node in ordered]
    if target is not None:
        targets = {event.target for event in events}
        if not any(ends_with(bare(node), bare(tidied(target))) for node in targets):
            raise QueryError(
                f"In no snapshot does {name} include {target} directly.",
                f"For a chain, add --reach, or run: differ why {file} {target}",
            )
        target = find_node(target, targets, name)
    return History(name, target, [event for event in events if target in (None, event.target)])


def _reach_history(
    file: str,
    target: str,
    points: dict[Snapshot, Stage],
    config: Config,
    progress: ProgressCallback | None,
) -> History:
    from differ.analysis.reach_history import ReachFollower

    def graphs() -> Iterator[tuple[Graph, bool]]:
        for done, stage in enumerate(points.values()):
            if progress:
                progress("Following snapshots", done, len(points))
            yield without_prefix(stage.whole(), config.source.strip), stage.is_collapsed

    follower, snapshots = ReachFollower(file, target), list(points)
    events = [
        ReachEvent(snapshots[turn.stage], turn.change, turn.chain[-1], turn.edge, turn.chain)
        for turn in follower.turns(graphs())
    ]
    if not events:
        raise QueryError(
            f"No snapshot proves that {follower.file} reaches {follower.target}.",
            "Check both names with `differ why`, or store more commits.",
        )
    return History(follower.file, follower.target, events)


def _meant_thread(typed: str, threads: list["Thread"], store: Store) -> "Thread":
    by_name = {thread.names[-1]: thread for thread in threads}
    by_any_name = {name: thread for thread in threads for name in thread.names} | by_name
    if typed in by_any_name:
        return by_any_name[typed]
    # With no thread, the look-up among all paths fails, and suggests the nearest.
    return by_name[find_node(typed, by_name or store.stored_paths(), "The store")]
