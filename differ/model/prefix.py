"""Takes the builder's folder off the paths, by the `strip` setting or by a guess."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from differ.model.globs import FolderGlobs
from differ.model.graph import Graph, Notice
from differ.model.nodes import project_node
from differ.model.paths import basename, common_folder, differing_folders, folder, is_absolute
from differ.model.rename import rename
from differ.wording import some


class Guess(NamedTuple):
    """The leading folders that were dropped without being told to."""

    prefixes: tuple[str, ...]

    @property
    def setting(self) -> str:
        """The line of configuration that says the same."""
        import json

        prefixes = sorted(self.prefixes, key=len, reverse=True)
        one, other = prefixes[0].split("/"), prefixes[-1].split("/")
        if len(prefixes) == 2 and len(one) == len(other) and all(map(is_absolute, prefixes)):
            prefixes = ["/".join(a if a == b else "*" for a, b in zip(one, other, strict=True))]
        return f"strip = {json.dumps(prefixes, ensure_ascii=False)}"

    def notice(self) -> Notice:
        setting = self.setting if len(self.prefixes) <= 8 else "strip = [each such folder]"
        return Notice(
            "prefix",
            f"Took {some(self.prefixes, 3)} for where the docs were built, and no part of the "
            f"paths. To confirm it, add under [source]: {setting}",
        )


class _Prefixes(NamedTuple):
    old: str
    new: str


def strip(graph: Graph, patterns: Sequence[str]) -> Graph:
    """The first pattern that matches the leading folders of a path takes them off."""
    if not patterns:
        return graph
    leading = cache(FolderGlobs(patterns).leading)
    return rename(graph, {p: project_node(p[len(leading(folder(p))) :]) for p in graph.files})


def without_prefix(graph: Graph, patterns: Sequence[str]) -> Graph:
    """One graph as it is shown: stripped, or else without the folder of its absolute paths."""
    stripped = strip(graph, patterns)
    if stripped is not graph:
        return stripped
    return _drop(graph, _absolute_folder(_whole_paths(graph)))


def without_prefixes(
    old: Graph, new: Graph, patterns: Sequence[str]
) -> tuple[Graph, Graph, Guess | None]:
    """Two graphs whose paths agree as far as they can, and the guess that this took."""
    before, after = strip(old, patterns), strip(new, patterns)
    if before is not old and after is not new:
        return before, after, None
    paths = _whole_paths(before), _whole_paths(after)
    roots = _roots(*paths)
    dropped = _Prefixes(*map(_absolute_folder, paths)) if roots else _guess(*paths)
    before, after = _drop(before, dropped.old), _drop(after, dropped.new)
    if roots:
        before, after = _as_endings(before), _as_endings(after)
    prefixes = tuple(dict.fromkeys(roots or filter(None, dropped)))
    return before, after, Guess(prefixes) if prefixes else None


def _roots(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """STRIP_FROM_PATH can take several folders off one side. Then its paths are all endings."""
    if len(set(old).intersection(new)) * 2 > min(len(old), len(new)):
        return []
    votes = _votes(old, new)
    for shorter in (0, 1):
        roots = {
            pair[1 - shorter]: n for pair, n in votes.items() if any(pair) and not pair[shorter]
        }
        is_one_root = max(roots.values(), default=0) > votes.total() * 0.9
        if sum(roots.values()) > max(votes.total() * 0.8, 3) and not is_one_root:
            return sorted(roots)
    return []


def _as_endings(graph: Graph) -> Graph:
    return replace(graph, files={p: replace(file, ending=True) for p, file in graph.files.items()})


def _whole_paths(graph: Graph) -> list[str]:
    return [path for path, file in graph.files.items() if not file.ending]


def _absolute_folder(paths: Sequence[str]) -> str:
    folder = common_folder(filter(is_absolute, paths))
    return "" if folder == "/" else folder


def _drop(graph: Graph, prefix: str) -> Graph:
    if not prefix:
        return graph
    inside = (path for path in graph.files if path.startswith(prefix))
    return rename(graph, {path: project_node(path[len(prefix) :]) for path in inside})


def _guess(old: Sequence[str], new: Sequence[str]) -> _Prefixes:
    agreeing = len(set(old).intersection(new))
    if agreeing * 2 <= min(len(old), len(new)):
        votes = _votes(old, new)
        for guess, number in votes.most_common(1):
            enough = 1 if any(map(is_absolute, guess)) else 2
            is_clear = number >= enough and number > agreeing and number * 2 > votes.total()
            if is_clear and _leads(guess.old, old) and _leads(guess.new, new):
                return guess
    if agreeing:
        shared = _absolute_folder([*old, *new])
        return _Prefixes(shared, shared)
    return _Prefixes(_absolute_folder(old), _absolute_folder(new))


def _votes(old: Sequence[str], new: Sequence[str]) -> Counter[_Prefixes]:
    """Each name that both sides have once votes for the least that makes its two paths equal."""
    before, after = _by_unique_name(old), _by_unique_name(new)
    votes: Counter[_Prefixes] = Counter()
    for name in sorted(before.keys() & after.keys()):
        votes[_Prefixes(*differing_folders(before[name], after[name]))] += 1
    return votes


def _by_unique_name(paths: Sequence[str]) -> dict[str, str]:
    uses = Counter(map(basename, paths))
    return {basename(path): path for path in paths if uses[basename(path)] == 1}


def _leads(prefix: str, paths: Sequence[str]) -> bool:
    """A relative folder that holds only some of the files was moved, and is no prefix."""
    inside = sum(path.startswith(prefix) for path in paths)
    return inside == len(paths) or (is_absolute(prefix) and inside * 2 > len(paths))
