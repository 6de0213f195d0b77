"""Makes the paths of two graphs agree, by the `strip` setting or else by a guess."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from msgspec.structs import replace

from differ import notices
from differ.model.graph import Graph, PathForm
from differ.model.prefix import absolute_folder, path_readings, whole_paths, without_guessed_folder
from differ.model.rename import rename
from differ.notices import Notice
from differ.paths import PathsByEnding, basename, differing_folders, is_absolute, share_ending

_NUMBER = re.compile(r"\d")
_NO_PREFIX = (".", "./")  # as the `strip` setting, this says that paths start in the project


class Guess(NamedTuple):
    """The leading folders that were dropped without being told to."""

    prefixes: tuple[str, ...]

    @property
    def setting(self) -> str:
        """Returns the line of configuration that says the same."""
        prefixes = sorted(self.prefixes, key=len, reverse=True)
        one, other = prefixes[0].split("/"), prefixes[-1].split("/")
        if len(prefixes) == 2 and len(one) == len(other) and all(map(is_absolute, prefixes)):
            prefixes = ["/".join(a if a == b else "*" for a, b in zip(one, other, strict=True))]
        return f"strip = {json.dumps(prefixes, ensure_ascii=False)}"

    @property
    def may_be_own(self) -> bool:
        """Whether the folders may be the project's own, into which its files moved."""
        return not any(map(is_absolute, self.prefixes))

    def notice(self) -> Notice:
        return notices.guessed_prefix(self.prefixes, self.setting, self.may_be_own)


class _Prefixes(NamedTuple):
    old: str
    new: str


def without_prefixes(
    old: Graph, new: Graph, patterns: Sequence[str]
) -> tuple[Graph, Graph, Guess | None]:
    """Returns two graphs whose paths agree as far as they can, and the guess that this took."""
    old, new = max(
        product(path_readings(old, patterns), path_readings(new, patterns)), key=_agreement
    )
    is_settled = any(pattern in _NO_PREFIX for pattern in patterns)
    if is_settled or old.path_form is new.path_form is PathForm.STRIPPED:
        return old, new, None
    if old.provenance.is_plain != new.provenance.is_plain:
        return _like(old, new), _like(new, old), None
    paths = whole_paths(old), whole_paths(new)
    votes: Counter[_Prefixes] = Counter() if _agree_mostly(*paths) else _votes(*paths)
    roots = _several_roots(votes)
    dropped = _Prefixes(*map(absolute_folder, paths)) if roots else _guess(*paths, votes)
    # Sources have no builder's folder, but may lie in one that is named after the release.
    if old.provenance.is_plain and (roots or not all(map(_NUMBER.search, dropped))):
        return old, new, None
    old, new = without_guessed_folder(old, dropped.old), without_guessed_folder(new, dropped.new)
    if roots:
        old, new = _as_endings(old), _as_endings(new)
    prefixes = tuple(dict.fromkeys(roots or filter(None, dropped)))
    return old, new, Guess(prefixes) if prefixes else None


def _like(graph: Graph, other: Graph) -> Graph:
    """Gives docs the paths that their files have among the plain sources on the other side."""
    if graph.provenance.is_plain:
        return graph
    sources = PathsByEnding(other.files)

    def may_be_a_source(path: str) -> bool:
        return any(share_ending(path, each) for each in sources.named(basename(path)))

    paths = whole_paths(graph)
    votes = _votes(paths, list(other.files))
    for (own, theirs), number in votes.most_common(1):
        if (not (own and theirs) or is_absolute(own)) and number * 2 > votes.total():
            inside = (path for path in paths if path.startswith(own) and path not in other.files)
            whole = {path: theirs + path.removeprefix(own) for path in inside}
            # STRIP_FROM_PATH may have several folders.
            sure = {
                p: new for p, new in whole.items() if new in other.files or not may_be_a_source(p)
            }
            graph = rename(graph, sure)
    files = {
        path: replace(file, ending=True)
        for path, file in graph.files.items()
        if path not in other.files and may_be_a_source(path)
    }
    return replace(graph, files=graph.files | files)


def _agreement(graphs: tuple[Graph, Graph]) -> tuple[int, bool]:
    old, new = graphs
    return len(old.files.keys() & new.files.keys()), old.path_form is new.path_form


def _several_roots(votes: Counter[_Prefixes]) -> list[str]:
    """Returns the folders that STRIP_FROM_PATH took off only one side, if there are several."""
    only_in_new = Counter({pair.new: n for pair, n in votes.items() if pair.new and not pair.old})
    only_in_old = Counter({pair.old: n for pair, n in votes.items() if pair.old and not pair.new})
    for roots in (only_in_new, only_in_old):
        is_one_root = max(roots.values(), default=0) > votes.total() * 0.9
        if roots.total() > max(votes.total() * 0.8, 3) and not is_one_root:
            return sorted(roots)
    return []


def _agree_mostly(old: Sequence[str], new: Sequence[str]) -> bool:
    return len(set(old).intersection(new)) * 2 > min(len(old), len(new))


def _as_endings(graph: Graph) -> Graph:
    return replace(graph, files={p: replace(file, ending=True) for p, file in graph.files.items()})


def _guess(old: Sequence[str], new: Sequence[str], votes: Counter[_Prefixes]) -> _Prefixes:
    agreeing = len(set(old).intersection(new))
    # Where no path agrees, most files may have moved as well, and vote for more than the prefix.
    for guess, number in votes.most_common(1 if agreeing else None):
        enough = 1 if any(map(is_absolute, guess)) else 2
        is_most = number * 2 > votes.total() or (not agreeing and all(guess) and number >= 2)
        is_clear = number >= enough and number > agreeing and is_most
        if is_clear and _leads(guess.old, old) and _leads(guess.new, new):
            return guess
    if agreeing:
        shared = absolute_folder([*old, *new])
        return _Prefixes(shared, shared)
    return _Prefixes(absolute_folder(old), absolute_folder(new))


def _votes(old: Sequence[str], new: Sequence[str]) -> Counter[_Prefixes]:
    """Lets each name that both sides have once vote for the least that makes its paths equal."""
    before, after = _by_unique_name(old), _by_unique_name(new)
    names = sorted(before.keys() & after.keys())
    return Counter(_Prefixes(*differing_folders(before[name], after[name])) for name in names)


def _by_unique_name(paths: Sequence[str]) -> dict[str, str]:
    uses = Counter(map(basename, paths))
    return {basename(path): path for path in paths if uses[basename(path)] == 1}


def _leads(prefix: str, paths: Sequence[str]) -> bool:
    """Tells whether a folder is a prefix. A relative one that holds only some files was moved."""
    inside = sum(path.startswith(prefix) for path in paths)
    return inside == len(paths) or (is_absolute(prefix) and inside * 2 > len(paths))
