"""Comparing two graphs."""

from collections.abc import Sequence

from differ.analysis.components import Components
from differ.analysis.diff import Diff, diff_of
from differ.analysis.impact import Impact
from differ.analysis.notes import Notes
from differ.analysis.platforms import Platforms
from differ.compare.comparison import compare
from differ.config.settings import Config
from differ.doxygen.loader import ProgressCallback
from differ.model.graph import Graph
from differ.sources.files import require_names
from differ.sources.load import Source, load_pair


def diff(
    old: Graph | Source = "@latest~1",
    new: Graph | Source | None = "@latest",
    config: Config | None = None,
    *,
    raw: bool = False,
    paths: Sequence[str] = (),
    accept_scope: bool = False,
    progress: ProgressCallback | None = None,
    names: bool | None = False,
) -> Diff:
    """Returns the changes from one graph or SOURCE to another.

    `names` reads those too: with None, only where both sides have them.
    """
    config = config or Config()
    configurations = config.read_configurations()
    old, new = (side.graph for side in load_pair(old, new, config, progress, names))
    source = config.source
    comparison = compare(
        old, new, strip=source.strip, ignore=source.ignore, accept_scope=accept_scope
    )
    return diff_of(comparison, raw=raw, paths=paths, configurations=configurations)


def notes(
    changes: Diff,
    config: Config | None = None,
    public: Sequence[str] = (),
    *,
    names: bool | None = None,
    progress: ProgressCallback | None = None,
) -> Notes:
    """Returns what a diff means for those who include the public headers.

    If the diff was made with names, it says which of those they stop providing. `names=False`
    leaves that out, and `names=True` insists on it.
    """
    settings = config or Config()
    public = public or settings.source.public
    result = Notes(changes, public, platforms(changes, config), settings.interface.conventions)
    if names or (names is None and changes.old.names and changes.new.names):
        from differ.breaks.provided import lost_names

        for graph in (changes.old, changes.new):
            require_names(graph, "differ.diff(OLD, NEW, names=True)")
        result.names = lost_names(result, result.platforms.declared, progress)
    return result


def platforms(changes: Diff, config: Config | None) -> Platforms:
    """Returns the diff's comparison in the configurations of `config`, or else in its own."""
    declared = config.read_configurations() if config else []
    if not declared or declared == list(changes.platforms.declared):
        return changes.platforms
    return Platforms(changes.comparison, declared)


def impact(changes: Diff, config: Config | None = None) -> Impact:
    """Returns which of a diff's edges are still reached, what they cost, and whom they couple."""
    config = config or Config()
    return Impact(changes, notes(changes, config), Components(config.components))
