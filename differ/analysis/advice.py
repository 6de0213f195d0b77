"""What a release asks of its users, in the spellings that they know."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import cache, cached_property, partial
from itertools import filterfalse, groupby
from operator import itemgetter
from typing import NamedTuple

from differ.analysis.externals import Origin
from differ.analysis.losses import bringers_among
from differ.analysis.notes import Notes
from differ.analysis.reach import Bits, Reach, marks, reach_of, selected
from differ.analysis.reach_gap import Pairs, pairs_of
from differ.analysis.shifts import Circumstances
from differ.compare.comparison import Comparison
from differ.cpp.conditions import NEVER
from differ.cpp.headers import (
    is_only_cpp,
    is_platform,
    is_standard,
    still_brought_by,
    usually_brought_by,
)
from differ.model.side import SideLabel
from differ.paths import is_external

_MOST_PARTS = 4  # that are advised beside the header that brings them all


class Affected(NamedTuple):
    """A header that some public headers no longer bring, or newly need, in one circumstance."""

    include: str
    headers: list[str]  # as users spell them, or else by path; the one they know best is first
    when: str | None = None  # the condition under which they lose it, or need it
    unless: str | None = None
    configurations: tuple[str, ...] = ()
    is_whole: bool = True  # if not, they still bring it in more places than `unless` says
    is_usually_brought: bool = False  # the platform may bring it through a header that remains


class NewHeader(NamedTuple):
    file: str
    include: str | None
    needs: list[str]  # third-party headers, in any configuration
    always_needs: list[str]


class Advice:
    def __init__(self, notes: Notes) -> None:
        self._notes = notes

    @cached_property
    def interface(self) -> dict[str, str | None]:
        """The new side's public headers, with their spellings where those are known."""
        notes = self._notes
        headers = notes.headers(notes.diff.new)
        listed = headers if notes.public else filter(notes.is_advisable, headers)
        return {path: notes.spelling(path) for path in listed}

    @property
    def lines(self) -> list[Affected]:
        """What users must now include themselves, the most widely lost first."""
        return [row for row in self._lost if self._is_everywhere(row)]

    @cached_property
    def conditional_lines(self) -> list[Affected]:
        """What users must include in only some configurations."""
        elsewhere = self._to_include(pairs_of(self._notes.may_break_conditionally))
        others = [row for row in self._lost if not self._is_everywhere(row)]
        return [*others, *self._lost_rows(elsewhere)]

    @cached_property
    def possible_lines(self) -> list[Affected]:
        """What users may have to include: the input neither proves the loss nor rules it out."""
        pairs: defaultdict[str, tuple[str, ...]] = defaultdict(tuple)
        for path, some in groupby(self._notes.undecided, itemgetter(0)):
            pairs[path] = tuple(t for _, t in some if self._notes.is_mendable(t))
        return self._rows(self._to_include(pairs), partial(self._conditions, "old"))

    @cached_property
    def still_brought(self) -> list[str]:
        """The lost standard headers that libstdc++ and libc++ bring through others anyway."""
        said = {row.include for row in self._lost}
        softened = self._softened(pairs_of(self._notes.may_break))
        paths = filter(self._notes.is_advisable, softened)
        return sorted({target for path in paths for target in softened[path]} - said)

    @cached_property
    def requirements(self) -> list[Affected]:
        """The third-party headers that headers which users already have newly need."""
        pairs = pairs_of(self._notes.new_third_party)
        return self._rows(pairs, partial(self._circumstances, "new"), lambda target: target)

    @cached_property
    def new_headers(self) -> list[NewHeader]:
        notes = self._notes
        comparison = notes.comparison
        known = {notes.spelling(path) for path in comparison.after.lacked} - {None}
        moved = {move.new for move in comparison.moves if notes.is_public(move.old)}
        paths = sorted(filter(notes.is_advisable, comparison.before.lacked - moved))
        paths = notes.without_known([path for path in paths if notes.spelling(path) not in known])
        if not paths:
            return []
        reach = reach_of(comparison.all_lines.after.proven)
        outside = sorted(filter(notes.externals.is_third_party, reach.component))
        ever, always = reach.gather(marks(outside)), self._always.gather(marks(outside))
        return [
            NewHeader(
                p, notes.spelling(p), *(list(selected(outside, n[p])) for n in (ever, always))
            )
            for p in paths
        ]

    @property
    def _always(self) -> Reach:
        return self._notes.platforms.conditions["new"].reach.always

    def _is_everywhere(self, row: Affected) -> bool:
        """Tells whether a line is right for every user, which a platform's own header is not."""
        is_portable = row.include in self._own_lines or (
            self._notes.externals.origin(row.include) is Origin.STANDARD
        )
        return row.when is None or is_portable or bool(row.configurations)

    @cached_property
    def _own_lines(self) -> set[str | None]:
        return set(self.interface.values())

    @cached_property
    def _lost(self) -> list[Affected]:
        return self._lost_rows(self._to_include(pairs_of(self._notes.may_break)))

    def _lost_rows(self, pairs: Pairs) -> list[Affected]:
        usual = self._brought(pairs, usually_brought_by, [self._notes.comparison.all_lines])
        for path, targets in pairs.items():
            if (some := set(filter(self._is_of_the_system, targets))) and self._reaches_c[path]:
                usual[path] = usual.get(path, set()) | some
        return self._rows(pairs, partial(self._circumstances, "old"), usual=usual)

    @cached_property
    def _reaches_c(self) -> Bits:
        """Marks the files that may still reach a header of C or the system, which bring others."""
        reach = reach_of(self._notes.comparison.all_lines.after.proven)
        of_c = (n for n in reach.component if is_platform(n) and not is_only_cpp(n))
        return reach.gather(dict.fromkeys(of_c, 1))

    def _is_of_the_system(self, node: str) -> bool:
        return is_external(node) and self._notes.externals.origin(node) is Origin.PLATFORM

    def _to_include(self, pairs: Pairs) -> Pairs:
        """Leaves out what a header still brings in practice, and the parts of a lost umbrella."""
        softened = self._softened(pairs)
        without_parts = cache(self._without_parts)
        return {
            path: tuple(filterfalse(softened.get(path, set()).__contains__, without_parts(some)))
            for path, some in pairs.items()
            if self._notes.is_advisable(path)
        }

    def _without_parts(self, targets: tuple[str, ...]) -> tuple[str, ...]:
        own = [t for t in sorted(targets) if not is_external(t) and self._notes.advised(t)]
        # That one standard header brings another is nothing for users to rely on.
        if len(own) <= _MOST_PARTS or self._notes.is_standard:
            return targets
        brought = self._always.gather(marks(own))
        parts = 0
        for umbrella in sorted(own, key=lambda target: -brought[target].bit_count()):
            bit = 1 << own.index(umbrella)
            if brought[umbrella].bit_count() > _MOST_PARTS + 1 and not parts & bit:
                parts |= brought[umbrella] & ~bit
        return tuple(sorted(set(targets).difference(selected(own, parts))))

    def _softened(self, lost: Pairs) -> dict[str, set[str]]:
        """Returns, for each header, the lost externals that it still brings in practice."""
        views = [comparison for _, comparison in self._notes.platforms.views]
        return self._brought(lost, still_brought_by, views)

    def _brought(
        self, lost: Pairs, brings: Callable[[str], frozenset[str]], views: list[Comparison]
    ) -> dict[str, set[str]]:
        softened = {path: set(filter(is_standard, some)) for path, some in lost.items()}
        targets = marks(set().union(*softened.values()))
        for comparison in views if targets else ():
            reach = reach_of(comparison.after.proven)
            marked: dict[str, int] = {}
            for target, nodes in bringers_among(reach.component, brings).items():
                for node in nodes:
                    marked[node] = marked.get(node, 0) | targets.get(target, 0)
            if len(views) > 1:  # it may be lost in only one of them
                marked |= {target: marked.get(target, 0) | bit for target, bit in targets.items()}
            brought = reach.gather(marked)
            softened = {
                path: {target for target in some if brought[path] & targets[target]}
                for path, some in softened.items()
                if brought[path]
            }
        return softened

    def _rows(
        self,
        pairs: Pairs,
        circumstances: Callable[[list[str], str], list[Circumstances]],
        spelled: Callable[[str], str | None] | None = None,
        usual: Mapping[str, set[str]] = {},
    ) -> list[Affected]:
        notes = self._notes
        names = {path: notes.spelling(path) or path for path in filter(notes.is_advisable, pairs)}
        uses = Counter(edge.target for edge in notes.diff.new.edges()) if names else Counter()
        by_target: defaultdict[str, list[str]] = defaultdict(list)
        for path in sorted(names, key=lambda p: (p.count("/"), -uses[p], len(p), p)):
            for target in pairs[path]:
                by_target[target].append(path)
        rows: list[Affected] = []
        for target, ranked in sorted(by_target.items()):
            if include := (spelled or notes.advised)(target):
                alike: defaultdict[tuple[Circumstances, bool], list[str]] = defaultdict(list)
                for path, there in zip(ranked, circumstances(ranked, target), strict=True):
                    alike[there, target in usual.get(path, ())].append(names[path])
                rows += (Affected(include, some, *key[0], key[1]) for key, some in alike.items())
        return sorted(rows, key=lambda row: (-len(row.headers), row.include))

    def _circumstances(self, side: SideLabel, paths: list[str], target: str) -> list[Circumstances]:
        """Returns where each header loses or gains a target, which needs that side to have it."""
        notes = self._notes
        shifts = notes.losing if side == "old" else notes.gaining_third_party
        found = [shifts.circumstances(path, target) for path in paths]
        unsaid = [path for path, there in zip(paths, found, strict=True) if there.when is None]
        conditions = dict(zip(unsaid, self._conditions(side, unsaid, target), strict=True))
        return [
            there._replace(when=conditions.get(path, there).when)
            for path, there in zip(paths, found, strict=True)
        ]

    def _conditions(self, side: SideLabel, paths: list[str], target: str) -> list[Circumstances]:
        """Returns where each header reaches a target on that side."""
        platforms = self._notes.platforms
        if not platforms.has_conditions:
            return [Circumstances()] * len(paths)
        conditions = platforms.conditions[side]
        sometimes = conditions.conditional(dict.fromkeys(paths, (target,)))
        whens = (
            conditions.condition(p, target) if (p, target) in sometimes else None for p in paths
        )
        return [Circumstances(None if when == NEVER else when) for when in whens]
