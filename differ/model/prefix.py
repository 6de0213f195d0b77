"""Takes the builder's folder off a graph's paths.

A graph remembers what was taken off. Each use starts again from the paths that Doxygen wrote, so
nothing comes off twice, and a baseline follows a later `strip` as its build would.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from msgspec.structs import replace

from differ.model.globs import FolderGlobs
from differ.model.graph import Graph, PathForm
from differ.model.rename import rename, renamed_paths
from differ.paths import common_folder, folder, is_absolute, project_node, project_path

_BUILDERS_FOLDER = re.compile(r"\d|^/")  # numbered, or absolute
_SOURCE_FOLDER = re.compile(r"(?:include|inc|src|source|lib)s?/", re.I)


def without_prefix(graph: Graph, patterns: Sequence[str]) -> Graph:
    """Returns a lone graph stripped, or else without the common folder of its absolute paths."""
    graph = path_readings(graph, patterns)[0]
    if graph.path_form is PathForm.STRIPPED:
        return graph
    return without_guessed_folder(graph, absolute_folder(whole_paths(graph)))


def path_readings(graph: Graph, patterns: Sequence[str]) -> list[Graph]:
    """Returns what the paths can be under the `strip` patterns, the likelier reading first.

    Only graph JSON can have two readings. Beside another graph, the one that agrees is right.
    """
    written = _as_written(graph)
    if graph.provenance.is_plain:
        return [written]  # its paths start in the project
    stripped = strip(written, patterns)
    if stripped is written:
        # The setting that stripped a baseline may have gone, together with the need for it.
        return [graph, written] if graph.path_form is PathForm.STRIPPED else [written]
    if graph.path_form is PathForm.UNSTATED:
        return _unstated_readings(graph, stripped, patterns)
    return [stripped]


def strip(graph: Graph, patterns: Sequence[str]) -> Graph:
    """Takes off each path the leading folders that the first fitting pattern matches."""
    if not patterns:
        return graph
    leading = cache(FolderGlobs(patterns).leading)
    return _take_off(graph, lambda path: leading(folder(path)), PathForm.STRIPPED)


def without_guessed_folder(graph: Graph, prefix: str) -> Graph:
    if not prefix:
        return graph
    return _take_off(graph, lambda p: prefix if p.startswith(prefix) else "", PathForm.GUESSED)


def usual_prefix(graph: Graph) -> str:
    """Returns the folder that was taken off the most paths."""
    uses = Counter(file.prefix for file in graph.files.values())
    return max(sorted(uses), key=uses.__getitem__, default="")


def whole_paths(graph: Graph) -> list[str]:
    return [path for path, file in graph.files.items() if not file.ending]


def absolute_folder(paths: Iterable[str]) -> str:
    """Returns the deepest folder that holds all the absolute paths, unless that is the root."""
    common = common_folder(filter(is_absolute, paths))
    return "" if common == "/" else common


def _take_off(graph: Graph, prefix_of: Callable[[str], str], form: PathForm) -> Graph:
    shorter = rename(graph, {p: project_node(p.removeprefix(prefix_of(p))) for p in graph.files})
    if shorter is graph:
        return graph
    files = dict(shorter.files)
    for before, after in renamed_paths(graph, shorter).items():
        if before != after:
            files[after] = replace(files[after], prefix=files[after].prefix + prefix_of(before))
    return replace(shorter, files=files, path_form=form)


def _as_written(graph: Graph) -> Graph:
    if graph.path_form in (PathForm.WRITTEN, PathForm.UNSTATED):
        return graph
    shortened = (file for file in graph.files.values() if file.prefix)
    longer = rename(graph, {file.path: file.prefix + project_path(file.path) for file in shortened})
    files = {path: replace(file, prefix="") for path, file in longer.files.items()}
    return replace(longer, files=files, path_form=PathForm.WRITTEN)


def _unstated_readings(graph: Graph, stripped: Graph, patterns: Sequence[str]) -> list[Graph]:
    """Weighs whether graph JSON that does not say so has been stripped already.

    A pattern that names a folder fits only before. One such as `*/` fits afterwards too, and is
    written for a folder that changes with each release or build.
    """
    if all(pattern.strip("*/") for pattern in patterns):
        return [stripped, graph]
    prefixes = {file.prefix for file in stripped.files.values()} - {""}
    if len(prefixes) == 1 and _BUILDERS_FOLDER.search(min(prefixes)):
        return [stripped, graph]
    return [graph] if any(map(_SOURCE_FOLDER.match, prefixes)) else [graph, stripped]
