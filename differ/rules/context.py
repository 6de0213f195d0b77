"""The two sides as rules see them, and the one way that a violation is judged to be new."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from differ.analysis.components import Components
from differ.analysis.diff import Diff
from differ.analysis.public import Notes
from differ.model.globs import Globs
from differ.model.nodes import Adjacency
from differ.model.side import is_wildcard
from differ.rules.finding import Status, Violation

Pair = tuple[str, str]


class Breach(NamedTuple):
    """How an edge breaks a rule in one graph."""

    message: str
    chain: tuple[str, ...]


def status_of(pair: Pair, known: set[Pair], perhaps: set[Pair]) -> Status:
    """`known` is what the baseline proves, and `perhaps` what it might have had."""
    return Status.KNOWN if pair in known else Status.UNDECIDED if pair in perhaps else Status.NEW


class Context:
    def __init__(
        self, diff: Diff, public: Sequence[str], components: Mapping[str, Sequence[str]]
    ) -> None:
        self.diff = diff
        self.public = tuple(public)
        self.named_components = components
        self.components = Components(components)
        self.moved = {move.old: move.new for move in diff.moves}
        self.is_waived: Callable[[str, str, str], bool] = lambda rule, source, target: False
        self._notes: dict[tuple[str, ...], Notes] = {}

    def notes(self, sources: Sequence[str]) -> Notes:
        """For a rule's own `from`, or else for the public headers."""
        globs = tuple(sources) or self.public
        if globs not in self._notes:
            self._notes[globs] = Notes(self.diff, globs)
        return self._notes[globs]

    @cached_property
    def old_widest(self) -> Adjacency:
        return self.diff.widest(self.diff.before)

    @cached_property
    def new_widest(self) -> Adjacency:
        return self.diff.widest(self.diff.after)

    def files(self, adjacency: Adjacency, globs: Globs) -> list[str]:
        ignored = self.diff.ignored
        return sorted(path for path in adjacency if path in globs and path not in ignored)

    def carried(self, pairs: Iterable[Pair]) -> set[Pair]:
        """The baseline's edges under the paths that their files have now, and had before."""
        moved, carried = self.moved, set()
        for source, target in pairs:
            carried.add((source, target))
            if source in moved or target in moved:
                now = moved.get(source, source)
                carried.update([(now, target), (now, moved.get(target, target))])
        return carried

    def judge(self, breaches: Callable[[Adjacency], dict[Pair, Breach]]) -> Iterator[Violation]:
        """Runs a rule on what each side proves, and on what each side might have."""
        before, after = self.diff.before.proven, self.diff.after.proven
        known = self.carried(breaches(before))
        perhaps = known if self.old_widest is before else self.carried(breaches(self.old_widest))
        proven = breaches(after)
        for pair, breach in proven.items():
            yield Violation(*pair, status_of(pair, known, perhaps), *breach)
        if self.new_widest is not after:
            for pair, breach in breaches(self.new_widest).items():
                if pair not in proven and pair not in perhaps and not is_wildcard(pair[1]):
                    yield Violation(*pair, Status.UNDECIDED, *breach)
