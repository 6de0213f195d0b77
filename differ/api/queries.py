"""Reading the one graph that a command describes or asks."""

from msgspec.structs import replace

from differ.config.settings import Config
from differ.doxygen.progress import ProgressCallback
from differ.errors import SourceError
from differ.model.graph import File, Graph
from differ.model.prefix import without_prefix
from differ.sources import Source, open_source
from differ.store.store import Store


def show(
    source: Source | None = None,
    config: Config | None = None,
    *,
    lines: bool = False,
    progress: ProgressCallback | None = None,
) -> Graph:
    """Returns a source's graph without the builder's folder, and with line numbers if asked."""
    config = config or Config()
    with open_source(source, config, progress=progress) as opened:
        graph = without_prefix(opened.graph, config.source.strip)
        if not lines:
            return graph
        found = opened.include_lines(graph.files.keys())

    def numbered(file: File) -> File:
        own = found.get(file.path, {})
        includes = (replace(i, line=own.get(i.spelling or "", i.line)) for i in file.includes)
        return replace(file, includes=tuple(includes))

    return replace(graph, files={path: numbered(file) for path, file in graph.files.items()})


def default_source(config: Config) -> str | None:
    """Returns the configured output if it is there, and otherwise the latest snapshot."""
    if config.source.path is not None and config.source.path.exists():
        return None
    if not Store(config.store.path).snapshots():
        raise SourceError(
            "There is no graph to ask.", "Name a source with --in, or store a snapshot."
        )
    return "@latest"
