"""Takes the builder's folder off the paths, by the `strip` setting or by a guess."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from differ.graph.model import Graph, Notice, project_node
from differ.graph.paths import basename, common_folder, is_absolute
from differ.graph.rename import rename

_WILDCARDS = {"**/": "(?:.*?/)?", "*": "[^/]*", "?": "[^/]"}


class Guess(NamedTuple):
    """The leading folders dropped from each side without being told to."""

    old: str
    new: str

    @property
    def setting(self) -> str:
        """The line of configuration that says the same."""
        import json

        prefixes = [prefix for prefix in dict.fromkeys(self) if prefix]
        old, new = self.old.split("/"), self.new.split("/")
        if len(prefixes) == 2 and len(old) == len(new) and is_absolute(self.old):
            prefixes = ["/".join(a if a == b else "*" for a, b in zip(old, new, strict=True))]
        return f"strip = {json.dumps(sorted(prefixes, key=len, reverse=True), ensure_ascii=False)}"

    def notice(self) -> Notice:
        dropped = " and ".join(prefix for prefix in dict.fromkeys(self) if prefix)
        return Notice(
            "prefix",
            f"Dropped {dropped} from the paths, as the folder that the docs were built in. "
            f"To confirm it, add under [source]: {self.setting}",
        )


def strip(graph: Graph, patterns: Sequence[str]) -> Graph:
    """The first pattern that matches the leading folders of a path takes them off."""
    if not patterns:
        return graph
    prefix = re.compile("|".join(map(_as_regex, patterns)))
    matches = ((path, prefix.match(path)) for path in graph.files)
    return rename(graph, {path: project_node(path[m.end() :]) for path, m in matches if m})


def _as_regex(pattern: str) -> str:
    folders = pattern.replace("\\", "/").strip("/") + "/"
    pieces = re.split(r"(\*\*/|\*|\?)", folders)
    # Doxygen's file index drops the slash that starts an absolute path.
    return "/?" + "".join(_WILDCARDS.get(piece) or re.escape(piece) for piece in pieces)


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
    guess = _guess(_whole_paths(before), _whole_paths(after))
    return _drop(before, guess.old), _drop(after, guess.new), guess if any(guess) else None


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


def _guess(old: Sequence[str], new: Sequence[str]) -> Guess:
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
        return Guess(shared, shared)
    return Guess(_absolute_folder(old), _absolute_folder(new))


def _votes(old: Sequence[str], new: Sequence[str]) -> Counter[Guess]:
    """Each name that both sides have once votes for the least that makes its two paths equal."""
    before, after = _by_unique_name(old), _by_unique_name(new)
    votes: Counter[Guess] = Counter()
    for name in sorted(before.keys() & after.keys()):
        one, other = before[name].split("/"), after[name].split("/")
        while one and other and one[-1] == other[-1]:
            one.pop()
            other.pop()
        votes[Guess("".join(f"{f}/" for f in one), "".join(f"{f}/" for f in other))] += 1
    return votes


def _by_unique_name(paths: Sequence[str]) -> dict[str, str]:
    uses = Counter(map(basename, paths))
    return {basename(path): path for path in paths if uses[basename(path)] == 1}


def _leads(prefix: str, paths: Sequence[str]) -> bool:
    """A relative folder that holds only some of the files was moved, and is no prefix."""
    inside = sum(path.startswith(prefix) for path in paths)
    return inside == len(paths) or (is_absolute(prefix) and inside * 2 > len(paths))
