"""Chooses among the `#include` lines of a graph those that are active in one configuration."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from differ.model.graph import File, Graph, Include, by_target

Activity = dict[str, bool | None]  # of a file's lines, by target; None is open
Selection = dict[str, Activity]  # by path; a file that is left out has only active lines


def conditional_files(graph: Graph) -> Iterator[File]:
    """Yields the files in which a configuration can make a difference."""
    for file in graph.files.values():
        if file.unrecorded or (file.has_listing and any(i.when for i in file.includes)):
            yield file


def select(graph: Graph, is_active: Callable[[File, Include], bool | None]) -> Selection:
    files = conditional_files(graph)
    return {f.path: {line.target: is_active(f, line) for line in f.lines} for f in files}


def as_recorded(graph: Graph) -> Selection:
    """Selects Doxygen's own configuration. A line without a condition is in every one."""
    return select(graph, is_recorded)


def every_line(graph: Graph) -> Selection:
    """Selects the lines of all configurations."""
    return select(graph, lambda *_: True)


def is_recorded(file: File, line: Include) -> bool | None:
    if file.possible_include(line.target):
        return None
    return line.when is None or file.include(line.target) is not None


def with_activity(file: File, activity: Activity) -> File:
    """Returns the file with its active lines as `includes`, and the open ones as `possible`."""
    lines = {line.target: line for line in (*file.possible, *file.lines)}
    state: Activity = {line.target: None for line in file.possible}
    state |= {line.target: True for line in file.includes} | activity
    includes = by_target(line for target, line in lines.items() if state.get(target))
    possible = by_target(line for target, line in lines.items() if state.get(target, False) is None)
    if includes == file.includes and possible == file.possible:
        return file
    others = by_target(line for line in file.lines if not state.get(line.target))
    unrecorded = others if file.has_listing else None
    return replace(file, includes=includes, possible=possible, unrecorded=unrecorded)


def with_selection(graph: Graph, selection: Selection) -> Graph:
    """Returns the graph as it is in the selection, or this very graph if that changes nothing."""
    files = {path: with_activity(graph.files[path], one) for path, one in selection.items()}
    if all(file is graph.files[path] for path, file in files.items()):
        return graph
    return replace(graph, files=graph.files | files)
