"""From the files of a project or a compiler to their graph."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from differ.analysis.reach import strong_components
from differ.cpp.blocks import FileText, Surroundings
from differ.cpp.conditions import all_of
from differ.cpp.defaults import TAKEN, Defaults, defaults_of
from differ.cpp.directives import Branch, Directive, branches_of
from differ.cpp.listing import Form, IncludeLine, Listing, modules_of, with_macros_expanded
from differ.cpp.sizes import deciding_macros, pruned
from differ.cpp.steering import Steering
from differ.model.carriers import Carrier
from differ.model.graph import Coverage, File, Include, by_target
from differ.model.lines import one_for_each_target, unusual_delimiters
from differ.model.selection import Activity
from differ.paths import external, is_external
from differ.plain.search import Answers
from differ.plain.texts import ParsedFile

_PLAIN = (Form.QUOTED, Form.BRACKETED)


class Compile(NamedTuple):
    """Files that are each compiled by itself, in the same language."""

    roots: Sequence[str]
    around: Surroundings


class Project(Protocol):
    @property
    def listed(self) -> Iterable[str]:
        """The files that are read even if nothing includes them."""

    def parsed(self, path: str) -> ParsedFile | None:
        """Returns None for a file that cannot be read."""

    def find(self, includer: str, spelling: str, form: Form) -> Answers: ...

    def compiles(self, files: Mapping[str, ParsedFile], included: Set[str]) -> list[Compile]:
        """The first is in the language of a file that none of them reads."""


class _Line(NamedTuple):
    written: IncludeLine
    answers: Answers
    include: Include


class Linked:
    """A project's files, with the node that each line names, and whether it is active."""

    def __init__(self, project: Project, wanted: set[str]) -> None:
        self._project = project
        self._parsed = self._with_included(wanted)
        self._whole = {path: own for path, own in self._parsed.items() if own and _is_whole(own)}
        listings = {path: own.listing for path, own in self._whole.items() if own.listing}
        self._listings, self._computed = with_macros_expanded(listings)
        self._modules = modules_of(listings)
        self._lines = {path: self._lines_of(path) for path in self._listings}
        self._defaults: list[Defaults] | None = None
        conditions = {
            path: found
            for path, lines in self._lines.items()
            if (found := {line.include.when for line in lines if line.include.when})
        }
        steps = {path: listing.steps for path, listing in self._listings.items()}
        self._steering = Steering(steps, conditions, self._directives)
        self._deciding = deciding_macros(listing.size for listing in listings.values())
        self.files = {
            path: self._file(path) if path in self._whole else _unread(path, parsed)
            for path, parsed in self._parsed.items()
        }

    @classmethod
    def of(cls, project: Project) -> "Linked":
        """Returns its listed files, and all that they include."""
        wanted = set(project.listed)
        while True:
            linked = cls(project, wanted)
            # Only a macro can name a file that has not been read.
            if not (more := linked._unread_targets(linked.files)):
                return linked
            wanted |= more

    def update(self, project: Project) -> bool:
        """Follows a change of code and of plain `#include` lines, as most are, or returns False.

        The project gives the same answers as before.
        """
        listed = set(project.listed)
        if listed != set(self._project.listed):
            return False
        self._project = project
        changed = [path for path, old in self._parsed.items() if project.parsed(path) is not old]
        for path in changed:
            old, new = self._whole.get(path), project.parsed(path)
            if not (old and new and new.listing and _skeleton(old) == _skeleton(new)):
                return False
            if path in self._computed or not listed.issuperset(self._files_named(path)):
                return False
            self._parsed[path] = self._whole[path] = new
            self._listings[path] = new.listing
            self._lines[path] = self._lines_of(path)
            self._adjacency[path] = self._nodes_named(path)
            if not listed.issuperset(self._files_named(path)):
                return False
        if changed and self._defaults:
            self._defaults = self._read_defaults(changed)
        conditional = (path for path in self._whole if changed and self._has_conditions(path))
        self.files = self.files | {path: self._file(path) for path in {*changed, *conditional}}
        return not self._unread_targets(self._computed)

    def _files_named(self, path: str) -> list[str]:
        return [node for node in self._nodes_named(path) if not is_external(node)]

    def _nodes_named(self, path: str) -> list[str]:
        return [node for line in self._lines[path] for node in line.answers if node != path]

    def _unread_targets(self, paths: Iterable[str]) -> set[str]:
        named = {i.target for p in paths for i in (*self.files[p].lines, *self.files[p].possible)}
        return {node for node in named - self.files.keys() if not is_external(node)}

    def _with_included(self, paths: set[str]) -> dict[str, ParsedFile | None]:
        found: dict[str, ParsedFile | None] = {}
        pending = sorted(paths, reverse=True)
        while pending:
            if (path := pending.pop()) not in found:
                parsed = found[path] = self._project.parsed(path)
                for line in parsed.lines if parsed else ():
                    if line.form not in (Form.COMPUTED, Form.MODULE):
                        nodes = self._project.find(path, line.spelling, line.form)
                        pending += [n for n in nodes if n not in paths and not is_external(n)]
        return dict(sorted(found.items()))

    def _lines_of(self, path: str) -> list[_Line]:
        return [self._line(path, line) for line in self._listings[path].lines]

    def _line(self, path: str, written: IncludeLine) -> _Line:
        if written.form is Form.MODULE:
            answers: Answers = (self._modules.get(written.spelling) or external(written.spelling),)
        else:
            answers = self._project.find(path, written.spelling, written.form)
        target, when = answers[0], written.when
        if when and target in self._listings:
            when = self._listings[target].without_own_guard(when)
        spelling = written.macro or written.spelling
        is_plain = written.form in _PLAIN and not written.macro
        is_hidden = not is_plain or written.number in range(*self._whole[path].undocumented)
        include = Include(target, spelling, written.number, maybe_hidden=is_hidden, when=when)
        return _Line(written, answers, include)

    def _directives(self, path: str) -> list[Directive]:
        return self._listings[path].directives(line.include.target for line in self._lines[path])

    def _file(self, path: str) -> File:
        lines = [*self._lines[path], *self._chosen(path)]
        merged = one_for_each_target(line.include for line in lines)
        activity = dict.fromkeys(merged, True) | self._activity(path, lines, merged)
        possible = [merged[target] for target, truth in activity.items() if truth is None]
        for _, (_, *rivals), include in lines:
            unproven = (rival for rival in rivals if not activity.get(rival))
            possible += [
                merged.get(p) or Include(p, include.spelling, include.line) for p in unproven
            ]
        quoted, bracketed = unusual_delimiters(
            path,
            (line.include for line in lines if line.written.form is Form.QUOTED),
            (line.include for line in lines if line.written.form is Form.BRACKETED),
        )
        return File(
            path,
            Coverage.COMPLETE,
            by_target(line for line in merged.values() if activity[line.target]),
            by_target(possible),
            Carrier.SOURCES,
            unrecorded=by_target(line for line in merged.values() if not activity[line.target]),
            directives=self._steering.of(path),
            sketch=self._listings[path].sketch,
            computed=self._computed.get(path, ()),
            quoted=quoted,
            bracketed=bracketed,
            size=pruned(self._listings[path].size, self._deciding),
        )

    def _chosen(self, path: str) -> Iterator[_Line]:
        """Yields what macros with several definitions name by default. Elsewhere that is open."""
        for line in self._whole[path].lines if path in self._computed else ():
            if line.form is Form.COMPUTED and line.spelling in self._computed[path]:
                when = all_of([line.when, f"chosen({line.spelling})"])
                for header in sorted(self._headers(path, line) - {""}):
                    yield self._line(path, replace(line.naming(header), when=when))

    def _headers(self, path: str, line: IncludeLine) -> set[str]:
        return {h for each in self._readers(path) for h in each.computed(path, line.position)}

    def _activity(self, path: str, lines: list[_Line], merged: Mapping[str, Include]) -> Activity:
        """Tells, for each target, whether some line that names it is active by default."""
        if not (self._has_twin(path) or any(include.when for include in merged.values())):
            return {}
        outcomes = [defaults.outcomes(path) for defaults in self._readers(path)]
        branches = branches_of(self._whole[path].directives)
        truths: dict[str, set[bool | None]] = {target: set() for target in merged}
        for written, (target, *_), _ in lines:
            innermost, listing = branches[written.position], self._listings.get(target)
            around = [b for b in innermost.outwards() if _counts(b, listing)] if innermost else []
            if merged[target].when is None:
                around = around[-1:] if self._has_twin(path) else []
            found = {_truth([own.get(b.start, TAKEN) for b in around]) for own in outcomes}
            is_one = len(found) == 1 and not (
                written.macro and len(self._headers(path, written)) > 1
            )
            truths[target].add(found.pop() if is_one else None)
        return {
            target: True in own or (None if None in own or not merged[target].when else False)
            for target, own in truths.items()
        }

    def _has_conditions(self, path: str) -> bool:
        is_conditional = any(line.include.when for line in self._lines[path])
        return is_conditional or path in self._computed or self._has_twin(path)

    def _has_twin(self, path: str) -> bool:
        """Where two files have one guard, the second to be read includes nothing."""
        return not self._shared_guards.isdisjoint(self._listings[path].guards)

    @cached_property
    def _shared_guards(self) -> set[str]:
        uses = Counter(
            guard for listing in self._listings.values() for guard in set(listing.guards)
        )
        return {guard for guard, files in uses.items() if files > 1}

    def _readers(self, path: str) -> list[Defaults]:
        everyone = self._defaults = self._defaults or self._read_defaults()
        return [defaults for defaults in everyone if defaults.has_read(path)] or everyone[:1]

    @cached_property
    def _adjacency(self) -> dict[str, list[str]]:
        return {path: self._nodes_named(path) for path in self._lines}

    def _texts(self) -> dict[str, FileText]:
        """Each comes after those that it includes, in an order that no earlier reading sways."""
        order = (path for paths in strong_components(self._adjacency) for path in sorted(paths))
        return {path: self._text(path) for path in order if path in self._whole}

    def _text(self, path: str) -> FileText:
        return FileText(self._whole[path].directives, self._listings[path].guards)

    def _read_defaults(self, changed: Sequence[str] = ()) -> list[Defaults]:
        texts = self._texts()
        compiles = self._project.compiles(self._whole, set().union(*self._adjacency.values()))
        earlier = self._defaults or []
        return [
            earlier[n]
            if len(earlier) == len(compiles) and earlier[n].update(texts, changed, roots, around)
            else defaults_of(texts, roots, around)
            for n, (roots, around) in enumerate(compiles)
        ]


def _is_whole(parsed: ParsedFile) -> bool:
    return parsed.listing is not None and not parsed.listing.is_unbalanced


def _skeleton(parsed: ParsedFile) -> object:
    """Returns all that a file's directives say, but for its plain `#include` lines."""
    plain = {i.position for i in parsed.lines if not i.when and i.form in _PLAIN}
    kept = [directive for n, directive in enumerate(parsed.directives) if n not in plain]
    return kept, parsed.listing and parsed.listing.guards


def _counts(branch: Branch, target: Listing[IncludeLine] | None) -> bool:
    """A test of the target's own guard decides nothing."""
    return not (target and branch.test and target.without_own_guard(branch.test) is None)


def _truth(outcomes: Sequence[int]) -> bool | None:
    if not all(outcome & TAKEN for outcome in outcomes):
        return False
    return all(outcome == TAKEN for outcome in outcomes) or None


def _unread(path: str, parsed: ParsedFile | None) -> File:
    is_unbalanced = bool(parsed and parsed.listing)
    return File(path, Coverage.UNKNOWN, carrier=Carrier.SOURCES, unbalanced=is_unbalanced)
