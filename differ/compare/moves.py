"""Pairs files that left with files that came. A false move is worse than none, so doubt wins."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cache, cached_property
from itertools import product
from typing import NamedTuple

from differ.compare.changes import Move
from differ.compare.likeness import CodeLikeness, NameLikeness, name_words, squeezed
from differ.model.graph import Coverage, Graph
from differ.model.layout import folders_of
from differ.paths import basename, differing_folders, folder, is_header

CROWD = 2_500  # more candidate pairs than this under one clue, and the clue says nothing
_SOME, _HALF, _MOST = 0.3, 0.5, 0.75  # of two files' neighbours, in common
_CLEAR_LEAD = 0.2  # of the best candidate's score over the next
_SAME_CODE = 0.7  # a resemblance that shows a move by itself
_LIKE_CODE = 0.4  # one that does with any other evidence
_ROUNDS = 4  # each move found is evidence for the files that include it, and those it includes


class Overlap(NamedTuple):
    """How many neighbours two files have in common, and how many they have between them."""

    common: int
    total: int

    @property
    def share(self) -> float:
        return self.common / self.total if self.total else 0.0


class Neighbourhood(NamedTuple):
    """What the graph says of two files that have different names."""

    includers: Overlap
    includes: Overlap
    is_named_alike: bool

    def suggests_move(self, is_forwarder: bool) -> bool:
        """Tells whether there is as much in common as any move needs, unless its code shows it.

        More in common never turns this false. So it also says, of the best that open edges
        allow, whether a move is possible.
        """
        includers, includes, is_named_alike = self
        if is_forwarder:
            return is_named_alike or includers.common > 0 or includes.share >= _MOST
        if is_named_alike:
            return includers.share >= _HALF or includes.share >= _MOST
        has_several = includers.common > 1 or includes.common > 1
        keeps_includes = includes.share >= _HALF or not includes.total
        return has_several and includers.share >= _MOST and keeps_includes


class _Unpaired(NamedTuple):
    name: str


_Neighbour = str | _Unpaired


class _Neighbours(NamedTuple):
    includers: set[_Neighbour]
    includes: set[_Neighbour]


def find_moves(old: Graph, new: Graph, left: Collection[str], came: Collection[str]) -> list[Move]:
    if not came:
        return []
    evidence = _Evidence(old, new, set(left), set(came))
    for _ in range(_ROUNDS):
        scores = {pair: s for pair in evidence.candidates() if (s := evidence.score(*pair))}
        found = list(_clear_winners(scores))
        if not found:
            break
        evidence.accept(found)
    return sorted(Move(a, b, a in new.files) for a, b in evidence.moved.items())


def _clear_winners(scores: dict[tuple[str, str], float]) -> Iterator[tuple[str, str]]:
    scores_of: dict[str, list[float]] = {}
    for pair, score in scores.items():
        for path in pair:
            scores_of.setdefault(path, []).append(score)
    for ranking in scores_of.values():
        ranking.sort(reverse=True)
    for pair, score in scores.items():
        rankings = [scores_of[path] for path in pair]
        if all(r[0] == score and (len(r) == 1 or r[1] <= score - _CLEAR_LEAD) for r in rankings):
            yield pair


def _overlap(one: set[_Neighbour], other: set[_Neighbour]) -> Overlap:
    common = len(one & other)
    return Overlap(common, len(one) + len(other) - common)


class _Evidence:
    """What speaks for each pair of files. It grows with each move that is accepted."""

    def __init__(self, old: Graph, new: Graph, left: set[str], came: set[str]) -> None:
        self.old, self.new = old, new
        self.left, self.came = left, came  # those that are not paired yet
        self.names = NameLikeness(old, new)
        self.code = CodeLikeness(old, new)
        self.moved: dict[str, str] = {}
        self.folder_moves: Counter[tuple[str, str]] = Counter()
        self.forwarded = dict(self._forwarders())
        self._neighbours = cache(self._find_neighbours)  # a hub is in many candidate pairs

    def _forwarders(self) -> Iterator[tuple[str, str]]:
        for path, file in self.new.files.items():
            only = file.includes[0].target if len(file.includes) == 1 else None
            is_certain = not (file.coverage is Coverage.UNKNOWN or file.possible or file.unrecorded)
            has_nameless = file.nameless_includes and file.nameless_includes[0]
            is_old_header = path in self.old.files and is_header(path)
            if (
                only in self.came
                and is_certain
                and not (has_nameless or file.unbounded)
                and is_old_header
                and not self.code.keeps_its_code(path)
            ):
                yield path, only

    def accept(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._neighbours.cache_clear()
        for before, after in pairs:
            self.moved[before] = after
            self.left.discard(before)
            self.forwarded.pop(before, None)
            self.came.discard(after)
            if basename(before) == basename(after):
                self.folder_moves[differing_folders(before, after)] += 1

    def candidates(self) -> set[tuple[str, str]]:
        """Returns the pairs that have a name, a word, a line or an includer in common."""
        pairs = {pair for pair in self.forwarded.items() if pair[1] in self.came}
        if not self.left:
            return pairs
        clues: dict[tuple[str, _Neighbour], tuple[list[str], list[str]]] = {}
        for path in self.left:
            for clue in self._clues(path, is_new=False):
                if clue not in clues:
                    clues[clue] = [], []
                clues[clue][0].append(path)
        for path in self.came:
            for clue in filter(clues.__contains__, self._clues(path, is_new=True)):
                clues[clue][1].append(path)
        for left, came in clues.values():
            if 0 < len(left) * len(came) <= CROWD:
                pairs.update(product(left, came))
        return pairs

    def _clues(self, path: str, is_new: bool) -> Iterator[tuple[str, _Neighbour]]:
        yield "name", basename(path)
        for name in folders_of(path):
            yield "folder", f"{name}/{basename(path)}"
        for name in squeezed(path):
            yield "style", name
        for line in self.code.rare_lines((self.new if is_new else self.old).files[path].sketch):
            yield "line", line
        for word in name_words(path):
            yield "word", word
        for includer in self._neighbours(path, is_new).includers:
            yield "includer", includer

    def score(self, before: str, after: str) -> float:
        """Returns how likely the move is, or zero unless two kinds of evidence agree."""
        if is_header(before) != is_header(after):
            return 0.0
        old, new = self._neighbours(before, False), self._neighbours(after, True)
        around = Neighbourhood(
            _overlap(old.includers, new.includers),
            _overlap(old.includes, new.includes),
            self.names.are_alike(before, after),
        )
        switched, shared = around.includers.share, around.includes.share
        code = self.code.resemblance(before, after, around.is_named_alike)
        if basename(before) == basename(after):
            with_folder = self.folder_moves[differing_folders(before, after)] >= 2
            is_alike = shared >= (_MOST if self.names.is_common(before) else _HALF)
            if (
                before in self.forwarded
                or with_folder
                or switched >= _SOME
                or is_alike
                or code >= _LIKE_CODE
                or self._is_unchanged(before, after, old.includes == new.includes)
            ):
                folders = with_folder + self._same_folder_names(before, after)
                return 2 + switched + shared + folders + 2 * code
            return 0.0
        namesake = folder(after) + basename(before)
        if namesake in self.new.files and namesake not in self.old.files:
            return 0.0  # it was split, and its users want the part that keeps its name
        is_forwarder = before in self.forwarded
        is_move = (
            code >= _SAME_CODE
            or (code >= _LIKE_CODE and switched >= _HALF and not is_forwarder)
            or (around.suggests_move(is_forwarder) and self._is_beyond_doubt(before, after, around))
        )
        likeness = self.names.likeness(before, after)
        return 2 * (likeness + code) + switched + shared if is_move else 0.0

    def _is_beyond_doubt(self, before: str, after: str, around: Neighbourhood) -> bool:
        """Tells a move that the graph suggests from a file that only took another's place."""
        includers, includes, is_named_alike = around
        own = self._neighbours(before, False).includes
        followers = includers.common
        has_same_includes = includes.common == includes.total
        if before in self.forwarded:
            is_telling = is_named_alike or followers > 0 or len(own) > 1
            return is_telling and (includes.share >= _HALF or not own)
        if followers < 2 and self.code.are_unrelated(before, after):
            return False
        if is_named_alike:
            is_followed = includers.share >= _HALF or not includers.total
            return is_followed and (includes.share >= _SOME or followers > 1 or has_same_includes)
        if followers >= 3 or not has_same_includes:
            return followers >= 3
        # One umbrella header that swaps a member for a similar one shows no move.
        return bool(own) if followers == 2 else self._include_sets[frozenset(own)] <= 1

    def _is_unchanged(self, before: str, after: str, has_same_includes: bool) -> bool:
        """Tells whether the only two files of one name show no difference, however short."""
        one, other = self.old.files[before], self.new.files[after]
        is_same = has_same_includes and one.sketch == other.sketch
        return (
            is_same and one.has_listing and other.has_listing and not self.names.is_common(before)
        )

    @staticmethod
    def _same_folder_names(before: str, after: str) -> float:
        """Weighs the folders that tell one `api.h` from the others, the nearest most."""
        is_nearest_same = before.split("/")[-2:] == after.split("/")[-2:]
        return (is_nearest_same + len({*folders_of(before)} & {*folders_of(after)})) / 4

    def _find_neighbours(self, path: str, is_new: bool) -> _Neighbours:
        if is_new:
            return _Neighbours(self._new_includers(path), self._includes(self.new, path))
        return _Neighbours(self._old_includers(path), self._includes(self.old, path))

    def _includes(self, graph: Graph, path: str) -> set[_Neighbour]:
        includes = graph.files[path].includes
        return {self._provisional(self.moved.get(i.target, i.target)) for i in includes}

    def _old_includers(self, path: str) -> set[_Neighbour]:
        return self._lasting([self.moved.get(p, p) for p in self._includers[0].get(path, ())])

    def _new_includers(self, path: str) -> set[_Neighbour]:
        return self._lasting(self._includers[1].get(path, ()))

    def _lasting(self, includers: Iterable[str]) -> set[_Neighbour]:
        """Returns the includers that could have switched: those that both sides seem to have."""
        lasting = set()
        for path in includers:
            name = self._provisional(path)
            if name == path or name in self._unpaired_names:
                lasting.add(name)
        return lasting

    def _provisional(self, path: str) -> _Neighbour:
        """Returns what a file goes by. Files that move together have only their names so far."""
        if path not in self.left and path not in self.came:
            return path
        return _Unpaired(basename(self._likely_new_names.get(path, path)))

    @cached_property
    def _likely_new_names(self) -> dict[str, str]:
        """The file that came whose name is clearly the nearest, for those that have no namesake."""
        namesakes = set(map(basename, self.left)) & set(map(basename, self.came))
        by_clue: dict[str, tuple[list[str], list[str]]] = {}
        for side, paths in enumerate((self.left, self.came)):
            for path in (path for path in paths if basename(path) not in namesakes):
                for clue in {*squeezed(path), *name_words(path)}:
                    by_clue.setdefault(clue, ([], []))[side].append(path)
        crowds = (sides for sides in by_clue.values() if len(sides[0]) * len(sides[1]) <= CROWD)
        pairs = {
            (a, b) for sides in crowds for a, b in product(*sides) if is_header(a) == is_header(b)
        }
        alike = {pair: self.names.likeness(*pair) for pair in pairs if self.names.are_alike(*pair)}
        return dict(_clear_winners(alike))

    @cached_property
    def _unpaired_names(self) -> set[_Neighbour]:
        return set(map(self._provisional, self.left)) & set(map(self._provisional, self.came))

    @cached_property
    def _includers(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        return self.old.includers(), self.new.includers()

    @cached_property
    def _include_sets(self) -> Counter[frozenset[_Neighbour]]:
        files = self.old.files.values()
        return Counter(frozenset(include.target for include in file.includes) for file in files)
