"""What a change to Doxygen's own settings explains, where both sides record them."""

from collections.abc import Collection
from fnmatch import fnmatch

from differ.model.graph import INPUT_SETTINGS, Graph
from differ.paths import bare, basename, folder, is_external

_PREPROCESSING = """PREDEFINED MACRO_EXPANSION EXPAND_ONLY_PREDEF EXPAND_AS_DEFINED SEARCH_INCLUDES
ENABLED_SECTIONS""".split()


def has_other_macros(old: Graph, new: Graph) -> bool:
    """Tells whether Doxygen may have taken other branches of the same `#if` lines."""
    if old.provenance.is_plain != new.provenance.is_plain:
        return True
    before, after = old.provenance.settings, new.provenance.settings
    names = (name for name in _PREPROCESSING if name in before and name in after)
    return any(set(before[name].split()) != set(after[name].split()) for name in names)


def records_input(*graphs: Graph) -> bool:
    """Tells whether it is known which files each graph leaves out. Plain sources leave none."""
    made = (graph.provenance for graph in graphs)
    return all(one.is_plain or one.settings.keys() >= set(INPUT_SETTINGS) for one in made)


def lists_files(graph: Graph) -> bool:
    """Tells whether INPUT names single headers, so that it may leave out their neighbours."""
    entries = set(map(basename, graph.provenance.settings.get("INPUT", "").split()))
    return not entries.isdisjoint(map(basename, graph.files))


def left_out(graph: Graph, other: Graph, paths: Collection[str]) -> set[str]:
    """Returns the other side's files that this side's settings may keep from the docs."""
    own, theirs = graph.provenance.settings, other.provenance.settings
    if not paths or not all(name in own and name in theirs for name in INPUT_SETTINGS):
        return set()
    if all(own[name] == theirs[name] for name in INPUT_SETTINGS):
        return set()
    folders = set(map(folder, graph.files))
    lines = (line.target for file in graph.files.values() for line in file.lines)
    included = {basename(bare(target)) for target in lines if is_external(target)}
    dropped = {basename(e) for e in set(theirs["INPUT"].split()) - set(own["INPUT"].split())}

    def is_left_out(path: str) -> bool:
        whole = other.files[path].prefix + path
        if is_excluded(graph, whole) and not is_excluded(other, whole):
            return True
        is_alone = folder(path) not in folders
        if own["RECURSIVE"] == "NO" and theirs["RECURSIVE"] == "YES" and is_alone:
            return True
        # INPUT also changes when a file or a folder is deleted, but then nothing includes it.
        is_dropped = basename(path) in dropped or (bool(dropped) and is_alone)
        return is_dropped and basename(path) in included

    return set(filter(is_left_out, paths))


def is_excluded(graph: Graph, path: str) -> bool:
    """Tells whether the settings that a graph records keep a file at that path from the docs."""
    settings = graph.provenance.settings
    name, names = basename(path), path.split("/")
    wanted, unwanted = (settings.get(k, "").split() for k in ("FILE_PATTERNS", "EXCLUDE_PATTERNS"))
    return (
        (bool(wanted) and not any(fnmatch(name, pattern) for pattern in wanted))
        or any(fnmatch(f"/{path}", pattern) or fnmatch(name, pattern) for pattern in unwanted)
        or any(basename(entry) in names for entry in settings.get("EXCLUDE", "").split())
    )
