"""The changed files and edges of a diff: in sum, and as a tree by folder and file."""

from collections import Counter
from collections.abc import Iterable

from differ.analysis.costs import Cost
from differ.analysis.impact import Impact
from differ.compare.changes import Move
from differ.paths import Edge, basename, folder
from differ.report.options import ReportOptions
from differ.report.outline import (
    Basename,
    Code,
    Item,
    Node,
    Quiet,
    Section,
    Sign,
    Tally,
    chain,
    first,
    first_few,
)
from differ.report.phrases import condition, departed
from differ.wording import count

_SMALL = 40  # a diff of up to this many changes has nothing folded
_REPEATS = 4  # from this many files on, one change is said once
SignedEdge = tuple[Sign, Edge]
_Kind = tuple[Sign, str, str]  # of a change, with its target and its condition


class ChangeTree:
    def __init__(self, impact: Impact, options: ReportOptions) -> None:
        self.impact = impact
        self.diff = impact.diff
        self.options = options
        files = self.diff.files
        edges = self.diff.edges
        self.came, self.left = set(files.added), set(files.removed)
        self.by_source: dict[str, list[SignedEdge]] = {}
        signed: list[SignedEdge] = [("+", edge) for edge in edges.added]
        signed += [("-", edge) for edge in edges.removed]
        for sign, edge in signed:
            self.by_source.setdefault(edge.source, []).append((sign, edge))
        self.edited = sorted(self.by_source.keys() - self.came - self.left)
        self.is_small = len(signed) + len(self.came) + len(self.left) + len(files.moved) <= _SMALL
        self.is_unfolded = self.is_small or options.everything

    def _tally(self, sources: Iterable[str]) -> Tally:
        signs = Counter(sign for source in sources for sign, _ in self.by_source.get(source, ()))
        return Tally(signs["+"], signs["-"])

    def summary(self) -> Section:
        """Counts each added or removed edge in exactly one row, so that they add up to the lead."""
        files = self.diff.files
        public = sum(map(self.impact.notes.is_public, self.edited))
        rows = [
            (self.left, departed(self.diff), _by_top_folder(files.removed)),
            (self.came, "new", _by_top_folder(files.added)),
            (self.edited, "edited" + f" ({public:,} public)" * bool(self.impact.notes.public), []),
        ]
        items = [
            Item([f"{count(len(paths), 'file')} {what}"], "", below, self._tally(paths))
            for paths, what, below in rows
            if paths and not self.is_small
        ]
        total = self._tally(self.by_source)
        return Section(f"All {count(sum(total), 'changed edge')}", items, tally=total)

    def moves(self) -> Section:
        moves = self.diff.files.moved
        followers = Counter(edge.target for edge in self.diff.following_moves.added)
        groups: dict[tuple[str, str, bool], list[Move]] = {}
        for move in moves:
            is_plain = basename(move.old) == basename(move.new) and not self.is_unfolded
            ends = (folder(move.old), folder(move.new)) if is_plain else move[:2]
            groups.setdefault((*ends, move.forwarder), []).append(move)

        def show(group: list[Move]) -> Item:
            old, new, forwarder = group[0]
            if len(group) > 1:
                names = first_few([Basename(move.old) for move in group], 3)
                parts = [
                    Code(folder(old) or "./"),
                    " => ",
                    Code(folder(new) or "./"),
                    f" {len(group):,} files: ",
                    *names,
                ]
                return Item([*parts, Quiet(" (with forwarders)" if forwarder else "")], "~")
            users = followers[new] - forwarder
            remarks = ["the old path forwards to it"] if forwarder else []
            remarks += (
                [f"{count(users, 'includer follows', 'includers follow')}"] if users > 0 else []
            )
            return Item(
                [
                    Node(old),
                    " => ",
                    Node(new),
                    Quiet(f" ({'; '.join(remarks)})" if remarks else ""),
                ],
                "~",
            )

        ranked = sorted(groups.values(), key=lambda g: -sum(followers[m.new] + 1 for m in g))
        return Section("Moved", first(ranked, _SMALL if self.is_small else 8, self.options, show))

    def edits(self) -> list[Section]:
        sources: dict[_Kind, list[str]] = {}
        for source in self.edited:
            for change in self.by_source[source]:
                sources.setdefault(self._kind(change), []).append(source)
        repeated = {key: files for key, files in sources.items() if len(files) >= _REPEATS}

        def repeat(key: _Kind) -> Item:
            verb = "now include" if key[0] == "+" else "no longer include"
            files = Item(first_few(repeated[key], 2))
            said = [f"{len(repeated[key]):,} files {verb} ", Node(key[1])]
            return Item([*said, *condition(key[2] or None)], key[0], [files])

        folders: dict[str, list[tuple[str, list[SignedEdge]]]] = {}
        for source in self.edited:
            own = [
                (s, e)
                for s, e in self.by_source[source]
                if self.options.everything or self._kind((s, e)) not in repeated
            ]
            if own:
                folders.setdefault(folder(source), []).append((source, own))
        ranked = sorted(repeated, key=lambda key: (-len(repeated[key]), key))
        is_public = self.impact.notes.is_public
        order = sorted(
            folders, key=lambda name: (not any(is_public(f) for f, _ in folders[name]), name)
        )
        return [
            Section("Repeated changes", first(ranked, 6, self.options, repeat)),
            Section(
                "Edited files",
                first(order, self._limit(6), self.options, lambda f: self._folder(f, folders[f])),
            ),
        ]

    def _limit(self, folded: int) -> int:
        return _SMALL if self.is_small else folded

    def _folder(self, name: str, files: list[tuple[str, list[SignedEdge]]]) -> Item:
        def show(file: tuple[str, list[SignedEdge]]) -> Item:
            return Item(
                [Node(file[0])], "", first(file[1], self._limit(4), self.options, self._edge)
            )

        return Item([Code(name or "./")], "", first(files, self._limit(3), self.options, show))

    def _condition(self, change: SignedEdge) -> str | None:
        sign, edge = change
        return self.diff.condition_of(edge, "new" if sign == "+" else "old")

    def _kind(self, change: SignedEdge) -> _Kind:
        return change[0], change[1].target, self._condition(change) or ""

    def _edge(self, change: SignedEdge) -> Item:
        sign, edge = change
        item = Item([Node(edge.target), *condition(self._condition(change))], sign)
        if edge.source in self.came or edge.source in self.left:
            return item
        if sign == "+" and (cost := self.impact.edit_costs.get(edge)):
            remark = cost_words(cost)
            if cost.pairs and cost.headers[1:]:
                remark += f", with {count(len(cost.headers) - 1, 'more header')}"
            item.parts.append(Quiet(f"  ({remark}{lines_words(self.impact, edge)})"))
        elif sign == "-" and (fate := self.impact.fates.get(edge)):
            if fate.chain:
                item.parts += [
                    Quiet("  (still reached through "),
                    *chain(fate.chain[1:-1]),
                    Quiet(")"),
                ]
            elif fate.status == "reached":
                item.parts.append(Quiet("  (another standard header brings it)"))
            elif fate.status == "lost":
                item.parts.append(Quiet("  (no longer reached)"))
        return item

    def files(self, title: str, sign: Sign, paths: list[str]) -> Section:
        folders: dict[str, list[str]] = {}
        for path in paths:
            folders.setdefault(folder(path), []).append(path)

        def whole(path: str) -> Item:
            return Item([Node(path)], sign, list(map(self._edge, self.by_source.get(path, ()))))

        def folded(group: list[str]) -> Item:
            if len(group) == 1:
                return Item([Node(group[0])], sign)
            names = first_few(list(map(Basename, group)), 2)
            return Item([Code(folder(group[0]) or "./"), f" {len(group):,} files: ", *names], sign)

        if self.is_unfolded:
            return Section(title, list(map(whole, paths)))
        ranked = sorted(folders.values(), key=lambda group: -len(group))
        return Section(title, first(ranked, 5, self.options, folded))


def cost_words(cost: Cost) -> str:
    """Says what an added edge is to the new side, in which other chains may lead the same way."""
    if not cost.pairs:
        return "another chain brings it too"
    return f"the only way to it for {count(len(cost.files), 'file')}"


def lines_words(impact: Impact, edge: Edge) -> str:
    lines = impact.lines_of(edge)
    return f"; +{count(lines, 'line')}" if lines else ""


def _by_top_folder(paths: list[str]) -> list[Item]:
    """Says where most of the files are, for a row of the summary."""
    folders = Counter(folder("/".join(path.split("/")[:3])) for path in paths)
    top = [(name, number) for name, number in folders.most_common(3) if number > 1]
    if len(paths) < 10 or not top:
        return []
    parts = [part for name, number in top for part in (", ", Code(name or "./"), f" {number:,}")]
    rest = len(paths) - sum(number for _, number in top)
    return [Item([*parts[1:], f", elsewhere {rest:,}" if rest else ""])]
