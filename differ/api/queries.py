"""Reading the one graph that a command describes or asks."""

from msgspec.structs import replace

from differ.config.settings import Config
from differ.errors import SourceError
from differ.model.graph import File, Graph
from differ.model.prefix import without_prefix
from differ.sources import Progress, Source, read_source, source_lines
from differ.store.store import Store


def show(
    source: Source | None = None,
    config: Config | None = None,
    *,
    lines: bool = False,
    progress: Progress | None = None,
) -> Graph:
    """A source's graph with the builder's prefix off; with `lines`, with its line numbers."""
    config = config or Config()
    graph = without_prefix(read_source(source, config, progress=progress), config.source.strip)
    if not lines:
        return graph
    found = source_lines(source, config, graph.files.keys())

    def numbered(file: File) -> File:
        own = found.get(file.path, {})
        includes = (replace(i, line=own.get(i.spelling or "", i.line)) for i in file.includes)
        return replace(file, includes=tuple(includes))

    return replace(graph, files={path: numbered(file) for path, file in graph.files.items()})


def default_source(config: Config) -> str | None:
    """The configured output if it is there, and otherwise the latest snapshot."""
    if config.source.path is not None and config.source.path.exists():
        return None
    if not Store(config.store.path).snapshots():
        raise SourceError(
            "There is no graph to ask.", "Name a source with --in, or store a snapshot."
        )
    return "@latest"
