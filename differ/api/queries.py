"""Reading the one graph that a command describes or asks."""

from differ.config.settings import Config
from differ.config.web import Address
from differ.doxygen.progress import ProgressCallback
from differ.errors import SourceError
from differ.model.graph import Graph
from differ.model.prefix import without_prefix
from differ.sources.load import Source, read_source
from differ.store.store import Store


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
    from differ.analysis.preprocessing import in_configuration

    return in_configuration(graph, chosen)


def default_source(config: Config) -> str | None:
    """Returns the configured output if it is there, and otherwise the latest snapshot."""
    place = config.source.path
    if isinstance(place, Address) or (place is not None and place.exists()):
        return None
    if not Store(config.store.path).snapshots():
        raise SourceError(
            "There is no graph to ask.", "Name a source with --in, or store a snapshot."
        )
    return "@latest"
