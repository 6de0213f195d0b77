"""Gives a graph's files other paths."""

from collections import Counter
from collections.abc import Mapping

from msgspec.structs import fields, replace

from differ.cpp.directives import Directive
from differ.model.graph import File, Graph, Include, Nodes, by_target, with_includes

_NODE_FIELDS = [field.name for field in fields(File) if field.type in (Nodes, Nodes | None)]


def rename(graph: Graph, paths: Mapping[str, str]) -> Graph:
    """Renames files, and keeps their order. Those that would share a path keep their own."""
    paths = {old: new for old, new in paths.items() if old != new}
    while paths:
        uses = Counter(paths.get(path, path) for path in graph.files)
        clashing = [old for old, new in paths.items() if uses[new] > 1]
        if not clashing:
            files = (rename_file(file, paths) for file in graph.files.values())
            names = graph.names and {paths.get(p, p): own for p, own in graph.names.items()}
            return replace(graph, files={file.path: file for file in files}, names=names)
        for old in clashing:
            del paths[old]
    return graph


def renamed_paths(original: Graph, renamed: Graph) -> dict[str, str]:
    """Returns the path that each file has after any number of `rename`s."""
    # A comparison may have taken out the untracked ones.
    paths = ([p for p, file in g.files.items() if not file.untracked] for g in (original, renamed))
    return dict(zip(*paths, strict=True))


def rename_file(file: File, paths: Mapping[str, str]) -> File:
    def renamed(includes: tuple[Include, ...]) -> tuple[Include, ...]:
        return by_target(
            replace(i, target=paths[i.target]) if i.target in paths else i for i in includes
        )

    def followed(directive: Directive) -> Directive:
        name, node = directive
        return Directive(name, paths.get(node, node)) if name == "include" else directive

    return replace(
        with_includes(file, renamed),
        path=paths.get(file.path, file.path),
        directives=file.directives and tuple(map(followed, file.directives)),
        **{
            name: tuple(sorted(paths.get(node, node) for node in nodes))
            for name in _NODE_FIELDS
            if (nodes := getattr(file, name))
        },
    )
